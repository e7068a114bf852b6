"""Databases that released versions wrote. Redis and the topics hold the same records."""

import gzip
import json
from contextlib import closing

import pytest

from tests.fakes import FakeModels, article
from tests.released.make import FOLDER, NEWS, contents
from tocsin import Monitor
from tocsin.schemas.event import EventFilter
from tocsin.schemas.rules import Receivers
from tocsin.stores.sqlite import SqliteStore

RENAMED = {"telling": "incident_sentences"}
REMADE = {"words"}  # made from the text, and replaced by `keywords` when it is embedded again


@pytest.fixture(
    params=sorted(int(path.stem.split("-")[1]) for path in FOLDER.glob("format-*.json"))
)
def version(request):
    return request.param


@pytest.fixture
def path(version, tmp_path):
    copy = tmp_path / "old.db"
    copy.write_bytes(gzip.decompress((FOLDER / f"format-{version}.db.gz").read_bytes()))
    return copy


def as_known_then(now, then, renamed=RENAMED):
    """Leave out the fields that were added since."""
    if isinstance(then, dict):
        return {
            name: as_known_then(now[renamed.get(name, name)], value, renamed)
            for name, value in then.items()
            if name not in REMADE
        }
    if isinstance(then, list):
        return [as_known_then(*pair, renamed) for pair in zip(now, then, strict=True)]
    return now


def test_it_opens_whole(version, path):
    then = json.loads((FOLDER / f"format-{version}.json").read_text("utf-8"))
    assert all(then.values())
    assert any(dossier["event"]["merged_into"] for dossier in then["dossiers"])
    with closing(SqliteStore(path)) as store:
        assert as_known_then(contents(store), then) == as_known_then(then, then, renamed={})
        assert [event.place for event in store.events(EventFilter(text="fares"))] == ["Lyon"]


def test_work_goes_on_in_it(path, monkeypatch):
    monkeypatch.setattr("tocsin.models.suite.TransformerModels", FakeModels)
    with closing(SqliteStore(path)) as store:
        store.edit(Receivers, lambda _: Receivers())
    with Monitor(path) as monitor:
        [before], alerts = monitor.events(country=["SO"]), len(list(monitor.alerts()))
        assert monitor.run(NEWS[:3]).repeats == 3
        monitor.run([article("The toll from today's market bomb in Baidoa rose to six killed.")])
        [after] = monitor.events(country=["SO"])
        assert (after.id, after.killed, len(after.articles)) == (before.id, 6, 2)
        assert len(list(monitor.alerts())) == alerts
        assert [move.event.place for move in monitor.add_type("quake", ["an earthquake"])] == [
            "Quito"
        ]


def test_its_articles_can_be_erased_even_from_a_merged_event(path):
    with Monitor(path) as monitor:
        assert b": blast/a" in path.read_bytes()
        assert monitor.erase(url="https://a.example/blast") == 1
        assert [len(event.articles) for event in monitor.events(country="SD")] == [2]
    assert b": blast/a" not in path.read_bytes()
