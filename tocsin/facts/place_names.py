"""Spelling: the keys under which names are stored and looked up."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

_DEVANAGARI = re.compile("[\u0900-\u097f]")
_NASAL = re.compile("[ङञणनम]्(?=[क-घच-झट-ढत-धप-भ])|ँ")
_OPTIONAL_MARKS = re.compile("[\u093c\u200c\u200d]")
_APOSTROPHES = re.compile("['`.]")
_WORD = re.compile("[a-z0-9]+")
_UNSTABLE = re.compile(r"\b(?:[ae][dlnrstz]|a[dst]h)\b|(?<=[aedt])h\b|[aeiouwy ]")
_SHORT_FORMS = {"st": "saint", "ft": "fort", "mt": "mount"}
_SOUNDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("ee", "i"),
        ("oo", "u"),
        ("w", "v"),
        ("z", "j"),
        ("q", "k"),
        ("f", "p"),
        ("(?<=[bcdgjkprst])h+", ""),
        ("m(?=[^aeiou])", "n"),
        ("(?<=i)y|y$", "i"),
        (r"(.)\1+", r"\1"),
        ("(?<=.)a(?=.)", ""),  # Devanagari does not write the short a
    ]
]


def is_devanagari(text: str) -> bool:
    return _DEVANAGARI.search(text) is not None


@lru_cache(maxsize=50_000)
def fold(name: str) -> str:
    """Drop case, accents and punctuation; in Devanagari, the marks that writers vary."""
    if is_devanagari(name):
        name = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", name))
        return " ".join(_NASAL.sub("ं", name).replace("-", " ").split())
    words = _WORD.findall(_APOSTROPHES.sub("", anyascii(name).lower()))
    return " ".join(_SHORT_FORMS.get(word, word) for word in words)


@lru_cache(maxsize=20_000)
def sound(key: str) -> str:
    """A rough pronunciation, shared by an Indian name's Latin and Devanagari spellings."""
    key = anyascii(key).lower()
    for pattern, replacement in _SOUNDS:
        key = pattern.sub(replacement, key)
    return f"~{key}"


def skeleton(key: str) -> str:
    """The consonants of a name, which its romanisations from Arabic mostly share."""
    key = _UNSTABLE.sub("", key).replace("q", "k").replace("g", "k")
    return "#" + re.sub(r"(.)\1+", r"\1", key)
