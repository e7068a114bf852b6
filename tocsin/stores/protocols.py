"""What a runner needs of a store, beyond what the stages do."""

from collections.abc import Callable, Iterator
from datetime import date
from typing import Protocol

from tocsin.schemas.alert import Alert, Delivery
from tocsin.schemas.event import Event, EventFilter, Overview
from tocsin.schemas.ledger import Change
from tocsin.schemas.report import Report
from tocsin.stages.protocols import D, EmbeddingCache, Ledger


class StaleCursorError(Exception):
    """Another linker has written since this one last read."""


class Store(Ledger, EmbeddingCache, Protocol):
    """Safe to call from several threads."""

    def commit(self, change: Change) -> None:
        """Apply all of `change`, or raise StaleCursorError and apply none."""

    def edit(self, form: type[D], revise: Callable[[D], D]) -> D:
        """Replace a document atomically. `revise` may be called more than once."""

    def events(
        self,
        wanted: EventFilter,
        *,
        newest_first: bool = False,
        after: tuple[date, str] | None = None,
    ) -> Iterator[Event]:
        """By date, then id, read lazily. `after` is the date and id of the last one seen."""

    def changes(self, since: int) -> Iterator[Event]:
        """Every event, merged or unclassified too, above version `since`, by version, then id.

        Once a version has been given, no lower one appears later.
        """

    def overview(self, wanted: EventFilter) -> Overview: ...

    def stale_reports(self, registry: int, encoder: str | None = None) -> Iterator[Report]:
        """The reports scored under an older registry, or embedded by another `encoder`."""

    def alerts(self) -> Iterator[Alert]:
        """As they were decided, by date, then id."""

    def deliveries(self) -> list[Delivery]:
        """Those that are pending or have failed, by the time of their alerts, then id."""

    def save_delivery(self, delivery: Delivery) -> None:
        """Record an attempt. A delivered one is forgotten."""

    def close(self) -> None: ...
