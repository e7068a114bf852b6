"""Counts the events of the SQLite file by day, type, country and place."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray

from tocsin.schemas.event import Overview, Spot
from tocsin.stores.sqlite_file import SqliteFile

_UNITS_A_DEGREE = 100_000  # SQLite prints an integer much faster than a real number
_FINEST_DEGREES = 0.1
_MOST_SPOTS = 5000


def count_events(file: SqliteFile, source: str, values: Sequence[object]) -> Overview:
    """`source` is the FROM and WHERE clauses, and `values` their parameters."""
    # One pass in the index's order. A GROUP BY of anything else sorts, at thrice the cost.
    sql = f"""
        SELECT date, count(*), group_concat(type), group_concat(country),
            group_concat(CAST(round(lat * {_UNITS_A_DEGREE}) AS INTEGER)),
            group_concat(CAST(round(lon * {_UNITS_A_DEGREE}) AS INTEGER))
        {source} GROUP BY date
    """
    rows = list(file.stream(sql, *values))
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
