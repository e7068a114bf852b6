"""What only a store in two servers has to get right."""

import json
from contextlib import closing

import pytest

from tests.deployment.harness import delete_indices, new_settings, scratch_store
from tests.link.builders import Pipeline, report
from tocsin.errors import TocsinError
from tocsin.schemas.event import EventFilter, Location
from tocsin.schemas.rules import Rules
from tocsin.settings import Settings
from tocsin.stores.deployment import DeploymentStore
from tocsin.stores.outage import OutageError

pytestmark = pytest.mark.servers


@pytest.fixture
def settings():
    return Settings.load(**new_settings())


@pytest.fixture
def store(settings):
    with scratch_store(settings) as store:
        yield store


def changed(dossier, **fields):
    return dossier.model_copy(update={"event": dossier.event.model_copy(update=fields)})


def test_an_older_snapshot_never_replaces_a_newer(pipeline, store):
    [old] = pipeline.feed(report("raid")).dossiers
    [new] = pipeline.feed(report("raid", "b")).dossiers
    for dossiers in ([new], [old], [new, old]):
        assert store.publish(dossiers) == {}
        assert pipeline.events() == [new.event]


def test_an_index_from_a_newer_version_is_refused(store):
    with store.index.client() as client:
        client.indices.put_mapping(index=store.index.alias("events"), meta={"format": 2})
    for attempt in (store.writer.check, store.writer.set_up, lambda: list(store.changes(0))):
        with pytest.raises(TocsinError, match="newer Tocsin"):
            attempt()


def test_state_from_a_newer_version_is_refused_and_not_taken_for_empty(settings, store):
    store.redis.set_up()
    with store.redis.client() as client:
        assert client.incr(store.redis.key("format")) == 2
    with closing(DeploymentStore(settings)) as older:
        for attempt in (older.cursor, older.redis.set_up, lambda: older.document(Rules)):
            with pytest.raises(TocsinError, match="newer Tocsin"):
                attempt()


def test_a_newer_record_in_either_server_is_refused(store):
    newer = {"format": 2, "id": "a", "date": "2026-03-04"}
    with store.redis.client() as client:
        client.set(store.redis.key("documents:rules"), json.dumps(newer))
        client.hset(store.redis.key("live"), "a", json.dumps(newer))
    with store.index.client() as client:
        client.index(index=store.index.alias("alerts"), document=newer, refresh=True)
    for attempt in (store.live, lambda: store.document(Rules), lambda: list(store.alerts())):
        with pytest.raises(TocsinError, match="newer Tocsin"):
            attempt()


def test_changes_wait_for_a_lower_version_that_is_still_on_its_way(pipeline, store):
    first, second = pipeline.feed(report("raid"), report("strike", country="KE")).dossiers
    store.publish([second])
    assert list(store.changes(0)) == []
    store.publish([first])
    assert list(store.changes(0)) == [first.event, second.event]


def test_a_document_that_the_index_refuses_spares_the_rest_and_stays_in_redis(store):
    reports = [report("raid"), report("strike", country="KE")]
    bad, good = Pipeline(store, capacity=1).feed(*reports).dossiers
    refused = store.publish([changed(bad, location=Location(lat=500, lon=0)), good])
    assert list(refused) == [bad.event.id]
    assert "location" in refused[bad.event.id]
    assert list(store.changes(0)) == [good.event]
    assert store.dossiers([bad.event.id]) == {bad.event.id: bad}


def test_an_expired_event_leaves_redis_only_once_the_index_has_it(store):
    reports = [report("raid"), report("strike", country="KE")]
    expired, live = Pipeline(store, capacity=1).feed(*reports).dossiers
    assert len(list(store.all_held_dossiers())) == 2
    store.publish([expired, live])
    assert list(store.all_held_dossiers()) == [live]

    delete_indices(store)
    store.writer.set_up()
    with pytest.raises(OutageError, match="tocsin reindex"):
        store.dossiers([expired.event.id])


def test_an_index_that_takes_no_writes_is_an_outage_and_not_a_refusal(pipeline, store):
    dossiers, alias = pipeline.feed(report("raid")).dossiers, store.index.alias("events")
    with store.index.client() as client:
        for hinder in (
            lambda: client.indices.add_block(index=alias, block="write"),
            lambda: client.indices.close(index=alias),
            lambda: delete_indices(store),
        ):
            hinder()
            with pytest.raises(OutageError):
                store.publish(dossiers)
        assert not client.indices.exists(index=alias)
    assert store.unindexed(1)


def test_only_caches_expire(pipeline, store):
    pipeline.feed(report("raid"))
    store.put_vectors({"key": b"vector"})
    with store.redis.client() as client:
        keys = list(client.scan_iter(store.redis.key("*")))
        expiring = [key.decode() for key in keys if client.ttl(key) > 0]
    assert len(keys) > 5
    assert expiring == [store.redis.key("cache:vectors:key")]


def test_listing_goes_past_the_ten_thousand_that_one_search_allows(pipeline, store):
    [model] = pipeline.feed(report("raid")).dossiers
    model = changed(
        model.model_copy(update={"reports": []}), articles=[], sentences=[], evidence={}
    )
    ids = [f"{number:05}" for number in range(10_050)]
    store.writer.put_events([changed(model, id=each) for each in ids])
    assert [event.id for event in store.events(EventFilter())] == ids
    assert store.overview(EventFilter()).total == len(ids)
