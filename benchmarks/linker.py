"""Reports linked a second, on one thread, with the live state full. It needs no model.

    python benchmarks/linker.py [--live 100000] [--reports 5000]

The reports are synthetic, with 384 dimensions, and all within the 60 days that a report is
compared across, which is the worst case. Two in three tell of one of the latest 1,000 incidents.
"""

import argparse
import datetime as dt
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
import pycountry
from threadpoolctl import threadpool_limits

from tocsin.schemas.base import digest
from tocsin.schemas.event import Citation
from tocsin.schemas.ledger import Entry
from tocsin.schemas.registry import builtin_types
from tocsin.schemas.report import Embedding, Report, Scene, Typing
from tocsin.schemas.rules import EventRule, Rules, SurgeRule
from tocsin.schemas.spans import Quote
from tocsin.schemas.vector import pack
from tocsin.stages.link.batch import Batch
from tocsin.stages.link.linker import Linker
from tocsin.stages.link.live import LiveEvents
from tocsin.stores.sqlite import SqliteStore

START = dt.datetime(2026, 1, 1, tzinfo=dt.UTC)
BATCH = 100
TYPES = [kind.name for kind in builtin_types()]
COUNTRIES = sorted(country.alpha_2 for country in pycountry.countries)
TOPICS = np.random.default_rng(0).standard_normal((len(TYPES), 384), np.float32)
RULES = Rules(rules=(EventRule(name="toll", min_killed=20), SurgeRule(name="surge")))


def report(incident: int, number: int, daily: float) -> Report:
    """One telling of an incident. Incidents come at `daily` a day."""
    shared, own = np.random.default_rng(incident), np.random.default_rng([incident, number, 1])
    kind = int(shared.integers(len(TYPES)))
    core = TOPICS[kind] + shared.standard_normal(384, np.float32)
    story = pack(core + 0.6 * own.standard_normal(384, np.float32))
    words = [*shared.integers(50_000, size=24), *own.integers(50_000, size=24)]
    published = START + dt.timedelta(days=incident / daily)
    name = f"{incident}-{number}"
    texts = [f"Sentence {n} of report {name}, as long as one in the news. " * 3 for n in range(4)]
    scores = {TYPES[(kind + n) % len(TYPES)]: 0.025 if n else 0.9 for n in range(5)}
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
        scene=Scene(
            country=COUNTRIES[shared.zipf(1.3) % len(COUNTRIES)],
            town=f"Town {incident}",
            lat=shared.uniform(-60, 60),
            lon=shared.uniform(-180, 180),
        ),
        killed=int(shared.geometric(0.2)),
        injured=None,
        evidence={"type": 0},
        causes=[],
        terms={f"w{word}": 2.0 for word in words},
        sketch=sorted(own.integers(2**32, size=32).tolist()),
        embedding=Embedding(encoder="benchmark", story=story, kind=pack(core)),
        typing=Typing(conflict=0.9, other=0.05, candidates=scores, scores=scores, fit=0.9),
    )


def fill(store: SqliteStore, count: int, daily: float) -> None:
    """Store an event for each incident, without the search that is to be measured."""
    for first in range(0, count, 1000):
        batch = Batch(store, LiveEvents([]), store.cursor(), [])
        for incident in range(first, min(first + 1000, count)):
            batch.cursor = incident
            founder = report(incident, 0, daily)
            batch.save(digest("event", founder.id), [founder], born=incident, absorbed=[])
        store.commit(batch.change())


def news(known: int, daily: float) -> Iterator[Entry]:
    choices = np.random.default_rng(1)
    for offset in range(known, 2**62):
        is_new = offset % 3 == 0
        known += is_new
        incident = known - 1 - (0 if is_new else int(choices.integers(min(known, 1000))))
        yield Entry(offset, report(incident, offset, daily))


def measure(store: SqliteStore, live: int, entries: list[Entry]) -> None:
    linker, started = Linker(store, live), time.process_time()
    linker.confirm(linker.link([]))
    print(f"Loading {live:,} live events: {time.process_time() - started:.1f} s of processor time")
    linking = committing = 0.0
    began, founded = time.perf_counter(), set()
    for first in range(0, len(entries), BATCH):
        started = time.process_time()
        change = linker.link(entries[first : first + BATCH])
        linked = time.process_time()
        store.commit(change)
        linker.confirm(change)
        linking += linked - started
        committing += time.process_time() - linked
        founded |= {dossier.event.id for dossier in change.dossiers if dossier.born >= live}
    count, elapsed = len(entries), time.perf_counter() - began
    incidents = {int(entry.report.id.split("-")[0]) for entry in entries}
    new = sum(incident >= live for incident in incidents)
    print(f"New events: {len(founded):,}, for {new:,} new incidents")
    print(f"Linking: {count / linking:,.0f} reports a second of processor time")
    print(f"With the commit to SQLite: {count / (linking + committing):,.0f}")
    print(f"With the commit, by the wall clock: {count / elapsed:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--live", type=int, default=100_000)
    parser.add_argument("--reports", type=int, default=5000)
    given = parser.parse_args()
    daily = (given.live + given.reports / 3) / 60
    with (
        threadpool_limits(1),
        tempfile.TemporaryDirectory() as folder,
        closing(SqliteStore(Path(folder) / "linker.db")) as store,
    ):
        store.edit(Rules, lambda _: RULES)
        fill(store, given.live, daily)
        measure(store, given.live, list(islice(news(given.live, daily), given.reports)))


if __name__ == "__main__":
    main()
