"""The event: Tocsin's one record of an incident."""

import datetime as dt
from typing import Literal

from tocsin.schemas.base import Record
from tocsin.schemas.spans import Cause, Quote

UNCLASSIFIED = "unclassified"

Fact = Literal["type", "date", "place", "killed", "injured"]


class Location(Record):
    lat: float
    lon: float


class Citation(Record):
    """An article without its text. `id` is the input's own; `key` is Tocsin's."""

    id: str | int | None
    key: str
    url: str | None
    source: str | None
    title: str | None
    published: dt.datetime | None
    lang: str | None


class TollChange(Record):
    field: Literal["killed", "injured"]
    value: int
    published: dt.datetime | None
    article: str | int


class Event(Record):
    id: str
    version: int
    type: str
    title: str
    date: dt.date
    date_inferred: bool
    country: str | None
    place: str | None
    location: Location | None
    killed: int | None
    injured: int | None
    toll_history: list[TollChange]
    causes: list[Cause]
    independent_sources: int
    confidence: float
    articles: list[Citation]
    sentences: list[Quote]
    evidence: dict[Fact, Quote]
    merged_into: str | None = None


class Move(Record):
    """An event under a new type, and the type that it had."""

    event: Event
    was: str


class EventFilter(Record):
    """Which events to list. Merged ones never are."""

    unclassified: bool = False
    types: tuple[str, ...] = ()
    countries: tuple[str, ...] = ()
    since: dt.date | None = None
    until: dt.date | None = None
    text: str = ""  # words, all of which its title, place or sentences must hold
    min_killed: int = 0
    min_sources: int = 0
    min_confidence: float = 0


class Spot(Location):
    """The events in one cell of a grid, at their mean position."""

    count: int


class Overview(Record):
    """Counts of the events that pass a filter."""

    total: int
    days: dict[dt.date, int]
    types: dict[str, int]
    countries: dict[str, int]
    spots: list[Spot]


class Annotation(Record):
    """One text read as one report, whatever the detector says of it."""

    id: str | int | None
    protest: float
    event: bool
    type: str
    country: str | None
    place: str | None
    killed: int | None
    injured: int | None
    causes: list[Cause]
