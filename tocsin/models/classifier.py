"""The detector and the type classifier: three heads on one pass of one transformer."""

from collections.abc import Sequence

import torch

from tocsin.models.network import Network
from tocsin.schemas.readings import Reading

OUTCOMES = ("conflict", "other", "nothing")


class Classifier:
    def __init__(self, network: Network, labels: Sequence[str]) -> None:
        self._network = network
        self._labels = labels

    @torch.inference_mode()
    def read(self, texts: Sequence[str]) -> list[Reading]:
        if not texts:
            return []
        distinct = list(dict.fromkeys(texts))
        heads = self._network.heads
        readings = {}
        for rows, states in self._network.engine.in_batches(
            self._network.tokenize(distinct)["input_ids"]
        ):
            pooled = states.pooled
            for row, (conflict, other, _), (protest,), types in zip(
                rows,
                heads["outcome"](pooled).softmax(-1).tolist(),
                heads["protest"](pooled).sigmoid().tolist(),
                heads["types"](pooled).softmax(-1).tolist(),
                strict=True,
            ):
                by_label = dict(zip(self._labels, types, strict=True))
                readings[distinct[row]] = Reading(conflict, other, protest, by_label)
        return [readings[text] for text in texts]
