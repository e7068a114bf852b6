"""What the models say of a text. These are never stored."""

from typing import NamedTuple

Extent = tuple[int, int]


class Relation(NamedTuple):
    cause: Extent
    effect: Extent
    signal: Extent | None


class Reading(NamedTuple):
    """The detector's and the classifier's answers, as probabilities.

    `conflict` and `other` are two of the detector's three outcomes; the rest is "nothing".
    """

    conflict: float
    other: float
    protest: float
    types: dict[str, float]

    @property
    def incident(self) -> float:
        return self.conflict + self.other
