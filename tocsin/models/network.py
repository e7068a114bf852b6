"""A pretrained transformer with a low-rank adapter and named linear heads."""

from collections.abc import Mapping, Sequence

import torch
import transformers
from torch import nn

from tocsin.models.engine import Engine, Rows, States, TorchEngine
from tocsin.models.hub import fetch, load_tokenizer

MAX_TOKENS = 128


class Network(nn.Module):
    def __init__(self, base_model: str, heads: Mapping[str, int]) -> None:
        super().__init__()
        self.tokenizer = load_tokenizer(base_model)
        self.trunk = transformers.AutoModel.from_pretrained(fetch(base_model), dtype=torch.float32)
        width = self.trunk.config.hidden_size
        self.heads = nn.ModuleDict({name: nn.Linear(width, size) for name, size in heads.items()})
        self.engine: Engine = TorchEngine(self.trunk)

    def tokenize(self, texts: Sequence[str]) -> transformers.BatchEncoding:
        return self.tokenizer(
            list(texts), truncation=True, max_length=MAX_TOKENS, return_offsets_mapping=True
        )

    def forward(self, token_ids: Rows) -> States:
        """One batch, for training."""
        return TorchEngine(self.trunk).run(token_ids)
