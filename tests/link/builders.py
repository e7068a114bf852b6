"""Reports with facts set by hand, and a linker on a store, for tests of linking and alerts."""

import datetime as dt
import zlib

import numpy as np

from tests.link.stand_in import linker_folder
from tocsin.link.live import MAX_LIVE_EVENTS
from tocsin.link.record import write_event
from tocsin.link.settle import Consensus
from tocsin.schemas.event import Citation, EventFilter
from tocsin.schemas.log import Logged, Reported
from tocsin.schemas.report import Embedding, Report, Scene, Typing
from tocsin.schemas.spans import Quote
from tocsin.schemas.tables import ALERTS, ASSIGNMENTS, DELIVERIES, EVENTS, LINKER, LIVE, Change
from tocsin.schemas.vector import pack
from tocsin.stages.scorers import load_scorers
from tocsin.stores.first_format import FirstEvent, alert_rows, event_rows
from tocsin.streams.embedded import EmbeddedRunner
from tocsin.streams.file_log import FileLog
from tocsin.streams.writer import Writer

NOW = dt.datetime(2026, 3, 4, 9, tzinfo=dt.UTC)
TODAY = NOW.date()


def days(count):
    return dt.timedelta(days=count)


def _random(word):
    return np.random.default_rng(zlib.crc32(word.encode()))


def report(
    story,
    name="a",
    *,
    kind="attack",
    country="SD",
    town="Omdurman",
    published=NOW,
    seen=None,
    wording=None,
    encoder="test",
    registry=0,
    **facts,
):
    """Outlet `name`'s report of `story`. Reports of "a" and of "b" differ; "a b" is like both."""
    words, report_id = story.split(), f"{story}/{name}"
    vector = pack(sum(_random(encoder + word).standard_normal(128) for word in words))
    text = f"Something happened: {report_id}."
    scores = {kind: 1.0} if kind else {}
    lat, lon = _random(town).uniform(-60, 60, 2)
    fields = {
        "id": report_id,
        "article": Citation(
            id=report_id,
            key=report_id,
            url=f"https://{name}.example/{'-'.join(words)}",
            source=name,
            title=text,
            published=published,
            lang=None,
        ),
        "outlet": name,
        "seen": seen or published or NOW,
        "summary": text,
        "sentences": [Quote(start=0, end=len(text), text=text, field="title", article=report_id)],
        "day": None,
        "scene": Scene(country=country, town=town, lat=lat, lon=lon) if country else None,
        "killed": None,
        "injured": None,
        "evidence": {"type": 0},
        "causes": [],
        "terms": dict.fromkeys(words, 1.0),
        "context": dict.fromkeys(words, 1.0),
        "sketch": sorted(_random(wording or report_id).integers(2**32, size=20).tolist()),
        "embedding": Embedding(encoder=encoder, story=vector, kind_model=encoder, kind=vector),
        "typing": Typing(
            conflict=0.9 if kind else 0.05,
            other=0.05 if kind else 0.9,
            candidates=scores,
            scores=scores,
            fit=0.95 if kind else 0.05,
            registry=registry,
        ),
    }
    return Report(**fields | facts)


class Outcome:
    """What one batch did."""

    def __init__(self, store, rows):
        def written(table):
            own = {key: row for (name, key), row in rows.items() if name == table.name}
            return {key: row and table.form.model_validate_json(row) for key, row in own.items()}

        self.rows = rows
        self.cursor = store.cursor()
        self.event_reports = list(store.event_reports(written(EVENTS)).values())
        self.live = written(LIVE)
        self.alerts = list(written(ALERTS).values())
        self.deliveries = list(written(DELIVERIES).values())


def event_of(reports, event_id, version):
    return write_event(
        Consensus(reports), load_scorers("linker", linker_folder()), event_id, version
    )


class Pipeline:
    """A writer that is handed its entries, and so stands in for its own log."""

    def __init__(self, store, capacity=MAX_LIVE_EVENTS):
        self.store = store
        self._capacity = capacity
        self._rows = {}
        self.restart()

    def __getattr__(self, name):
        return getattr(self.store, name)

    def restart(self):
        self.writer = Writer(self, self, self._capacity, linker_folder())
        self.linker = self.writer._linker

    def feed(self, *entries):
        """Append these entries, or reports, to the log as one batch."""
        return self.apply(logged(entries, self.store.cursor() + 1))

    def apply(self, entries):
        return Outcome(self.store, self.commit_batch(entries))

    def commit_batch(self, entries):
        """Returns the rows that were written."""
        self._rows = {}
        self.writer.apply(entries)
        return self._rows

    def events(self):
        return list(self.store.events(EventFilter(unclassified=True)))

    def commit(self, change):
        self.store.commit(change)
        self._rows |= change.rows

    def checkpoint(self):
        pass

    def set_aside(self, logged, reason):
        raise AssertionError(reason)


def logged(entries, start=0):
    tagged = (Reported(report=each) if isinstance(each, Report) else each for each in entries)
    return [Logged(*pair) for pair in enumerate(tagged, start)]


def live_signatures(store):
    return [signature for _, signature in sorted(store.scan(LIVE))]


def assignments(store, report_ids):
    return {key: assignment.event for key, assignment in store.get(ASSIGNMENTS, report_ids).items()}


def store_events(store, event_reports, alerts=(), versions=1):
    """Commit events, each with its reports, as they are given, which the linker would not do."""
    made = (FirstEvent(event=event, reports=reports, born=0) for event, reports in event_reports)
    rows, cursor = dict([*event_rows(made), *alert_rows(alerts)]), store.cursor()
    store.commit(Change(LINKER, cursor, cursor + versions, rows))


def embedded(store, analyser, keep_days=30):
    """The embedded runner, as a new process would have it."""
    log = FileLog(store)
    return EmbeddedRunner(
        store, log, Writer(store, log, linker=linker_folder()), analyser, keep_days
    )
