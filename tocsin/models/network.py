"""A pretrained transformer with a low-rank adapter and named linear heads."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import torch
import transformers
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from tocsin.models.batching import BATCH_TOKENS, batches_by_length
from tocsin.models.checkpoint import Checkpoint
from tocsin.models.hub import fetch, load_tokenizer

MAX_TOKENS = 128


class States(NamedTuple):
    tokens: torch.Tensor
    mask: torch.Tensor

    @property
    def pooled(self) -> torch.Tensor:
        weights = self.mask / self.mask.sum(1, keepdim=True)
        return (self.tokens * weights.unsqueeze(-1)).sum(1)


class Network(nn.Module):
    def __init__(self, base_model: str, heads: Mapping[str, int]) -> None:
        super().__init__()
        self.tokenizer = load_tokenizer(base_model)
        self.trunk = transformers.AutoModel.from_pretrained(fetch(base_model), dtype=torch.float32)
        width = self.trunk.config.hidden_size
        self.heads = nn.ModuleDict({name: nn.Linear(width, size) for name, size in heads.items()})

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        """Fold the adapter into the base weights, so that it costs nothing at run time."""
        tensors = checkpoint.tensors
        heads = {k.removeprefix("heads."): t for k, t in tensors.items() if k.startswith("heads.")}
        sizes = {k.removesuffix(".bias"): len(t) for k, t in heads.items() if k.endswith(".bias")}
        network = cls(checkpoint.record.base_model, sizes)
        network.heads.load_state_dict(heads)
        for name, weight in network.trunk.named_parameters():
            if f"{name}.up" in tensors:
                weight.data = weight.data + tensors[f"{name}.up"] @ tensors[f"{name}.down"]
        return network.to(device).eval()

    def tokenize(self, texts: Sequence[str]) -> transformers.BatchEncoding:
        return self.tokenizer(
            list(texts), truncation=True, max_length=MAX_TOKENS, return_offsets_mapping=True
        )

    def forward(self, token_ids: Sequence[Sequence[int]]) -> States:
        rows = [torch.tensor(ids) for ids in token_ids]
        padded = pad_sequence(rows, batch_first=True, padding_value=self.tokenizer.pad_token_id)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        padded, mask = padded.to(self.trunk.device), mask.to(self.trunk.device)
        return States(self.trunk(input_ids=padded, attention_mask=mask).last_hidden_state, mask)

    def in_batches(self, token_ids: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], States]]:
        """Run every row, and yield each batch's row numbers with its states."""
        budget = BATCH_TOKENS[self.trunk.device.type]
        for rows in batches_by_length([len(ids) for ids in token_ids], budget):
            yield rows, self([token_ids[row] for row in rows])
