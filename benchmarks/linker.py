"""Reports linked a second, on one thread, with the live state full. It needs no model.

    python -m benchmarks.linker [--live 100000] [--reports 5000]

The reports are synthetic, with 384 dimensions, and all within the 60 days that a report is
compared across. Three in ten are from one country, and one in twenty names none. Two in three
tell of one of the latest 1,000 incidents. Filling the store takes some minutes and 2 GB of disk.
"""

import argparse
import datetime as dt
import resource
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import count, islice
from pathlib import Path

import numpy as np
import pycountry
from threadpoolctl import threadpool_limits

from tocsin.alerts.alerter import Alerter
from tocsin.alerts.everyday import load_everyday
from tocsin.link.linker import Linker
from tocsin.schemas.event import Citation, EventFilter
from tocsin.schemas.log import Logged, Reported
from tocsin.schemas.registry import builtin_types
from tocsin.schemas.report import Embedding, Report, Scene, Typing
from tocsin.schemas.rules import EventRule, Rules, SurgeRule
from tocsin.schemas.spans import Quote
from tocsin.schemas.vector import pack, unit
from tocsin.stores.sqlite import SqliteStore

START = dt.datetime(2026, 1, 1, tzinfo=dt.UTC)
BATCH = 100
TYPES = [kind.name for kind in builtin_types()]
COUNTRIES = sorted(country.alpha_2 for country in pycountry.countries)
TOPICS = np.random.default_rng(0).standard_normal((len(TYPES), 384), np.float32)
# Kinds are drawn from the sample of usual news, so that the search for new ones does its real work.
USUAL = load_everyday(None)
RULES = Rules(rules=(EventRule(name="toll", min_killed=20), SurgeRule(name="surge")))


def report(incident: int, number: int, daily: float, misfits: float = 0) -> Report:
    """One telling of an incident. Incidents come at `daily` a day, and a share fit no type."""
    shared, own = np.random.default_rng(incident), np.random.default_rng([incident, number, 1])
    kind = int(shared.integers(len(TYPES)))
    core = TOPICS[kind] + shared.standard_normal(384, np.float32)
    story = pack(core + 0.6 * own.standard_normal(384, np.float32))
    words = [*shared.integers(50_000, size=24), *own.integers(50_000, size=24)]
    published = START + dt.timedelta(days=incident / daily)
    name = f"{incident}-{number}"
    texts = [f"Sentence {n} of report {name}, as long as one in the news. " * 3 for n in range(4)]
    scores = {TYPES[(kind + n) % len(TYPES)]: 0.025 if n else 0.9 for n in range(5)}
    scene = Scene(
        country=COUNTRIES[shared.zipf(1.35) % len(COUNTRIES)],
        town=f"Town {incident}",
        lat=shared.uniform(-60, 60),
        lon=shared.uniform(-180, 180),
    )
    usual = unit(USUAL.incidents[shared.integers(len(USUAL.incidents))] @ USUAL.axes)
    fit = 0.1 if shared.random() < misfits else 0.9
    return Report(
        id=name,
        article=Citation(
            id=name, key=name, url=None, source=None, title=name, published=published, lang=None
        ),
        outlet=name,
        seen=published,
        summary=texts[0],
        sentences=[Quote(start=0, end=len(t), text=t, field="text", article=name) for t in texts],
        day=published.date(),
        scene=None if own.random() < 0.05 else scene,
        killed=int(shared.geometric(0.2)),
        injured=None,
        evidence={"type": 0},
        causes=[],
        terms={f"w{word}": 2.0 for word in words},
        context={f"w{word}": 2.0 for word in [*words[:24], *own.integers(50_000, size=24)]},
        sketch=sorted(own.integers(2**32, size=32).tolist()),
        embedding=Embedding(
            encoder="benchmark",
            story=story,
            kind_model=USUAL.kind_model,
            kind=pack(usual + 0.02 * shared.standard_normal(384, np.float32)),
        ),
        typing=Typing(conflict=0.9, other=0.05, candidates=scores, scores=scores, fit=fit),
    )


def in_batches(entries: Iterable[Logged]) -> Iterator[list[Logged]]:
    entries = iter(entries)
    while batch := list(islice(entries, BATCH)):
        yield batch


def news(known: int) -> Iterator[tuple[int, int]]:
    """Each offset after those of the `known` incidents, and the incident that it tells of."""
    choices = np.random.default_rng(1)
    for offset in count(known):
        is_new = offset % 3 == 0
        known += is_new
        yield offset, known - 1 - (0 if is_new else int(choices.integers(min(known, 1000))))


def measure(
    label: str, readers: tuple[Linker, Alerter], store: SqliteStore, entries: Iterable[Logged]
) -> None:
    linker, alerter = readers
    done, linking, working, waiting = 0, 0.0, 0.0, 0.0
    for batch in in_batches(entries):
        began, started = time.perf_counter(), time.process_time()
        change = linker.link(batch)
        linking += time.process_time() - started
        store.commit(change)
        linker.confirm(change)
        if alerts := alerter.judge():
            store.commit(alerts)
            alerter.confirm(alerts)
        working += time.process_time() - started
        waiting += time.perf_counter() - began
        done += len(batch)
    rates = "".join(f"{done / seconds:>14,.0f}" for seconds in (linking, working, waiting))
    print(f"{label:26}{rates}", flush=True)


def run(store: SqliteStore, live: int, reports: int) -> None:
    daily = (live + reports) / 60
    readers, told, incidents = (
        (Linker(store, live), Alerter(store, load_everyday(None))),
        news(live),
        set(range(live)),
    )

    def stretch(length: int, misfits: float = 0) -> Iterator[Logged]:
        for offset, incident in islice(told, length):
            incidents.add(incident)
            yield Logged(offset, Reported(report=report(incident, offset, daily, misfits)))

    print(f"{'Reports a second':26}{'linking, CPU':>14}{'in all, CPU':>14}{'wall clock':>14}")
    measure(
        "Filling",
        readers,
        store,
        (Logged(n, Reported(report=report(n, n, daily))) for n in range(live)),
    )
    measure(f"With {live:,} live", readers, store, stretch(reports))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    readers, started = (
        (Linker(store, live), Alerter(store, load_everyday(None))),
        time.process_time(),
    )
    measure("Restarting", readers, store, stretch(1))
    loading = time.process_time() - started
    measure("Just after a restart", readers, store, stretch(reports))
    measure("A fifth fit no type", readers, store, stretch(reports // 5, misfits=0.2))
    events = store.overview(EventFilter(unclassified=True)).total
    print(f"{events:,} events for {len(incidents):,} incidents")
    print(f"A restart takes {loading:.1f} s of CPU")
    print(f"Peak memory before it: {peak / (2**20 if sys.platform == 'darwin' else 2**10):,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--live", type=int, default=100_000)
    parser.add_argument("--reports", type=int, default=5000)
    given = parser.parse_args()
    with (
        threadpool_limits(1),
        tempfile.TemporaryDirectory() as folder,
        closing(SqliteStore(Path(folder) / "linker.db")) as store,
    ):
        store.edit(Rules, lambda _: RULES)
        run(store, given.live, given.reports)


if __name__ == "__main__":
    main()
