"""From what a network says of each token to what it says of each word."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from tocsin.schemas.readings import Extent
from tocsin.schemas.vector import Floats

_WORD = regex.compile(r"\d+(?:[.,]\d+)+|[\p{L}\p{M}\p{N}]+|\S")


def by_word(
    text: str, offsets: Sequence[Extent], chances: Floats
) -> tuple[NDArray[np.int64], Floats]:
    """The extent of each word or mark of punctuation, and the mean of its tokens' rows."""
    words = np.array([match.span() for match in _WORD.finditer(text)]).reshape(-1, 2)
    tokens = np.array(offsets)
    overlap = (tokens[None, :, 0] < words[:, 1, None]) & (tokens[None, :, 1] > words[:, 0, None])
    return words, overlap @ chances / np.maximum(overlap.sum(1, keepdims=True), 1)
