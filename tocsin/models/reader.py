"""The reader: one pass over a passage gives each sentence a status, and each word its roles."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, get_args

from tokenizers import Tokenizer

from tocsin.models.network import Network, softmax
from tocsin.models.words import by_word
from tocsin.schemas.readings import Extent, Passage, Role, SentenceReading, Status, Tag
from tocsin.schemas.vector import Floats
from tocsin.stages.scorers import expit

STATUSES: tuple[Status | None, ...] = (*get_args(Status), None)
ROLES: tuple[Role, ...] = get_args(Role)
# What the head `words` says of each token: its roles, and two things about a toll.
WORD_LABELS = (*ROLES, "part", "more")
HEADS = {"words": len(WORD_LABELS), "status": len(STATUSES), "flags": 3, "identity": 32}

_MOST_TOKENS = 512
# A phrase is kept whole through its weaker words, once one of them reaches `_LEAST_PEAK`.
# Causes and effects are long, and the reader is unsure where they begin and end.
_LEAST_WORDS = dict.fromkeys(ROLES, 0.25) | {"cause": 0.08, "effect": 0.08}
_LEAST_PEAK = 0.2


class Tokens(NamedTuple):
    """A passage as the network takes it."""

    ids: list[int]
    starts: list[int]  # the position of each sentence's first token
    offsets: list[list[Extent]]  # for each sentence, those of its tokens


def tokenize(tokenizer: Tokenizer, passage: Passage) -> Tokens:
    """A separator follows each sentence, and a second one stands for text that was left out."""
    opening, separator = tokenizer.encode("").ids
    tokens = Tokens([opening], [], [])
    share = _MOST_TOKENS - 2 - 2 * len(passage.sentences)
    for index, text in enumerate(passage.sentences):
        encoded = tokenizer.encode(text, add_special_tokens=False)
        ids = encoded.ids[: max(share, 1)] or [separator]
        share -= len(ids)
        tokens.starts.append(len(tokens.ids))
        tokens.offsets.append(encoded.offsets[: len(ids)] or [(0, 0)])
        tokens.ids.extend(ids + [separator] * (1 + (passage.resumes and index == 0)))
    return tokens


class Reader:
    def __init__(self, network: Network, labels: Sequence[str]) -> None:
        self._network = network
        self._labels = labels

    def read(self, passages: Sequence[Passage]) -> list[list[SentenceReading]]:
        encoded = [tokenize(self._network.tokenizer, passage) for passage in passages]
        readings: list[list[SentenceReading]] = [[] for _ in passages]
        for row, states in self._network.engine.run([each.ids for each in encoded]):
            _, starts, offsets = encoded[row]
            readings[row] = [
                self._reading(text, own, states[start : start + len(own)])
                for text, start, own in zip(passages[row].sentences, starts, offsets, strict=True)
            ]
        return readings

    def _reading(self, text: str, offsets: Sequence[Extent], states: Floats) -> SentenceReading:
        logits, pooled = self._network.logits, states.mean(0)
        news, follow_up, background, _ = softmax(logits("status", pooled)).tolist()
        accident, opens, shared = expit(logits("flags", pooled)).tolist()
        types = dict(zip(self._labels, softmax(logits("types", pooled)).tolist(), strict=True))
        identity = logits("identity", pooled)
        tags = list(decode(text, offsets, expit(logits("words", states))))
        return SentenceReading(
            news, follow_up, background, accident, opens, shared, types, identity, tags
        )


def decode(text: str, offsets: Sequence[Extent], chances: Floats) -> Iterator[Tag]:
    """Runs of whole words that have a role. `chances` has a row for each token."""
    peaks = dict(zip(ROLES, chances.max(0).tolist(), strict=False))
    if not (present := [role for role in ROLES if peaks[role] >= _LEAST_PEAK]):
        return
    words, means = by_word(text, offsets, chances)
    for role in present:
        column = ROLES.index(role)
        marked = (means[:, column] >= _LEAST_WORDS[role]).tolist()
        for is_marked, members in groupby(range(len(words)), marked.__getitem__):
            run = [n for n in members if is_marked and text[words[n, 0]].isalnum()]
            if run and (chance := float(means[run, column].max())) >= _LEAST_PEAK:
                extent = int(words[run[0], 0]), int(words[run[-1], 1])
                part, more = means[run, len(ROLES) :].mean(0).tolist()
                yield Tag(role, extent, chance, part, more)
