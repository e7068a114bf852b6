"""What each format's reader gives, and the one way from there to articles."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from math import inf
from typing import Any, Literal

from tocsin.schemas.article import Article, Rejection
from tocsin.sources.day_order import AmbiguousDateError, DayOrder
from tocsin.sources.limits import MAX_FILE, MAX_RECORD, UnreadableError
from tocsin.sources.options import DateOrder
from tocsin.sources.records import build_article
from tocsin.sources.text import as_bytes
from tocsin.sources.timestamps import parse_timestamp

log = logging.getLogger(__name__)

_MOST_WARNINGS = 5


@dataclass(frozen=True)
class Row:
    position: str
    fields: dict[str, Any]  # under an article's own names
    raw: str

    @property
    def date(self) -> str:
        return str(self.fields.get("published", ""))


def reject(position: str, reason: object, raw: str) -> Rejection:
    return Rejection(
        position=as_bytes(position).decode(errors="replace"),
        reason=as_bytes(str(reason)).decode(errors="replace"),
        raw=as_bytes(raw[:MAX_RECORD]),
    )


class RowConverter:
    """Makes articles of the rows of one file, whose dates are taken to be written alike."""

    def __init__(
        self, order: DateOrder | None, if_ambiguous: Literal["stop", "reject", "undated"]
    ) -> None:
        self._order = DayOrder(order)
        self._if_ambiguous = if_ambiguous
        self._undated = 0

    def convert_all(
        self, rows: Iterable[Row | Rejection], *, look_ahead: bool = True
    ) -> Iterator[Article | Rejection]:
        """With `look_ahead`, an ambiguous date waits for later rows, which may settle it."""
        held: list[Row | Rejection] = []
        size = 0
        try:
            for row in rows:
                self.learn(row)
                unsure = isinstance(row, Row) and self._order.depends_on_others(row.date)
                if not (held or (unsure and look_ahead)):
                    yield self.convert(row)
                    continue
                held.append(row)
                size += len(row.raw)
                if size > MAX_FILE:
                    yield from self._release(held)
                    size = 0
        except UnreadableError:
            yield from self._release(held)
            raise
        yield from self._release(held)
        if self._undated > _MOST_WARNINGS:
            log.warning("%d more articles are undated likewise", self._undated - _MOST_WARNINGS)

    def learn(self, row: Row | Rejection) -> None:
        if isinstance(row, Row):
            self._order.learn(row.date)

    def convert(self, row: Row | Rejection) -> Article | Rejection:
        if isinstance(row, Rejection):
            return row
        try:
            return build_article(row.fields, self._published(row))
        except ValueError as error:
            return reject(row.position, error, row.raw)

    def _release(self, held: list[Row | Rejection]) -> Iterator[Article | Rejection]:
        rows = held.copy()
        held.clear()
        return map(self.convert, rows)

    def _published(self, row: Row) -> datetime | None:
        try:
            published = parse_timestamp(self._order.resolve(row.date))
            if published or not row.date:
                return published
            reason = f"{row.date!r:.60} is not a date"
        except ValueError as error:
            reason = str(error)
            if isinstance(error, AmbiguousDateError) and self._if_ambiguous == "stop":
                raise UnreadableError(f"at {row.position}, {error}") from None
            if isinstance(error, AmbiguousDateError) and self._if_ambiguous == "reject":
                raise
        self._undated += 1
        if self._undated <= _MOST_WARNINGS:
            log.warning("%s is taken as undated: %s", row.position, reason)
        return None


def oldest_first(items: Iterable[Article | Rejection]) -> list[Article | Rejection]:
    """Feeds list their newest item first, but an update should follow what it updates."""

    def age(item: Article | Rejection) -> float:
        return item.published.timestamp() if isinstance(item, Article) and item.published else inf

    return sorted(items, key=age)
