"""The NLI model, used as it was published: tuning it on some types would ruin it for new ones."""

from collections.abc import Sequence

import torch
import transformers

from tocsin.errors import TocsinError
from tocsin.models.batching import BATCH_TOKENS, batches_by_length
from tocsin.models.hub import fetch, load_tokenizer

_HYPOTHESIS = "This text is about {}."
_MAX_TOKENS = 112


class Entailer:
    def __init__(self, model: str, device: torch.device) -> None:
        self._tokenizer = load_tokenizer(model)
        load = transformers.AutoModelForSequenceClassification.from_pretrained
        self._model = load(fetch(model), dtype=torch.float32).to(device).eval()
        labels = {name.lower(): n for name, n in self._model.config.label2id.items()}
        if "entailment" not in labels:
            raise TocsinError(f"{model} is not an NLI model: it has no label `entailment`")
        self._entailment = labels["entailment"]

    @torch.inference_mode()
    def entail(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        rows = [
            self._tokenizer(
                text, _HYPOTHESIS.format(phrase), truncation=True, max_length=_MAX_TOKENS
            )
            for text, phrase in pairs
        ]
        device = self._model.device
        chances = torch.zeros(len(rows))
        lengths = [len(row["input_ids"]) for row in rows]
        for batch in batches_by_length(lengths, BATCH_TOKENS[device.type]):
            padded = self._tokenizer.pad([rows[row] for row in batch], return_tensors="pt")
            logits = self._model(**padded.to(device)).logits
            chances[batch] = logits.softmax(-1)[:, self._entailment].cpu()
        return chances.tolist()
