"""Datelines: the place of writing that opens a report, which need not be the scene."""

import re

from tocsin.facts.gazetteer import ORDINARY, Kind, lookup, word_frequency
from tocsin.facts.place_names import fold, is_devanagari, sound
from tocsin.facts.place_words import WORDS

_REACH = 100
_END = re.compile(r"\s[-–—]{1,2}\s+|\s?(?:[–—]|--|\.-|(?<=\))-)\s*|\s?[:|।]\s*|\.(?:\s+|$)")
_AGENCY = re.compile(r"\([^()]*\)")
_NAMES = r"[A-Z][\w'’.-]*(?:,? (?:and )?[A-Z][\w'’.-]*){1,5}"
_BYLINE = re.compile(rf"(?:By )?(?P<who>{_NAMES}) in [A-Z][\w ,'’-]{{2,60}}")
_PARTICLES = WORDS["of"] | WORDS["article"] | {"es", "au", "and"}


def dateline_end(sentence: str) -> int:
    """The length of a leading dateline with its dash or stop; 0 if there is none."""
    ends = [
        end
        for end in _END.finditer(sentence[: _REACH + 4])
        if end.end() <= _REACH and _is_dateline(sentence[: end.start()], end.group().strip())
    ]
    # A full stop may only close an abbreviation: "RENO, Nev. (Wire) - ".
    firm = [end for end in ends if end.group().strip() != "."]
    return (firm or ends)[0].end() if ends else 0


def is_byline(line: str) -> bool:
    """Whether the line is like "Ada Okoro in Lagos", rather than "Teachers March in Lagos"."""
    match = _BYLINE.fullmatch(line)
    words = match["who"].split() if match else []
    return sum(word_frequency(fold(word), "en") < ORDINARY for word in words) > len(words) / 2


def is_place_heading(line: str) -> bool:
    """Whether the line is only a town's name, as over each item of a round-up."""
    is_bare = len(line) < 40 and line[-1:].isalpha() and _is_label(line)
    return is_bare and _is_dateline(line, ":")


def _is_dateline(head: str, mark: str) -> bool:
    first, *rest = re.split("[,/]", _AGENCY.sub("", head))
    words = first.split()
    if not 0 < len(words) <= 4 or not _is_label(first) or not all(map(_is_label, rest)):
        return False
    key = fold(first)
    if key in WORDS["never"]:
        return False
    dash = mark not in (".", ":", "|", "।")
    if dash and (_AGENCY.search(head) or (first.isupper() and rest)):
        return True  # the form alone is proof, even of a village that we do not list
    if is_devanagari(first):
        return key not in WORDS["hindi_words"] and bool(lookup(key) or lookup(sound(key)))
    if mark == "." and (len(key) < 4 or (rest and len(rest[-1].strip()) < 3)):
        return False  # an initial or a title
    smallest = 0 if first.isupper() and dash else 20_000
    if any(word_frequency(key, language) > ORDINARY for language in ("en", "es", "pt")):
        smallest = 100_000
    entries = lookup(key)
    if not first.isupper() and any(entry.kind >= Kind.COUNTRY for entry in entries):
        return False  # "Sudan: dozens killed" gives the subject
    return any(entry.kind is Kind.TOWN and entry.population >= smallest for entry in entries)


def _is_label(part: str) -> bool:
    """Whether this could be a name or a date, rather than a clause."""
    words = part.split()
    if any(character.isdigit() for character in part):
        return len(words) <= 5 and sum(len(word) > 3 and word.isalpha() for word in words) <= 1
    return len(words) <= 4 and all(not w.islower() or fold(w) in _PARTICLES for w in words)
