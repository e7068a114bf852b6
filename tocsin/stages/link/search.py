"""Narrows the live events down to the few that a report is worth comparing with in full.

Place and day rule most of them out. The signs of their vectors rank the rest roughly, and only
the best of those are ranked by the vectors themselves. No step depends on the order of the rows,
which a restart changes.
"""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from tocsin.schemas.ledger import Signature
from tocsin.schemas.report import Embedding
from tocsin.schemas.vector import Floats, unpack

_CANDIDATES = 8
_SHORTLIST = 128
_WINDOW_DAYS = 60
# Early reports may be placed in the wrong country, such as that of whoever speaks.
_WINDOW_DAYS_ABROAD = 2
_SAME_COUNTRY = np.float32(0.15)
_BY_DAYS_APART = -0.06 * np.log1p(np.arange(_WINDOW_DAYS + 1, dtype=np.float32))


class SearchTable:
    """One encoder's events in arrays. Vectors from two encoders cannot be compared."""

    def __init__(self, width: int) -> None:
        self._ids: list[str] = []
        self._rows: dict[str, int] = {}
        self._vectors = np.zeros((64, width), np.float32)
        # In these two an event is a column, so that a scan reads memory in order.
        self._signs = np.zeros((len(_signs(self._vectors[0])), 64), np.uint64)
        self._facts = np.zeros((2, 64), np.int32)
        # The share of signs that differ estimates the angle between two vectors.
        self._cosines = np.cos(np.linspace(0, np.pi, width + 1, dtype=np.float32))

    def add(self, signature: Signature) -> None:
        row = self._rows[signature.id] = len(self._ids)
        self._ids.append(signature.id)
        if row == len(self._vectors):
            self._vectors = np.vstack([self._vectors, self._vectors])
            self._signs, self._facts = np.tile(self._signs, 2), np.tile(self._facts, 2)
        self._vectors[row] = unpack(signature.embedding.story)
        self._signs[:, row] = _signs(self._vectors[row])
        self._facts[:, row] = _as_numbers(signature.country, signature.day)

    def remove(self, event_id: str) -> None:
        row, moved = self._rows.pop(event_id), self._ids.pop()
        if moved != event_id:
            last = len(self._ids)
            self._ids[row], self._rows[moved] = moved, row
            for array in (self._vectors, self._signs.T, self._facts.T):
                array[row] = array[last]

    def nearest(self, embedding: Embedding, country: str | None, day: date | None) -> list[str]:
        story = unpack(embedding.story)
        rows, promise = self._plausible(*_as_numbers(country, day))
        if len(rows) > _SHORTLIST:
            kept = _best(promise + self._rough_cosines(rows, story), _SHORTLIST)
            rows, promise = rows[kept], promise[kept]
        # Unlike `@`, einsum rounds a row's sum the same way wherever the row stands.
        promise += np.einsum("ij,j->i", self._vectors[rows], story)
        ranked = sorted((-promise[at], self._ids[rows[at]]) for at in _best(promise, _CANDIDATES))
        return [event_id for _, event_id in ranked[:_CANDIDATES]]

    def _plausible(self, code: int, ordinal: int) -> tuple[NDArray[np.intp], Floats]:
        """The rows that place and day allow, and how much those favour each."""
        codes, ordinals = self._facts[:, : len(self._ids)]

        def within(days: int) -> NDArray[np.bool_]:
            inside: NDArray[np.bool_] = (ordinals >= ordinal - days) & (ordinals <= ordinal + days)
            return inside

        if ordinal:
            near = within(_WINDOW_DAYS)
            if code:
                near &= (codes == code) | (codes == 0) | within(_WINDOW_DAYS_ABROAD)
            rows = np.flatnonzero(near | (ordinals == 0))
            days = ordinals.take(rows)
            promise = _BY_DAYS_APART.take(np.abs(days - ordinal) * (days > 0))
        else:
            rows, promise = np.arange(len(codes)), np.zeros(len(codes), np.float32)
        if code:
            promise += _SAME_COUNTRY * (codes.take(rows) == code)
        return rows, promise

    def _rough_cosines(self, rows: NDArray[np.intp], story: Floats) -> Floats:
        differing = np.zeros(len(rows), np.uint16)
        for held, own in zip(self._signs, _signs(story), strict=True):
            differing += np.bitwise_count(held.take(rows) ^ own)
        return self._cosines.take(differing)


def _best(scores: Floats, count: int) -> NDArray[np.intp]:
    """Where the highest scores stand, with all that tie for the last place."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    return np.flatnonzero(scores >= least)


def _signs(vector: Floats) -> NDArray[np.uint64]:
    bits = np.packbits(vector > 0).tobytes()
    return np.frombuffer(bits + bytes(-len(bits) % 8), np.uint64)


def _as_numbers(country: str | None, day: date | None) -> tuple[int, int]:
    """Zero stands for unknown."""
    return int.from_bytes((country or "").encode()), day.toordinal() if day else 0
