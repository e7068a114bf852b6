"""The table of events in the SQLite file: saving, listing, searching and counting."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

from tocsin.schemas.event import UNCLASSIFIED, Event, EventFilter, Overview, Spot
from tocsin.schemas.ledger import Dossier
from tocsin.stores.sqlite_file import AMONG, SqliteFile

_EVENT = "json_extract(dossier, '$.event')"
_LARGEST_INTEGER = 2**63 - 1
_CELLS_A_DEGREE = 10
_MOST_SPOTS = 5000

Cell = tuple[int, float, float]  # a count, and the sums of the latitudes and the longitudes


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
        # One statement, so that the counts agree while a runner writes.
        sql = f"""
            WITH passing AS MATERIALIZED (SELECT date, type, country, lat, lon {source})
            SELECT 'day', count(*), date, NULL FROM passing GROUP BY date
            UNION ALL
            SELECT 'kind', count(*), type, country FROM passing GROUP BY type, country
            UNION ALL
            SELECT 'cell', count(*), sum(lat), sum(lon) FROM passing WHERE lat IS NOT NULL
            GROUP BY round(lat * {_CELLS_A_DEGREE}), round(lon * {_CELLS_A_DEGREE})
        """
        days: dict[date, int] = {}
        types: Counter[str] = Counter()
        countries: Counter[str] = Counter()
        cells: list[Cell] = []
        for group, count, first, second in self._file.stream(sql, *values):
            if group == "day":
                days[date.fromisoformat(first)] = count
            elif group == "cell":
                cells.append((count, first, second))
            else:
                types[first] += count
                if second:
                    countries[second] += count
        return Overview(
            total=types.total(),
            days=days,
            types=dict(types.most_common()),
            countries=dict(countries.most_common()),
            spots=_spots(cells),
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


def _spots(cells: list[Cell]) -> list[Spot]:
    """Double the size of the cells until there are few enough to draw."""
    degrees = 1 / _CELLS_A_DEGREE
    while len(cells) > _MOST_SPOTS:
        degrees *= 2
        larger: dict[tuple[float, float], Cell] = defaultdict(lambda: (0, 0, 0))
        for count, lats, lons in cells:
            key = lats / count // degrees, lons / count // degrees
            held = larger[key]
            larger[key] = held[0] + count, held[1] + lats, held[2] + lons
        cells = list(larger.values())
    return [
        Spot(lat=round(lats / count, 5), lon=round(lons / count, 5), count=count)
        for count, lats, lons in cells
    ]
