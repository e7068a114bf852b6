"""What is usual in the news, so that a new store need not learn it. `tocsin train everyday`."""

import math
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from tocsin.alerts.kinds import similarity, whole
from tocsin.checkpoints import read_checkpoint
from tocsin.schemas.base import digest
from tocsin.schemas.vector import Floats

WORD_SLOTS = 2**16
_OF_THE_KIND = 0.6
# Shares of usual incidents: the most that a rare kind has, and those that have a keyword.
_RARE, _COMMON_WORD, _UNHEARD_WORD = 0.0075, 0.01, 0.0005


@lru_cache(maxsize=100_000)
def word_slots(stem: str) -> list[int]:
    """Two, since a rare word may share one with a common word."""
    return [half % WORD_SLOTS for half in divmod(int(digest(stem), 16), 2**32)]


class Everyday(NamedTuple):
    """The vectors are of one kind model, as `whole` makes them."""

    kind_model: str | None
    names: list[str]  # of the first of `kinds`; the rest are talk, routine and the built-in types
    kinds: Floats
    axes: Floats  # the few directions in which usual incidents differ most
    incidents: Floats  # a sample of the news, along those axes, which makes comparing it quick
    words: Floats  # by `word_slots`, the share of its language's incidents that have a keyword

    def under(self, kind_model: str, width: int) -> "Everyday":
        """For another kind model, only the words are known."""
        if kind_model == self.kind_model:
            return self
        none = np.zeros((0, width), np.float32)
        return Everyday(kind_model, [], none, none, none, self.words)

    def is_uncommon(self, stem: str) -> bool:
        return self.rarity(stem) > 0

    def rarity(self, stem: str) -> float:
        """From 0 for a common keyword to 1 for one that the usual news all but lacks."""
        share = max(float(self.words[word_slots(stem)].min()), _UNHEARD_WORD)
        return max(math.log(_COMMON_WORD / share, _COMMON_WORD / _UNHEARD_WORD), 0)

    def crowding(self, vectors: Floats) -> float | None:
        """How like these the nearest usual incidents are. It is low only around a rare kind."""
        if not len(self.incidents):
            return None
        likeness = similarity(self.incidents, self.axes @ vectors.mean(0))
        rank = len(likeness) - 1 - int(_RARE * len(likeness))
        return float(np.partition(likeness, rank)[rank])

    def kind_of(self, vector: Floats) -> str | None:
        """The name of an incident's everyday kind, if it has one."""
        likeness = similarity(self.kinds, vector)
        best = int(likeness.argmax()) if len(likeness) else 0
        return self.names[best] if self.names[best:] and likeness[best] >= _OF_THE_KIND else None

    def likeness(self, vectors: Floats) -> float:
        """How like these are, on average, to the nearest known kind."""
        return float(similarity(self.kinds, vectors).mean(1, dtype=np.float64).max(initial=0))


@cache
def load_everyday(folder: Path | None = None) -> Everyday:
    record, tensors = read_checkpoint("everyday", folder, load_file)
    kinds, axes, incidents, words = (
        tensors[name].astype(np.float32) for name in ("kinds", "axes", "incidents", "words")
    )
    return Everyday(record.encoder, record.labels, whole(kinds), axes, whole(incidents), words)
