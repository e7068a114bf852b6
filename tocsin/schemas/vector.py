"""Unit vectors as stored: bytes, in half precision."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def unit(values: Floats) -> Floats:
    return values / np.float32(np.linalg.norm(values) or 1)


def pack(values: Floats) -> bytes:
    return unit(values).astype("<f2").tobytes()


def unpack(vector: bytes) -> Floats:
    return np.frombuffer(vector, "<f2").astype(np.float32)


def unpack_all(vectors: Sequence[bytes]) -> Floats:
    return unpack(b"".join(vectors)).reshape(len(vectors), -1)
