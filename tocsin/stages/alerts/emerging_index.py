"""The live events' kind vectors in arrays, so that one product compares a kind with them all."""

from collections.abc import Collection
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tocsin.schemas.ledger import Dossier, Signature
from tocsin.schemas.vector import Floats, unpack
from tocsin.stages.link.batch import Batch
from tocsin.stages.link.live import LiveEvents

Rows = NDArray[np.intp]

# Sums of whole numbers this small are exact in float32. So a similarity does not depend on the
# order of the rows, which a restart changes.
_SCALE = 1024
_SURE = 0.6


def whole(vector: Floats) -> Floats:
    return np.round(vector * _SCALE)


def similarity(vectors: Floats, others: Floats) -> Floats:
    """The cosines of rows that `whole` has made."""
    return vectors @ others.T / np.float32(_SCALE**2)


class KindIndex:
    """Holds the events of one encoder, since vectors from two cannot be compared."""

    def __init__(self, encoder: str, width: int) -> None:
        self.signatures: list[Signature] = []
        self.encoder = encoder
        self._cursor: int | None = None
        self._rows: dict[str, int] = {}
        self._vectors = np.zeros((64, width), np.float32)
        self._facts = np.zeros((64, 3), np.int64)

    @property
    def vectors(self) -> Floats:
        return self._vectors[: len(self.signatures)]

    @property
    def days(self) -> NDArray[np.int64]:
        """Ordinals, with zero for an unknown day."""
        return self._facts[: len(self.signatures), 0]

    @property
    def touched(self) -> NDArray[np.int64]:
        return self._facts[: len(self.signatures), 1]

    @property
    def misfits(self) -> NDArray[np.bool_]:
        """Which events fit no type, or none much better than the rest."""
        return self._facts[: len(self.signatures), 2].astype(bool)

    def row(self, event_id: str) -> int:
        return self._rows[event_id]

    def follow(self, live: LiveEvents, cursor: int, changed: Collection[str]) -> None:
        """Catch up with `live`, in which the entry at `cursor` has changed these events."""
        if self._cursor != cursor - 1:
            # The entries in between may have scored or embedded any event again.
            changed = [*changed, *(each.id for each in live if self._held(each.id) is not each)]
        self._cursor = cursor
        for event_id in changed:
            self._remove(event_id)
            signature = live.get(event_id)
            if signature and signature.embedding.encoder == self.encoder:
                self._add(signature)
        while self.signatures and not live.get(oldest := self._oldest()):
            self._remove(oldest)

    def _oldest(self) -> str:
        return self.signatures[int(self.touched.argmin())].id

    def _held(self, event_id: str) -> Signature | None:
        return self.signatures[self._rows[event_id]] if event_id in self._rows else None

    def _add(self, signature: Signature) -> None:
        row = self._rows[signature.id] = len(self.signatures)
        self.signatures.append(signature)
        if row == len(self._vectors):
            self._vectors = np.concatenate([self._vectors, self._vectors])
            self._facts = np.concatenate([self._facts, self._facts])
        self._vectors[row] = whole(unpack(signature.embedding.kind))
        day = signature.day.toordinal() if signature.day else 0
        self._facts[row] = day, signature.touched, signature.sureness < _SURE

    def _remove(self, event_id: str) -> None:
        if event_id not in self._rows:
            return
        row, moved = self._rows.pop(event_id), self.signatures.pop()
        if moved.id != event_id:
            last = len(self.signatures)
            self.signatures[row], self._rows[moved.id] = moved, row
            self._vectors[row], self._facts[row] = self._vectors[last], self._facts[last]


# A linker that reloads makes new LiveEvents, and the old index goes with the old ones.
_INDICES: WeakKeyDictionary[LiveEvents, KindIndex] = WeakKeyDictionary()


def kind_index(batch: Batch, dossier: Dossier) -> KindIndex:
    """The index for the encoder of this event, which the batch has just saved."""
    embedding = batch.profile(dossier).embedding
    index = _INDICES.get(batch.live)
    if index is None or index.encoder != embedding.encoder:
        index = _INDICES[batch.live] = KindIndex(embedding.encoder, len(unpack(embedding.kind)))
    index.follow(batch.live, batch.cursor, [dossier.event.id, *dossier.absorbed])
    return index
