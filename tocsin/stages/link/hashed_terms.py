"""Terms in little memory. Two that share a hash can only make their texts look more alike."""

import math
import zlib
from collections.abc import Mapping

import numpy as np

from tocsin.schemas.vector import Floats

_SLOTS = 2**14


class HashedTerms:
    __slots__ = ("slots", "weights")

    def __init__(self, terms: Mapping[str, float]) -> None:
        self.slots = (
            np.fromiter(map(zlib.crc32, map(str.encode, terms)), np.uint32) % _SLOTS
        ).astype(np.uint16)
        self.weights = np.fromiter(terms.values(), np.float32)
        self.weights /= math.hypot(*terms.values()) or 1

    def spread(self) -> Floats:
        table = np.zeros(_SLOTS, np.float32)
        np.add.at(table, self.slots, self.weights)
        return table

    def similarity(self, spread: Floats) -> float:
        return float(spread.take(self.slots) @ self.weights)
