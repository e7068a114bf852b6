import datetime as dt
import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

_MOST_BARS = 92
_DAYS_A_BAR = (1, 7, 28)
_FENCE_SPREADS = 10


class Bar(NamedTuple):
    since: dt.date
    until: dt.date
    events: int


def bars(days: Mapping[dt.date, int]) -> list[Bar]:
    """Equal stretches from the first day with an event to the last, empty ones included."""
    if not days:
        return []
    days = _without_strays(days)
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


def _without_strays(days: Mapping[dt.date, int]) -> dict[dt.date, int]:
    """One article dated 1970 would otherwise squeeze all the others into a single bar."""
    ordered = sorted(days)
    so_far = list(accumulate(days[day] for day in ordered))
    early = ordered[bisect_right(so_far, so_far[-1] / 4)].toordinal()
    late = ordered[bisect_left(so_far, 3 * so_far[-1] / 4)].toordinal()
    reach = max(_FENCE_SPREADS * (late - early), _MOST_BARS)
    return {day: days[day] for day in ordered if early - reach <= day.toordinal() <= late + reach}
