"""Trains the cause and effect tagger on rows in the form of the Causal News Corpus."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import torch
from pydantic import BaseModel
from sklearn.metrics import f1_score
from torch.nn.functional import binary_cross_entropy_with_logits

from tocsin.models.tagger import HEADS, Tagger, apply_heads
from tocsin.schemas.readings import Extent, Relation
from tocsin.training.loop import Options, adapt, fit, trained_tensors
from tocsin.training.rows import is_validation, read_rows
from tocsin.training.trained import Trained

# The spaces that a tokeniser put around punctuation, which raw news does not have.
_ADDED_SPACE = re.compile(
    r" (?=[,.;:!?%)\]”’](?: |$)|'s |n't )|(?<=[(\[“‘]) |(?<=’) (?=(?:s|t|re|ve|ll|d|m) )"
)


class _Span(BaseModel):
    start: int
    end: int


class _Relation(BaseModel):
    cause: _Span
    effect: _Span
    signals: list[_Span] = []


class CausalRow(BaseModel):
    text: str
    relations: list[_Relation]
    doc_id: str | None = None

    def detokenised(self) -> tuple[str, list[Relation]]:
        """The text as a newspaper would print it, with the relations' offsets moved to match."""
        dropped = {match.start() for match in _ADDED_SPACE.finditer(self.text)}
        moved = [0, *accumulate(index not in dropped for index in range(len(self.text)))]

        def move(span: _Span) -> Extent:
            return moved[span.start], moved[min(span.end, len(self.text))]

        return _ADDED_SPACE.sub("", self.text), [
            Relation(move(r.cause), move(r.effect), move(r.signals[0]) if r.signals else None)
            for r in self.relations
        ]


def train(paths: Sequence[Path], options: Options) -> Trained:
    rows = read_rows(paths, CausalRow)
    held = [row.detokenised() for row in rows if is_validation(row.doc_id or row.text)]
    kept = [row.detokenised() for row in rows if not is_validation(row.doc_id or row.text)]
    network = adapt(options, HEADS)
    encoded = network.tokenize([text for text, _ in kept])
    targets = [
        [found for relation in relations if (found := _pointers(relation, offsets))]
        for (_, relations), offsets in zip(kept, encoded["offset_mapping"], strict=True)
    ]

    def losses(batch: list[int]) -> torch.Tensor:
        output = apply_heads(network, network([encoded["input_ids"][row] for row in batch]))
        causal = output.causal.new_tensor([bool(kept[row][1]) for row in batch])
        spans = [_span_loss(p, targets[row]) for p, row in zip(output.pointers, batch, strict=True)]
        sentence = binary_cross_entropy_with_logits(output.causal, causal, reduction="none")
        return sentence + torch.stack(spans)

    lengths = [len(ids) for ids in encoded["input_ids"]]
    fit(network, lengths, losses, [1.0] * options.epochs)
    scores = score(Tagger(network), held) if held else {}
    return Trained(trained_tensors(network), [], scores)


def score(tagger: Tagger, rows: Sequence[tuple[str, list[Relation]]]) -> dict[str, float]:
    found = tagger.tag([text for text, _ in rows])
    causal = [(guess, gold) for guess, (_, gold) in zip(found, rows, strict=True) if gold]
    hits = sum(
        max((guess.cause == r.cause) + (guess.effect == r.effect) for r in gold)
        for guess, gold in causal
        if guess
    )
    spans = sum(2 * bool(guess) + 2 * len(gold) for guess, gold in causal)
    return {
        "causal_f1": f1_score([bool(gold) for _, gold in rows], [bool(guess) for guess in found]),
        "exact_span_f1": 2 * hits / max(spans, 1),
    }


def _pointers(relation: Relation, offsets: Sequence[Extent]) -> list[int] | None:
    """The first and last token of each span, or None if one lies past the model's window."""
    pointers = []
    for span in relation:
        inside = [n for n, (s, e) in enumerate(offsets) if span and s < span[1] and e > span[0]]
        if span and not inside:
            return None
        pointers += [inside[0], inside[-1]] if span else [0, 0]
    return pointers


def _span_loss(pointers: torch.Tensor, relations: list[list[int]]) -> torch.Tensor:
    """Any one of a sentence's relations is a right answer, since the tagger gives only one."""
    if not relations:
        return pointers.new_zeros(())
    chosen = pointers.gather(1, torch.tensor(relations, device=pointers.device).T)
    return -chosen.sum(0).logsumexp(0) / 3
