"""The sentence encoder."""

from collections.abc import Sequence

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from tocsin.models.hub import fetch
from tocsin.schemas.vector import Floats

_BATCH = {"cpu": 16, "cuda": 512}


class Encoder:
    def __init__(self, model: str, device: torch.device) -> None:
        self._model = SentenceTransformer(str(fetch(model)), device=str(device))
        self._batch = _BATCH[device.type]

    def encode(self, texts: Sequence[str]) -> Floats:
        vectors = self._model.encode(list(texts), batch_size=self._batch, show_progress_bar=False)
        return np.asarray(vectors, np.float32)
