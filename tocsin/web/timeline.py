import datetime as dt
import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

_MOST_BARS = 92
_DAYS_A_BAR = (1, 7, 28)


class Bar(NamedTuple):
    since: dt.date
    until: dt.date
    events: int


def bars(days: Mapping[dt.date, int]) -> list[Bar]:
    """Equal stretches from the first day with an event to the last, empty ones included."""
    if not days:
        return []
    first = min(days)
    span = (max(days) - first).days + 1
    least = math.ceil(span / _MOST_BARS)
    width = next((width for width in _DAYS_A_BAR if width >= least), least)
    counts: Counter[int] = Counter()
    for day, count in days.items():
        counts[(day - first).days // width] += count
    return [
        Bar(
            since=first + dt.timedelta(start),
            until=first + dt.timedelta(min(start + width, span) - 1),
            events=counts[start // width],
        )
        for start in range(0, span, width)
    ]
