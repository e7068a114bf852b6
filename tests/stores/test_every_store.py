"""What the runners, the commands and the page rely on, asked of each store in the same words."""

import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.link.builders import (
    NOW,
    TODAY,
    Pipeline,
    assignments,
    days,
    event_of,
    live_signatures,
    logged,
    report,
    store_events,
)
from tocsin.link.linker import Linker
from tocsin.schemas.event import EventFilter, Location
from tocsin.schemas.registry import Registry
from tocsin.schemas.report import embedding_models
from tocsin.schemas.rules import EventRule, Receiver, Receivers, Rules
from tocsin.schemas.spans import Quote
from tocsin.stores.store import StaleCursorError

EVERYTHING = EventFilter(unclassified=True)


def save(store, **fields_by_id):
    """Commit events as they are given, which the linker would not let a test do."""
    model = event_of([report("model")], "model", store.version() + 1)
    events = [model.model_copy(update={"id": key} | fields) for key, fields in fields_by_id.items()]
    store_events(store, [(event, []) for event in events])


def ids(events):
    return [event.id for event in events]


def test_an_empty_store(store):
    assert store.cursor() == -1
    assert store.document(Registry) == Registry()
    for listing in (
        live_signatures(store),
        store.events(EVERYTHING),
        store.changes(0),
        store.alerts(),
    ):
        assert list(listing) == []
    assert store.deliveries() == list(store.stale_reports(1, "any")) == []
    for look_up in (store.event_reports, store.find, store.get_vectors):
        assert not look_up([])
        assert not look_up(["unknown"])
    assert store.overview(EVERYTHING).total == 0


def test_a_commit_reads_back_whole_through_another_connection(pipeline, connect):
    change = pipeline.feed(report("raid"), report("raid", "b"), report("strike", country="KE"))
    other = connect()
    event_reports = {stored.event.id: stored for stored in change.event_reports}
    assert len(event_reports) == 2
    assert other.cursor() == 2
    assert other.event_reports([*event_reports, "unknown"]) == event_reports
    assert {signature.id: signature for signature in live_signatures(other)} == change.live
    assigned = {r.id: key for key, stored in event_reports.items() for r in stored.reports}
    assert assignments(other, [*assigned, "unknown"]) == assigned
    assert list(other.events(EVERYTHING)) == [
        event_reports[key].event for key in sorted(event_reports)
    ]


def test_a_stale_commit_writes_nothing(pipeline, store, connect):
    other = connect()
    stale = Linker(other).link(logged([report("late")]))
    pipeline.feed(report("raid"))
    with pytest.raises(StaleCursorError):
        other.commit(stale)
    assert not assignments(other, ["late/a"])
    assert len(live_signatures(other)) == len(pipeline.events()) == 1


def test_racing_linkers_apply_each_entry_once(pipeline, connect):
    entries = logged(report(f"story{offset // 2}", str(offset)) for offset in range(12))

    def link(racer):
        return sum(
            ("reports", entry.entry.report.id) in racer.apply([entry]).rows for entry in entries
        )

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(link, [Pipeline(connect()) for _ in range(3)])) == len(entries)
    cited = [citation.id for event in pipeline.events() for citation in event.articles]
    assert sorted(cited) == sorted(each.entry.report.id for each in entries)


def test_an_expired_event_is_still_listed_and_can_be_scored_again(store):
    pipeline = Pipeline(store, capacity=1)
    [old] = pipeline.feed(report("raid")).event_reports
    [new] = pipeline.feed(report("strike", country="KE", town="Nakuru")).event_reports
    assert ids(live_signatures(store)) == [new.event.id]
    assert store.event_reports([old.event.id]) == {old.event.id: old}

    pipeline.feed(report("raid", kind="grenade", registry=1))
    assert {e.id: e.type for e in pipeline.events()} == {
        old.event.id: "grenade",
        new.event.id: "attack",
    }
    assert ids(live_signatures(store)) == [new.event.id]


def test_stale_reports(pipeline, store):
    pipeline.feed(report("raid"), report("raid", "b", registry=2))
    pipeline.feed(report("strike", registry=2, encoder="other"))

    def stale(*wanted):
        return sorted(each.id for each in store.stale_reports(*wanted))

    assert stale(0) == []
    assert stale(2) == ["raid/a"]
    assert stale(0, embedding_models("test", "test")) == ["strike/a"]
    assert stale(0, embedding_models("other", "other")) == ["raid/a", "raid/b"]
    assert stale(3) == ["raid/a", "raid/b", "strike/a"]


def test_filters(store):
    quote = Quote(start=0, end=1, text="Die Straße: पुलिस ने 東京 AND 12", field="text", article="a")
    save(
        store,
        a={
            "type": "riot",
            "country": "KE",
            "date": TODAY - days(2),
            "killed": 0,
            "place": "Eldoret",
        },
        b={"date": TODAY - days(1), "killed": 5, "title": "Blast in São Paulo", "confidence": 0.1},
        c={"killed": 10**12, "independent_sources": 3, "sentences": [quote], "country": None},
        d={"type": "unclassified"},
        e={"merged_into": "c"},
        f={"status": "doubtful"},
        g={"status": "rejected", "killed_words": "dozens"},
    )
    cases = [
        ({}, "abc"),
        ({"unclassified": True}, "abcdfg"),
        ({"statuses": ["doubtful", "confirmed"]}, "f"),
        ({"statuses": ["automatic"]}, "abc"),
        ({"unclassified": True, "min_killed": 24}, "cg"),
        ({"unclassified": True, "min_killed": 25}, "c"),
        ({"types": ["riot", "unclassified"]}, "ad"),
        ({"types": ["*"]}, ""),
        ({"countries": ["KE", "FR"]}, "a"),
        ({"since": TODAY - days(1)}, "bc"),
        ({"until": TODAY - days(1)}, "ab"),
        ({"since": dt.date.min, "until": dt.date.max}, "abc"),
        ({"min_killed": 5}, "bc"),
        ({"min_killed": 6}, "c"),
        ({"min_sources": 2}, "c"),
        ({"min_sources": 10**30}, ""),
        ({"min_confidence": 0.2}, "ac"),
        ({"text": "eldoret"}, "a"),
        ({"text": "PAULO sao"}, "b"),
        ({"text": "paulo eldoret"}, ""),
        ({"text": "paulo OR eldoret"}, ""),
        ({"text": "paul*"}, ""),
        ({"text": 'पुलिस, "AND" straße 12'}, "c"),
        ({"text": '"*('}, ""),
        ({"text": " "}, "abc"),
        ({"text": "blast", "countries": ["KE"]}, ""),
    ]
    for fields, expected in cases:
        wanted = EventFilter(**fields)
        assert ids(store.events(wanted)) == list(expected), fields
        assert store.overview(wanted).total == len(expected), fields


def test_listing_pages_in_both_directions(store):
    dates = {f"e{number:03}": dt.date(1969, 12, 29) + days(number % 7) for number in range(400)}
    save(store, **{key: {"date": day} for key, day in dates.items()})
    order = sorted(dates, key=lambda key: (dates[key], key))
    assert ids(store.events(EVERYTHING)) == order
    assert ids(store.events(EVERYTHING, newest_first=True)) == order[::-1]
    after = (dates[order[99]], order[99])
    assert ids(store.events(EVERYTHING, after=after)) == order[100:]
    assert ids(store.events(EVERYTHING, newest_first=True, after=after)) == order[98::-1]


def test_changes_give_each_event_once_in_its_latest_version(store):
    save(store, b={}, a={"type": "unclassified"})
    save(store, c={}, d={})
    save(store, c={"merged_into": "b"})
    assert [(e.id, e.version) for e in store.changes(0)] == [("a", 1), ("b", 1), ("d", 2), ("c", 3)]
    assert [event.merged_into for event in store.changes(2)] == ["b"]
    assert list(store.changes(3)) == list(store.changes(10**30)) == []


def test_overview(store):
    lagos, lima = Location(lat=6.45, lon=3.39), Location(lat=-12.04, lon=-77.03)
    save(
        store,
        a={"location": lagos, "country": "NG"},
        b={"location": lagos, "country": "NG", "type": "riot", "date": TODAY - days(3)},
        c={"location": lima, "country": "PE"},
        d={"location": None, "country": None},
    )
    overview = store.overview(EVERYTHING)
    assert list(overview.days.items()) == [(TODAY - days(3), 1), (TODAY, 3)]
    assert list(overview.types.items()) == [("attack", 3), ("riot", 1)]
    assert list(overview.countries.items()) == [("NG", 2), ("PE", 1)]
    spots = {(spot.lat, spot.lon): spot.count for spot in overview.spots}
    assert spots == {(6.45, 3.39): 2, (-12.04, -77.03): 1}


def test_alerts_are_claimed_listed_and_owed_until_delivered(pipeline, store):
    store.edit(Rules, lambda _: Rules(rules=[EventRule(name="all")]))
    desk = Receiver(name="desk", kind="webhook", url="https://example.org/alerts")
    store.edit(Receivers, lambda _: Receivers(receivers=[desk]))
    earlier = report("strike", country="KE", published=NOW - days(1), seen=NOW + days(0.5))
    change = pipeline.feed(report("raid"), earlier)
    first, second = change.deliveries
    assert list(store.alerts()) == [second.alert, first.alert]
    assert store.deliveries() == [first, second]

    failed = second.model_copy(update={"state": "failed", "attempts": 9, "error": "no answer"})
    store.save_delivery(first.done())
    store.save_delivery(failed)
    assert store.deliveries() == [failed]
    assert not pipeline.feed(report("raid", "b")).alerts


def test_edits_from_several_connections_all_count(store, connect):
    def count(own):
        for _ in range(20):
            own.edit(Registry, lambda old: old.model_copy(update={"version": old.version + 1}))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, [store, store, connect(), connect()]))
    with pytest.raises(ZeroDivisionError):
        store.edit(Registry, lambda _: 1 / 0)
    assert store.document(Registry).version == 80


def test_cached_vectors_are_shared(store, connect):
    vectors = {"one:a": bytes(range(256)), "two:a": b"\x00"}
    store.put_vectors(vectors)
    store.put_vectors({})
    assert connect().get_vectors([*vectors, "one:b", "one:a"]) == vectors
