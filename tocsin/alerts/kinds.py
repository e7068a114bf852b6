"""The live events' kind vectors in arrays, so that one product compares a kind with them all."""

import numpy as np
from numpy.typing import NDArray

from tocsin.schemas.event import UNCLASSIFIED
from tocsin.schemas.ledger import Signature
from tocsin.schemas.registry import BUILTIN_NAMES
from tocsin.schemas.vector import Floats, unpack
from tocsin.stages.table import Table

# Sums of whole numbers this small are exact in float32. So a similarity does not depend on the
# order of the rows, which a restart changes.
_SCALE = 1024
_SURE = 0.6
# An event of an added type is of a kind that the analyst knows.
_OPEN = BUILTIN_NAMES | {UNCLASSIFIED}


def is_misfit(signature: Signature) -> bool:
    """Whether an event fits no type, none much better than the rest, or only the catch-all."""
    return signature.sureness < _SURE or signature.type == "other"


def whole(vector: Floats) -> Floats:
    return np.rint(vector * _SCALE)


def similarity(vectors: Floats, others: Floats) -> Floats:
    """The cosines of rows that `whole` has made."""
    return vectors @ others.T / np.float32(_SCALE**2)


class KindIndex:
    """Holds the events of one kind model, since vectors from two cannot be compared."""

    def __init__(self, kind_model: str, width: int) -> None:
        self.kind_model = kind_model
        blanks = (np.zeros(1, dtype) for dtype in (np.int32, np.int64, np.bool_))
        self._table = Table(np.zeros(width, np.float32), *blanks)
        self.ids = self._table.ids
        self.rows = self._table.rows

    @property
    def vectors(self) -> Floats:
        return self._table[0]

    @property
    def days(self) -> NDArray[np.int32]:
        """Ordinals, with zero for an unknown day."""
        return self._table[1].ravel()

    @property
    def touched(self) -> NDArray[np.int64]:
        return self._table[2].ravel()

    @property
    def incidents(self) -> NDArray[np.bool_]:
        """Which events can be part of an emerging type."""
        return self._table[3].ravel()

    def add(self, signature: Signature) -> None:
        vector = whole(unpack(signature.embedding.kind))
        day = signature.day.toordinal() if signature.day else 0
        is_free = signature.type in _OPEN and signature.status != "rejected"
        self._table.add(
            signature.id, vector, day, signature.touched, is_free and signature.is_incident
        )

    def remove(self, signature: Signature) -> None:
        self._table.remove(signature.id)
