"""The kind model: it embeds what happened in a report, apart from where and when.

A type's phrase is embedded in the same space, near the reports of which it is true.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from tocsin.models.network import Network, softmax
from tocsin.models.words import by_word
from tocsin.schemas.readings import Extent, KindReading
from tocsin.schemas.vector import Floats, unit
from tocsin.stages.scorers import expit

# An incident that an analyst could track, an everyday accident or crime, or no new incident.
SORTS = ("notable", "everyday", "none")
HEADS = {"attention": 1, "keywords": 1, "sort": len(SORTS), "bias": 1}

_LEAST_KEYWORD = 0.4  # of the likeliest word's chance
_MOST_KEYWORDS = 4
_LONGEST_KEYWORD = 60


class KindModel:
    def __init__(self, network: Network) -> None:
        self._network = network

    def read(self, texts: Sequence[str]) -> list[KindReading]:
        encoded = self._network.tokenizer.encode_batch(list(texts))
        readings = {
            row: self._reading(texts[row], encoded[row].offsets, states)
            for row, states in self._network.engine.run([each.ids for each in encoded])
        }
        return [readings[row] for row in range(len(texts))]

    def _reading(self, text: str, offsets: Sequence[Extent], states: Floats) -> KindReading:
        logits = self._network.logits
        pooled = np.einsum("t,ti->i", softmax(logits("attention", states)[:, 0]), states)
        notable, everyday, _ = softmax(logits("sort", pooled)).tolist()
        ranked = sorted(_keywords(text, offsets, expit(logits("keywords", states))), reverse=True)
        keywords = list(dict.fromkeys(words for _, words in ranked))[:_MOST_KEYWORDS]
        return KindReading(unit(pooled), notable, everyday, keywords, logits("bias", pooled).item())


def _keywords(text: str, offsets: Sequence[Extent], chances: Floats) -> Iterator[tuple[float, str]]:
    """The runs of words that are likeliest to name the kind, each with its chance."""
    words, own = by_word(text, offsets, chances)
    marked = (own[:, 0] >= _LEAST_KEYWORD * own.max(initial=0)).tolist()
    for is_marked, members in groupby(range(len(words)), marked.__getitem__):
        if is_marked and (run := [n for n in members if _is_word(text[slice(*words[n])])]):
            phrase = text[words[run[0], 0] : words[run[-1], 1]].lower()
            if len(phrase) <= _LONGEST_KEYWORD:
                yield float(own[run].max()), phrase


def _is_word(text: str) -> bool:
    """Not a number, a mark of punctuation or the s of a possessive."""
    return len(text) > 1 and text[0].isalpha()
