"""The sentence encoder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import torch
import transformers

from tocsin.models.device import load_engine
from tocsin.models.engine import Blueprint, States
from tocsin.models.hub import fetch
from tocsin.models.prepared import open_tokenizer, prepared
from tocsin.schemas.vector import Floats

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


class Encoder:
    """Runs the model's transformer through an engine, then its own pooling and the like."""

    def __init__(self, model: str, device: torch.device, *, fast: bool) -> None:
        def describe(path: Path) -> None:
            whole = _load(model)
            pooling = [getattr(module, "pooling_mode", None) for module in list(whole)[1:]]
            facts = {"max_tokens": whole.max_seq_length, "is_mean": pooling == ["mean"]}
            path.write_text(json.dumps(facts))

        def build() -> "transformers.PreTrainedModel":
            return _load(model)[0].auto_model

        facts = json.loads(prepared(model, "encoder.json", describe).read_bytes())
        self._tokenizer = open_tokenizer(model, facts["max_tokens"])
        self._engine = load_engine(Blueprint(model, "encoder", build), device, fast=fast)
        self._pooling = None
        if not facts["is_mean"]:
            self._pooling = torch.nn.Sequential(*list(_load(model))[1:]).to(device).eval()

    @torch.inference_mode()
    def encode(self, texts: Sequence[str]) -> Floats:
        encoded = self._tokenizer.encode_batch_fast(list(texts))
        vectors: dict[int, torch.Tensor] = {}
        for rows, states in self._engine.in_batches([each.ids for each in encoded]):
            vectors.update(zip(rows, self._pool(states).cpu(), strict=True))
        return torch.stack([vectors[row] for row in range(len(texts))]).numpy()

    def _pool(self, states: States) -> torch.Tensor:
        if self._pooling is None:
            return states.pooled
        features = {"token_embeddings": states.values, "attention_mask": states.mask.long()}
        pooled: torch.Tensor = self._pooling(features)["sentence_embedding"]
        return pooled


def _load(model: str) -> "SentenceTransformer":
    # It takes seconds to import, and most encoders need it only until they are compiled.
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(fetch(model)), device="cpu")
