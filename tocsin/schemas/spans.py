"""Pointers into an article, by character offsets into the text as the user gave it."""

from typing import Literal

from tocsin.schemas.base import Record

Field = Literal["title", "text"]


class Span(Record):
    start: int
    end: int
    text: str


class Quote(Span):
    """A whole sentence. `article` is the article's `id`, or its `key` if it had none."""

    field: Field
    article: str | int


class Cause(Record):
    cause: Span
    effect: Span
    signal: Span | None = None
    field: Field
    article: str | int
