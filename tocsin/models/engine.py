"""Runs a transformer on rows of token ids, in the way that suits the device."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
import transformers

from tocsin.models.batching import batches_by_length

log = logging.getLogger(__name__)

Rows = Sequence[Sequence[int]]

_BATCH_TOKENS = {"cpu": 1024, "cuda": 65536}


class States(NamedTuple):
    """A batch's first output: a vector for each token, or a classifier's logits for each row."""

    values: torch.Tensor
    mask: torch.Tensor

    @property
    def pooled(self) -> torch.Tensor:
        weights = self.mask.float() / self.mask.sum(1, keepdim=True)
        return (self.values * weights.unsqueeze(-1)).sum(1)


class Blueprint(NamedTuple):
    """A transformer that need not be built if it has been compiled before."""

    base: str  # the hub name or folder of the pretrained model
    variant: str  # tells it from all else that is built on that base
    build: Callable[[], "transformers.PreTrainedModel"]
    int8: bool = True  # whether it can bear that precision


class Engine(Protocol):
    def in_batches(self, token_ids: Rows) -> Iterator[tuple[list[int], States]]:
        """Run every row, and yield each batch's row numbers with its states."""


def pad(token_ids: Rows, filler: int) -> tuple[torch.Tensor, torch.Tensor]:
    lengths = np.array([len(ids) for ids in token_ids])
    mask = np.arange(lengths.max()) < lengths[:, None]
    padded = np.full(mask.shape, filler, np.int64)
    padded[mask] = np.concatenate(token_ids)
    return torch.from_numpy(padded), torch.from_numpy(mask)


class TorchEngine:
    def __init__(self, model: "transformers.PreTrainedModel") -> None:
        self._model = model
        self._most_tokens = max(_BATCH_TOKENS.values())

    def run(self, token_ids: Rows) -> States:
        padded, mask = pad(token_ids, self._model.config.pad_token_id or 0)
        padded, mask = padded.to(self._model.device), mask.long().to(self._model.device)
        return States(self._model(input_ids=padded, attention_mask=mask)[0].float(), mask)

    def in_batches(self, token_ids: Rows) -> Iterator[tuple[list[int], States]]:
        waiting = set(range(len(token_ids)))
        while waiting:
            rows = sorted(waiting)
            budget = min(self._most_tokens, _BATCH_TOKENS[self._model.device.type])
            for positions in batches_by_length([len(token_ids[row]) for row in rows], budget):
                batch = [rows[position] for position in positions]
                try:
                    states = self.run([token_ids[row] for row in batch])
                except torch.OutOfMemoryError:
                    if len(batch) == 1:
                        raise
                    self._most_tokens = len(batch) * len(token_ids[batch[-1]]) // 2
                    log.warning(
                        "Out of memory: going on with %d tokens a batch.", self._most_tokens
                    )
                    break
                waiting -= set(batch)
                yield batch, states
