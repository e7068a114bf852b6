"""The events that a new report may still join, held in memory for a quick first search."""

from collections.abc import Iterable, Iterator
from datetime import date

import numpy as np

from tocsin.schemas.ledger import Signature
from tocsin.schemas.report import Embedding
from tocsin.schemas.vector import unpack
from tocsin.stages.link.calendar import Calendar

MAX_LIVE_EVENTS = 100_000
_CANDIDATES = 8
_WINDOW_DAYS = 60


class LiveEvents:
    """Bounded by count: the event whose last new report is oldest in the log expires first."""

    def __init__(self, signatures: Iterable[Signature], capacity: int = MAX_LIVE_EVENTS) -> None:
        self.calendar = Calendar()
        self._capacity = capacity
        self._by_touch: dict[str, Signature] = {}
        self._tables: dict[str, _Table] = {}
        for signature in sorted(signatures, key=lambda signature: signature.touched):
            self.put(signature)

    def __iter__(self) -> Iterator[Signature]:
        return iter(self._by_touch.values())

    def get(self, event_id: str) -> Signature | None:
        return self._by_touch.get(event_id)

    def put(self, signature: Signature) -> None:
        if old := self.get(signature.id):
            self._tables[old.embedding.encoder].remove(old.id)
            self.calendar.remove(old)
            if old.touched != signature.touched:
                del self._by_touch[old.id]
        self._by_touch[signature.id] = signature
        self.calendar.add(signature)
        embedding = signature.embedding
        if embedding.encoder not in self._tables:
            self._tables[embedding.encoder] = _Table(len(unpack(embedding.story)))
        self._tables[embedding.encoder].add(signature)

    def remove(self, event_id: str) -> None:
        signature = self._by_touch.pop(event_id)
        self._tables[signature.embedding.encoder].remove(event_id)
        self.calendar.remove(signature)

    def overflow(self) -> list[str]:
        """The events that are due to expire."""
        excess = range(len(self._by_touch) - self._capacity)
        return [event_id for _, event_id in zip(excess, self._by_touch, strict=False)]

    def candidates(self, embedding: Embedding, country: str | None, day: date | None) -> list[str]:
        """The few events most worth comparing in full. An unknown day or country rules out none."""
        table = self._tables.get(embedding.encoder)
        return table.nearest(embedding, country, day) if table else []


class _Table:
    """One encoder's events in arrays. Vectors from two encoders cannot be compared."""

    def __init__(self, width: int) -> None:
        self._ids: list[str] = []
        self._rows: dict[str, int] = {}
        self._vectors = np.zeros((64, width), np.float32)
        self._facts = np.zeros((64, 2), np.int32)

    def add(self, signature: Signature) -> None:
        row = self._rows[signature.id] = len(self._ids)
        self._ids.append(signature.id)
        if row == len(self._vectors):
            self._vectors = np.concatenate([self._vectors, self._vectors])
            self._facts = np.concatenate([self._facts, self._facts])
        self._vectors[row] = unpack(signature.embedding.story)
        self._facts[row] = _as_numbers(signature.country, signature.day)

    def remove(self, event_id: str) -> None:
        row, moved = self._rows.pop(event_id), self._ids.pop()
        if moved != event_id:
            last = len(self._ids)
            self._ids[row], self._rows[moved] = moved, row
            self._vectors[row], self._facts[row] = self._vectors[last], self._facts[last]

    def nearest(self, embedding: Embedding, country: str | None, day: date | None) -> list[str]:
        code, ordinal = _as_numbers(country, day)
        codes, ordinals = self._facts[: len(self._ids)].T
        gaps = np.abs(ordinals - ordinal) * (ordinals > 0) * (ordinal > 0)
        rows = np.flatnonzero(gaps <= _WINDOW_DAYS)
        promise = (
            self._vectors[rows] @ unpack(embedding.story)
            + 0.15 * (codes[rows] == code) * (code > 0)
            - 0.06 * np.log1p(gaps[rows])
        )
        # Ties go by id, never by row, because rows are in another order after a restart.
        promise = promise.round(4)
        cut = np.sort(promise)[-_CANDIDATES:].min(initial=np.inf)
        kept = promise >= cut
        ranked = sorted(zip(-promise[kept], (self._ids[row] for row in rows[kept]), strict=True))
        return [event_id for _, event_id in ranked[:_CANDIDATES]]


def _as_numbers(country: str | None, day: date | None) -> tuple[int, int]:
    """Zero stands for unknown."""
    return int.from_bytes((country or "").encode()), day.toordinal() if day else 0
