"""The sentence encoder."""

from collections.abc import Sequence

import torch
from sentence_transformers import SentenceTransformer

from tocsin.models.device import open_engine
from tocsin.models.hub import fetch, load_tokenizer
from tocsin.schemas.vector import Floats


class Encoder:
    """Runs the model's transformer through an engine, then its own pooling and the like."""

    def __init__(self, model: str, device: torch.device, *, fast: bool) -> None:
        whole = SentenceTransformer(str(fetch(model)), device="cpu")
        transformer, *rest = whole
        self._tokenizer = load_tokenizer(model)
        self._max_tokens = whole.max_seq_length
        self._engine = open_engine(transformer.auto_model, device, fast=fast)
        self._pooling = torch.nn.Sequential(*rest).to(device).eval()

    @torch.inference_mode()
    def encode(self, texts: Sequence[str]) -> Floats:
        encoded = self._tokenizer(list(texts), truncation=True, max_length=self._max_tokens)
        vectors: dict[int, torch.Tensor] = {}
        for rows, states in self._engine.in_batches(encoded["input_ids"]):
            features = {"token_embeddings": states.values, "attention_mask": states.mask.long()}
            vectors.update(
                zip(rows, self._pooling(features)["sentence_embedding"].cpu(), strict=True)
            )
        return torch.stack([vectors[row] for row in range(len(texts))]).numpy()
