"""Compact summaries of a text's own words, for what an embedding blurs."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import regex
from anyascii import anyascii
from wordfreq import zipf_frequency

_WORD = regex.compile(r"[\p{L}\p{M}]+|\d+")
_LANGUAGES = ("en", "es", "pt", "hi")
_COMMON_ZIPF = 5.6
MOST_TERMS = 48
_NAME_WEIGHT = 2  # of names and numbers, which tell one incident from another like it
_SKETCH = 32
_COPY_OVERLAP = 0.5


def terms(text: str) -> dict[str, float]:
    """The text's most telling words, weighted by how rare each is in the language at large.

    Rarity in the stream would be sharper, but would make a report depend on those before it.
    """
    words = _WORD.findall(text)
    plain = {word.casefold() for word in words if word.islower()}
    weights: dict[str, float] = defaultdict(float)
    for word, count in Counter(map(str.casefold, words)).items():
        emphasis = 1 if word in plain else _NAME_WEIGHT
        weights[anyascii(word)[:7]] += _rarity(word) * (1 + math.log(count)) * emphasis
    best = sorted(weights, key=lambda term: -weights[term])[:MOST_TERMS]
    return {term: round(weights[term], 2) for term in best if weights[term] > 0}


def term_similarity(first: Mapping[str, float], second: Mapping[str, float]) -> float:
    shared = sum(weight * second.get(term, 0) for term, weight in first.items())
    return shared / (math.hypot(*first.values()) * math.hypot(*second.values()) or 1)


def sketch(text: str) -> list[int]:
    """The lowest hashes of the text's runs of three words."""
    words = _WORD.findall(text.casefold())
    runs = {" ".join(words[start : start + 3]) for start in range(max(len(words) - 2, 1))}
    return sorted({zlib.crc32(run.encode()) for run in runs})[:_SKETCH]


def is_copy(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether most of the shorter text is in the longer, as with a cut or edited wire story."""
    if not first or not second:
        return False
    # Above a full sketch's last hash, nothing is known of its text.
    known = min(hashes[-1] if len(hashes) == _SKETCH else math.inf for hashes in (first, second))
    left, right = ({value for value in hashes if value <= known} for hashes in (first, second))
    return len(left & right) > _COPY_OVERLAP * max(
        min(len(left), len(right)), len(left | right) / 4
    )


@lru_cache(maxsize=100_000)
def _rarity(word: str) -> float:
    commonest = max(zipf_frequency(word, language, "small") for language in _LANGUAGES)
    return max(_COMMON_ZIPF - max(commonest, 2.0), 0)
