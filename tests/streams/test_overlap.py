import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import psutil
import pytest

from tests.deployment.news import news
from tests.fakes import FakeModels, article, reports
from tests.link.builders import embedded
from tocsin.errors import TocsinError
from tocsin.read.analyser import Analyser
from tocsin.read.caching import MemoryCache
from tocsin.schemas.article import Arrival
from tocsin.schemas.event import EventFilter
from tocsin.schemas.registry import Registry
from tocsin.settings import Settings
from tocsin.stores.sqlite import SqliteStore
from tocsin.streams.analysis import BATCH
from tocsin.streams.batches import in_batches
from tocsin.streams.pool import AnalyserPool

PATIENCE = 60
ORPHANS = """
from tests.streams.test_overlap import *

pool = AnalyserPool(FakeModels, Settings(), MemoryCache(), 2)
pool.analyse(arrivals(128), Registry())
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path / "tocsin.db")) as store:
        yield store


def run(store, items, analyser=None, progress=lambda _: None):
    runner = embedded(store, analyser or Analyser(FakeModels(), store))
    return runner.run(items, keep_all=False, progress=progress)


def events(store):
    return list(store.events(EventFilter(unclassified=True)))


def arrivals(number):
    return [Arrival(article=each, seen=each.published) for each in news(number)]


def cited(store):
    return sorted(citation.id for event in events(store) for citation in event.articles)


class SecondFirst(Analyser):
    """Finishes the first batch only after the second."""

    def __init__(self):
        super().__init__(FakeModels(), MemoryCache())
        self.overtaken = threading.Event()

    def analyse(self, arrivals, registry):
        if arrivals[0].article.id == 0:
            assert self.overtaken.wait(PATIENCE)
        found = super().analyse(arrivals, registry)
        self.overtaken.set()
        return found


def test_batches_are_linked_in_order_whichever_is_analysed_first(store, tmp_path):
    articles = news(2 * BATCH)
    run(store, articles, SecondFirst())
    with closing(SqliteStore(tmp_path / "plain.db")) as plain:
        run(plain, articles[:BATCH])
        run(plain, articles[BATCH:])
        assert [(e.id, e.version) for e in events(store)] == [
            (e.id, e.version) for e in events(plain)
        ]


def test_a_repeat_of_an_article_still_being_analysed_counts_once(store):
    articles = news(2 * BATCH - 1)
    summary = run(store, [*articles, articles[0]], SecondFirst())
    assert (summary.articles, summary.repeats) == (len(articles), 1)
    assert cited(store) == list(range(len(articles)))


def test_a_quiet_source_is_not_waited_for(store):
    stored, seen = threading.Event(), []

    def feed():
        yield article("A bomb exploded in Baidoa today.")
        yield lambda: seen.append(len(events(store)))
        assert stored.wait(PATIENCE)

    run(store, feed(), progress=lambda _: seen and stored.set())
    assert seen == [1]


def test_a_steady_trickle_does_not_hold_back_its_batch():
    trickle = (time.sleep(0.1) for _ in count())
    assert len(next(in_batches(trickle, 100))) < 100


def test_nothing_is_stored_past_a_batch_that_fails(store):
    class Failing(SecondFirst):
        def analyse(self, arrivals, registry):
            if arrivals[0].article.id == BATCH:
                raise TocsinError("the model broke")
            return super().analyse(arrivals, registry)

    with pytest.raises(TocsinError, match="broke"):
        run(store, news(3 * BATCH), Failing())
    assert cited(store) == list(range(BATCH))


def test_what_a_source_gave_before_it_failed_is_stored(store):
    def broken():
        yield from news(BATCH + 1)
        raise TocsinError("the file is cut short")

    with pytest.raises(TocsinError, match="cut short"):
        run(store, broken())
    assert cited(store) == list(range(BATCH + 1))


def test_other_processes_give_the_same_reports_and_only_for_large_batches():
    models = FakeModels()
    pool = AnalyserPool(lambda _: models, Settings(), MemoryCache(), 2)
    expected = reports(*news(128))
    assert pool.analyse(arrivals(128), Registry()) == expected
    assert models.encoded == []
    assert pool.analyse(arrivals(3), Registry()) == expected[:3]
    assert models.encoded


def test_a_process_that_dies_is_explained(store):
    parent = os.getpid()

    def load(_):
        return FakeModels() if os.getpid() == parent else os._exit(1)

    with pytest.raises(TocsinError, match="fewer --workers"):
        run(store, news(128), AnalyserPool(load, Settings(), store, 2))


def test_the_processes_end_when_the_run_is_killed():
    command, pipe = [sys.executable, "-c", ORPHANS], subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, cwd=Path(__file__).parents[2]
    ) as parent:
        parent.stdout.readline()
        assert len(psutil.Process(parent.pid).children()) >= 2
        parent.send_signal(signal.SIGKILL)
        # They share its standard output, which ends only when the last of them has.
        parent.communicate(timeout=PATIENCE)
