"""The NLI model, used as it was published: tuning it on some types would ruin it for new ones."""

from collections.abc import Sequence

import torch
import transformers

from tocsin.errors import TocsinError
from tocsin.models.device import open_engine
from tocsin.models.hub import fetch, load_tokenizer

_HYPOTHESIS = "This text is about {}."
_MAX_TOKENS = 112


class Entailer:
    def __init__(self, model: str, device: torch.device, *, fast: bool) -> None:
        self._tokenizer = load_tokenizer(model)
        load = transformers.AutoModelForSequenceClassification.from_pretrained
        network = load(fetch(model), dtype="auto")
        labels = {name.lower(): n for name, n in network.config.label2id.items()}
        if "entailment" not in labels:
            raise TocsinError(f"{model} is not an NLI model: it has no label `entailment`")
        if getattr(network.config, "type_vocab_size", 0) > 1:
            raise TocsinError(f"{model} needs segment ids: choose a RoBERTa or DeBERTa NLI model")
        self._entailment = labels["entailment"]
        self._engine = open_engine(network, device, fast=fast)

    @torch.inference_mode()
    def entail(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Even odds for a text in a script that the model cannot read."""
        readable = [pair for pair in pairs if self._can_read(pair[0])]
        chances = dict(zip(readable, self._entail(readable) if readable else [], strict=True))
        return [chances.get(pair, 0.5) for pair in pairs]

    def _can_read(self, text: str) -> bool:
        """A model spells out an unknown script letter by letter."""
        mostly_ascii = sum(map(str.isascii, text)) > len(text) / 2
        return mostly_ascii or len(self._tokenizer.tokenize(text)) < len(text) / 2

    def _entail(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        encoded = self._tokenizer(
            [text for text, _ in pairs],
            [_HYPOTHESIS.format(phrase) for _, phrase in pairs],
            truncation=True,
            max_length=_MAX_TOKENS,
        )
        chances = torch.zeros(len(pairs))
        for rows, states in self._engine.in_batches(encoded["input_ids"]):
            chances[rows] = states.values.softmax(-1)[:, self._entailment].cpu()
        return chances.tolist()
