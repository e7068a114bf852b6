"""Unit vectors as stored: half precision, and base64 in JSON."""

import base64
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, PlainSerializer

Floats = NDArray[np.float32]

Vector = Annotated[
    bytes,
    BeforeValidator(lambda value: base64.b64decode(value) if isinstance(value, str) else value),
    PlainSerializer(lambda value: base64.b64encode(value).decode(), when_used="json"),
]


def unit(values: Floats) -> Floats:
    return values / np.float32(np.linalg.norm(values) or 1)


def pack(values: Floats) -> bytes:
    return unit(values).astype("<f2").tobytes()


def unpack(vector: bytes) -> Floats:
    return np.frombuffer(vector, "<f2").astype(np.float32)
