"""Finds the cause, the effect and the word that signals them in a sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import regex
import torch

from tocsin.models.engine import States
from tocsin.models.network import Network
from tocsin.schemas.readings import Extent, Relation

# Each of cause, effect and signal has a start and an end pointer. A signal that points at the
# first, special token is absent.
HEADS = {"causal": 1, "pointers": 6}

# F1 on the validation rows is best a little under even odds.
_LEAST_LOGIT = -0.5
# Punctuation that lies between spans. A full stop that touches a word may be an abbreviation's.
_SEPARATOR = regex.compile(r"[,;:\-–—।]+|(?<=\s)\.+")
# Marks count, or a Hindi word could be cut at any of its vowel signs.
_IN_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]")


class TaggerOutput(NamedTuple):
    causal: torch.Tensor  # (sentence,), a logit
    pointers: torch.Tensor  # (sentence, pointer, token), log-probabilities


def apply_heads(network: Network, states: States) -> TaggerOutput:
    pointers = network.heads["pointers"](states.values).transpose(1, 2)
    pointers = pointers.masked_fill(states.mask.unsqueeze(1) == 0, -1e4)
    causal = network.heads["causal"](states.pooled).squeeze(-1)
    return TaggerOutput(causal, pointers.log_softmax(-1))


class Tagger:
    def __init__(self, network: Network, *, tags_passages: bool = False) -> None:
        self._network = network
        self.tags_passages = tags_passages

    @torch.inference_mode()
    def tag(self, sentences: Sequence[str]) -> list[Relation | None]:
        """Return each sentence's main causal relation, with offsets into that sentence."""
        relations: list[Relation | None] = [None] * len(sentences)
        if not sentences:
            return relations
        encoded = self._network.tokenize(sentences)
        for rows, states in self._network.engine.in_batches(encoded["input_ids"]):
            causal, pointers = (part.cpu() for part in apply_heads(self._network, states))
            for row, logit, scores in zip(rows, causal, pointers, strict=True):
                if logit > _LEAST_LOGIT:
                    relations[row] = decode(sentences[row], encoded["offset_mapping"][row], scores)
        return relations


def decode(sentence: str, offsets: Sequence[Extent], pointers: torch.Tensor) -> Relation | None:
    """Choose the likeliest cause and effect that are whole words and do not overlap."""
    extents = [_trim(sentence, extent) for extent in offsets]
    opens = torch.tensor([s < e and not _IN_WORD.match(sentence[s - 1 : s]) for s, e in extents])
    closes = torch.tensor([s < e and not _IN_WORD.match(sentence[e : e + 1]) for s, e in extents])
    worded = torch.tensor([not _SEPARATOR.fullmatch(sentence, s, e) for s, e in extents])
    allowed = ((opens & worded)[:, None] & (closes & worded)[None, :]).triu()
    pointers = pointers[:, : len(extents)]
    causes, effects, signals = (
        (pointers[n][:, None] + pointers[n + 1][None, :]).masked_fill(~allowed, -torch.inf)
        for n in (0, 2, 4)
    )

    def extent(first: int, last: int) -> Extent:
        return extents[first][0], extents[last][1]

    pairs = [
        (cause_score + effect_score, cause, effect)
        for cause_score, cause in _best_spans(causes)
        for effect_score, effect in _best_spans(effects)
        if extent(*cause)[1] <= extent(*effect)[0] or extent(*effect)[1] <= extent(*cause)[0]
    ]
    if not pairs:
        return None
    _, cause, effect = max(pairs)
    signal_score, signal = _best_spans(signals)[0]
    has_signal = signal_score > pointers[4, 0] + pointers[5, 0]
    return Relation(extent(*cause), extent(*effect), extent(*signal) if has_signal else None)


def _best_spans(scores: torch.Tensor, count: int = 12) -> list[tuple[float, tuple[int, int]]]:
    best = scores.flatten().topk(min(count, int(scores.isfinite().sum())))
    spans = [divmod(index, len(scores)) for index in best.indices.tolist()]
    return list(zip(best.values.tolist(), spans, strict=True))


def _trim(sentence: str, extent: Extent) -> Extent:
    """Some tokenizers count the space before a word as part of it."""
    start, end = extent
    return end - len(sentence[start:end].lstrip()), end
