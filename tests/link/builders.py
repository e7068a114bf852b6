"""Reports with facts set by hand, and a linker on a store, for tests of linking and alerts."""

import datetime as dt
import zlib

import numpy as np

from tocsin.schemas.event import Citation, EventFilter
from tocsin.schemas.ledger import Entry
from tocsin.schemas.report import Embedding, Report, Scene, Typing
from tocsin.schemas.spans import Quote
from tocsin.schemas.vector import pack
from tocsin.stages.link.linker import Linker
from tocsin.stages.link.live import MAX_LIVE_EVENTS
from tocsin.streams.commit import link_and_commit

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
        "sentences": [Quote(start=0, end=len(text), text=text, field="text", article=report_id)],
        "day": None,
        "scene": Scene(country=country, town=town, lat=lat, lon=lon) if country else None,
        "killed": None,
        "injured": None,
        "evidence": {"type": 0},
        "causes": [],
        "terms": dict.fromkeys(words, 1.0),
        "context": dict.fromkeys(words, 1.0),
        "sketch": sorted(_random(wording or report_id).integers(2**32, size=20).tolist()),
        "embedding": Embedding(encoder=encoder, story=vector, kind=vector),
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


class Pipeline:
    def __init__(self, store, capacity=MAX_LIVE_EVENTS):
        self.store = store
        self._capacity = capacity
        self.restart()

    def restart(self):
        self.linker = Linker(self.store, self._capacity)

    def feed(self, *reports):
        """Append these to the log as one batch."""
        numbered = enumerate(reports, self.store.cursor() + 1)
        return self.apply([Entry(*entry) for entry in numbered])

    def apply(self, entries):
        return link_and_commit(self.linker, self.store, entries)

    def events(self):
        return list(self.store.events(EventFilter(unclassified=True)))
