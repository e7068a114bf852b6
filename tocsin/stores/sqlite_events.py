"""The table of events in the SQLite file: saving, listing, searching and counting."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import date

import numpy as np
from numpy.typing import NDArray

from tocsin.schemas.event import UNCLASSIFIED, Event, EventFilter, Overview, Spot
from tocsin.schemas.ledger import Dossier
from tocsin.stores.sqlite_file import AMONG, SqliteFile

_EVENT = "json_extract(dossier, '$.event')"
_LARGEST_INTEGER = 2**63 - 1
_UNITS_A_DEGREE = 100_000  # SQLite prints an integer much faster than a real number
_FINEST_DEGREES = 0.1
_MOST_SPOTS = 5000


class EventTable:
    def __init__(self, file: SqliteFile) -> None:
        self._file = file

    def save(self, dossier: Dossier) -> None:
        event, write = dossier.event, self._file.write
        point = (event.location.lat, event.location.lon) if event.location else (None, None)
        names = (event.id, event.version, event.merged_into)
        facts = (event.date.isoformat(), event.type, event.country, _bounded(event.killed or 0))
        support = (event.independent_sources, event.confidence)
        row = (*names, *facts, *support, *point, dossier.model_dump_json())
        texts = [event.title, event.place or "", *(quote.text for quote in event.sentences)]
        words = " ".join(dict.fromkeys(" ".join(texts).split()))
        number = "(SELECT number FROM events WHERE id = ?)"
        write(f"DELETE FROM event_words WHERE rowid = {number}", [(event.id,)])
        write(f"REPLACE INTO events VALUES (NULL{', ?' * len(row)})", [row])
        write(f"INSERT INTO event_words (rowid, words) VALUES ({number}, ?)", [(event.id, words)])

    def listed(
        self, wanted: EventFilter, newest_first: bool, after: tuple[date, str] | None
    ) -> Iterator[Event]:
        source, values = _passing(wanted)
        if after:
            source += f" AND (date, id) {'<' if newest_first else '>'} (?, ?)"
            values += [after[0].isoformat(), after[1]]
        order = "date DESC, id DESC" if newest_first else "date, id"
        return self._read(f"SELECT {_EVENT} {source} ORDER BY {order}", *values)

    def changes(self, since: int) -> Iterator[Event]:
        sql = f"SELECT {_EVENT} FROM events WHERE version > ? ORDER BY version, id"
        return self._read(sql, _bounded(since))

    def overview(self, wanted: EventFilter) -> Overview:
        source, values = _passing(wanted)
        # One pass in the index's order. A GROUP BY of anything else sorts, at thrice the cost.
        sql = f"""
            SELECT date, count(*), group_concat(type), group_concat(country),
                group_concat(CAST(round(lat * {_UNITS_A_DEGREE}) AS INTEGER)),
                group_concat(CAST(round(lon * {_UNITS_A_DEGREE}) AS INTEGER))
            {source} GROUP BY date
        """
        rows = list(self._file.stream(sql, *values))
        types, countries, lats, lons = (
            ",".join(row[column] for row in rows if row[column]) for column in range(2, 6)
        )
        points = np.array([np.fromstring(axis, np.int64, sep=",") for axis in (lats, lons)])
        return Overview(
            total=sum(count for _, count, *_ in rows),
            days={date.fromisoformat(day): count for day, count, *_ in rows},
            types=_tally(types),
            countries=_tally(countries),
            spots=_spots(points / _UNITS_A_DEGREE),
        )

    def _read(self, sql: str, *values: object) -> Iterator[Event]:
        for (row,) in self._file.stream(sql, *values):
            yield Event.model_validate_json(row)


def _passing(wanted: EventFilter) -> tuple[str, list[object]]:
    """The FROM and WHERE clauses of a filter, and their values."""
    tests = {
        "type != ?": not (wanted.unclassified or wanted.types) and UNCLASSIFIED,
        f"type {AMONG}": wanted.types and json.dumps(wanted.types),
        f"country {AMONG}": wanted.countries and json.dumps(wanted.countries),
        "date >= ?": wanted.since and wanted.since.isoformat(),
        "date <= ?": wanted.until and wanted.until.isoformat(),
        "killed >= ?": _bounded(wanted.min_killed),
        "sources >= ?": _bounded(wanted.min_sources),
        "confidence >= ?": wanted.min_confidence,
        "number IN (SELECT rowid FROM event_words(?))": wanted.text.strip() and _query(wanted.text),
    }
    asked = {test: value for test, value in tests.items() if value}
    where = " AND ".join(["merged_into IS NULL", *asked])
    # Left to itself, a search would read and sort every match before it gave the first.
    return f"FROM events INDEXED BY events_in_order WHERE {where}", list(asked.values())


def _query(text: str) -> str:
    """Each word in quotes, so that none is an operator. Text without words matches nothing."""
    letters = (c if unicodedata.category(c)[0] in "LNM" else " " for c in text)
    return " ".join(f'"{word}"' for word in "".join(letters).split()) or '""'


def _bounded(number: int) -> int:
    return max(-_LARGEST_INTEGER, min(number, _LARGEST_INTEGER))


def _tally(names: str) -> dict[str, int]:
    """No type's name or country's code has a comma."""
    return dict(Counter(names.split(",")).most_common()) if names else {}


def _spots(points: NDArray[np.float64]) -> list[Spot]:
    """Pool latitudes and longitudes in ever larger cells, until there are few enough to draw."""
    degrees, counts = _FINEST_DEGREES, np.ones(points.shape[1], np.intp)
    while True:
        row, column = np.floor(points / degrees)
        _, cell = np.unique(row * (400 / _FINEST_DEGREES) + column, return_inverse=True)
        sums = np.array([np.bincount(cell, axis * counts) for axis in points])
        counts = np.bincount(cell, counts).astype(np.intp)
        points = sums / counts
        if len(counts) <= _MOST_SPOTS:
            found = zip(*points.round(5).tolist(), counts.tolist(), strict=True)
            return [Spot(lat=lat, lon=lon, count=count) for lat, lon, count in found]
        degrees *= 2
