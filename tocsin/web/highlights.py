"""Marks the causes and effects in a sentence."""

from collections.abc import Sequence
from itertools import groupby

from tocsin.schemas.spans import Cause, Quote, Span


def highlighted(sentence: Quote, causes: Sequence[Cause]) -> list[tuple[str, str]]:
    """The sentence in pieces, each with its role: "cause", "effect", "signal" or none."""
    roles = [""] * len(sentence.text)
    for found in causes:
        # By their words, since an event may keep a sentence from one copy and its cause from another.
        if found.cause.text in sentence.text and found.effect.text in sentence.text:
            spans = {"effect": found.effect, "cause": found.cause, "signal": found.signal}
            for role, span in spans.items():
                if span and (start := _start(span, sentence)) >= 0:
                    roles[start : start + len(span.text)] = [role] * len(span.text)
    runs = groupby(zip(roles, sentence.text, strict=True), lambda pair: pair[0])
    return [(role, "".join(character for _, character in run)) for role, run in runs]


def _start(span: Span, sentence: Quote) -> int:
    offset = span.start - sentence.start
    if offset >= 0 and sentence.text.startswith(span.text, offset):
        return offset
    return sentence.text.find(span.text)
