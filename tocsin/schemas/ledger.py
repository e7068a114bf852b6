"""The linker's state, and the unit in which it changes."""

import datetime as dt
from typing import NamedTuple

from tocsin.schemas.alert import Alert, Delivery
from tocsin.schemas.base import Format, Record
from tocsin.schemas.event import Event
from tocsin.schemas.report import Embedding, Report


class Entry(NamedTuple):
    """A report at its place in the log."""

    offset: int
    report: Report


class Dossier(Record):
    """An event with the reports behind it: a whole snapshot. A merged event has no reports."""

    format: Format = 1
    event: Event
    reports: list[Report]
    born: int  # the offset of its first report
    absorbed: list[str] = []  # the ids of the events merged into it


class Signature(Record):
    """The little that the linker keeps in memory of each live event."""

    format: Format = 1
    id: str
    touched: int  # the offset of its last new report
    type: str
    sureness: float  # of that type
    country: str | None
    day: dt.date | None  # None when no report has a credible date
    published: dt.date | None = None  # the day of its first credible publication
    embedding: Embedding


class Change(Record):
    """All that a batch of reports does. A store applies the whole of it or none."""

    after: int  # the cursor that the store must still have
    cursor: int  # the last offset that this covers
    dossiers: list[Dossier]
    live: dict[str, Signature | None]  # None for an event that has expired or been merged
    alerts: list[Alert] = []
    deliveries: list[Delivery] = []
