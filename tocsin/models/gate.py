"""A linear model over subwords that spares the detector the sentences it would surely refuse."""

import math
from collections.abc import Sequence

from tocsin.models.checkpoint import Checkpoint
from tocsin.models.hub import load_tokenizer


def distinct_tokens(base_model: str, texts: Sequence[str]) -> list[list[int]]:
    encoded = load_tokenizer(base_model)([text.lower() for text in texts])
    return [sorted(set(ids)) for ids in encoded["input_ids"]]


class Gate:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._base_model = checkpoint.record.base_model
        self._weights = checkpoint.tensors["weights"].numpy()
        self._threshold = float(checkpoint.tensors["threshold"])

    def passes(self, sentences: Sequence[str]) -> list[bool]:
        if not sentences:
            return []
        return [
            float(self._weights[ids].sum()) / math.sqrt(len(ids)) >= self._threshold
            for ids in distinct_tokens(self._base_model, sentences)
        ]
