import datetime as dt
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from tocsin.web.timeline import bars


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.dates(), st.integers(1, 50), min_size=1, max_size=30))
def test_bars_adjoin_and_count_their_own_days(days):
    drawn = bars(days)
    assert 1 <= len(drawn) <= 92
    assert all((after.since - before.until).days == 1 for before, after in pairwise(drawn))
    for bar in drawn:
        assert bar.events == sum(n for day, n in days.items() if bar.since <= day <= bar.until)
    assert 2 * sum(bar.events for bar in drawn) >= sum(days.values())


def test_a_quiet_year_before_a_busy_month_is_kept():
    start = dt.date(2025, 1, 1)
    days = {start + dt.timedelta(n): 1 if n < 335 else 8 for n in range(365)}
    assert sum(bar.events for bar in bars(days)) == sum(days.values())
