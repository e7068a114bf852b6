import numpy as np
import pytest

from tests.link.builders import NOW, Pipeline, days, report
from tocsin.alerts.candidates import find_candidate, list_candidates, with_decision
from tocsin.alerts.everyday import load_everyday
from tocsin.alerts.kinds import whole
from tocsin.errors import TocsinError
from tocsin.schemas.emerging import Decision, Decisions
from tocsin.schemas.vector import pack, unpack, unpack_all
from tocsin.stores.sqlite import SqliteStore

COUNTRIES = ["KE", "NG", "IN", "BR", "KH", "PE", "TR", "MX", "PH", "EG"]
KEYWORDS = {"eviction": "forced eviction", "flood": "flash flood"}


def incident(what, number, day=0, outlet="a", *, encoder="test", **facts):
    """A report of incident `number` of the kind `what`. By default it fits no type."""
    published = None if day is None else NOW + days(day)
    usual = {"kind": None, "country": COUNTRIES[number % len(COUNTRIES)], "published": published}
    made = report(f"{what}{number}", outlet, encoder=encoder, **usual | facts)
    theme = unpack(report(what, encoder=encoder).embedding.story)
    kind = pack(theme + np.float32(0.6) * unpack(made.embedding.story))
    keywords = facts.get("keywords", [KEYWORDS.get(what, what)])
    embedding = made.embedding.model_copy(update={"kind": kind})
    summary = f"There was a {' and a '.join(keywords)} in the town."
    return made.model_copy(
        update={"embedding": embedding, "keywords": keywords, "summary": summary}
    )


def burst(what, numbers, day=0, **facts):
    return [incident(what, number, day, **facts) for number in numbers]


def routine(first_day, last_day, daily=5):
    """Events that fit a type, each of a kind of its own."""
    return [
        incident(f"routine{day}x{number}x", number, day, kind="attack")
        for day in range(first_day, last_day)
        for number in range(daily)
    ]


def in_order(*runs):
    return sorted((each for run in runs for each in run), key=lambda each: each.seen)


@pytest.fixture
def open_pipeline(tmp_path):
    stores = []

    def opened(**options):
        stores.append(SqliteStore(tmp_path / f"{len(stores)}.db"))
        return Pipeline(stores[-1], **options)

    yield opened
    for store in stores:
        store.close()


@pytest.fixture
def pipeline(open_pipeline):
    return open_pipeline()


def alerts(pipeline):
    return list(pipeline.store.alerts())


def test_three_incidents_announce_their_kind_in_an_empty_store(pipeline):
    pipeline.feed(*routine(0, 3), incident("flood", 7), *burst("eviction", range(2)))
    assert alerts(pipeline) == []

    pipeline.feed(incident("eviction", 2))

    [alert] = alerts(pipeline)
    stories = {citation.id for citation in alert.articles}
    assert stories == {"eviction0/a", "eviction1/a", "eviction2/a"}
    assert (alert.kind, len(alert.events)) == ("emerging_type", 3)
    assert (alert.suggested_name, alert.suggested_phrases) == (
        "forced_eviction",
        ["forced eviction"],
    )


def test_many_articles_on_one_incident_are_no_kind(pipeline):
    pipeline.feed(*(incident("eviction", 0, outlet=f"outlet{n}") for n in range(10)))
    assert alerts(pipeline) == []


def test_events_of_one_place_and_day_are_not_separate_incidents(pipeline):
    pipeline.feed(*burst("eviction", range(5), country="KE"))
    assert len(pipeline.events()) == 5
    assert alerts(pipeline) == []


def test_incidents_in_one_country_on_different_days_are_separate(pipeline):
    pipeline.feed(*(incident("eviction", n, day=2 * n, country="KE") for n in range(3)))
    assert [alert.country for alert in alerts(pipeline)] == ["KE"]


def test_unlike_incidents_are_no_kind(pipeline):
    pipeline.feed(*(incident(f"oddity{n}x", n) for n in range(10)))
    assert alerts(pipeline) == []


def test_with_no_sample_of_usual_news_a_kind_that_has_a_type_is_not_announced(pipeline):
    pipeline.feed(*burst("raid", range(8), kind="attack"))
    assert alerts(pipeline) == []


def test_incidents_without_dates_are_counted_by_their_place_in_the_log(pipeline):
    pipeline.feed(*burst("eviction", range(3), day=None))
    assert len(alerts(pipeline)) == 1


def test_each_kind_is_announced_once(pipeline):
    pipeline.feed(*burst("eviction", range(6)), *burst("flood", range(6)))
    pipeline.restart()
    pipeline.feed(*routine(1, 100), *burst("eviction", range(10, 20), day=100))
    assert sorted(alert.suggested_name for alert in alerts(pipeline)) == [
        "flash_flood",
        "forced_eviction",
    ]


def test_a_kind_stays_announced_when_its_events_are_merged(pipeline):
    older = [incident(f"earlier{n}x", n, kind="attack") for n in range(3)]
    pipeline.feed(*older, *burst("eviction", range(3)))
    [alert] = alerts(pipeline)
    for n in range(3):
        bridge = report(f"earlier{n}x{n} eviction{n}", "b", kind=None, country=COUNTRIES[n])
        kind = incident("eviction", n).embedding.kind
        embedding = bridge.embedding.model_copy(update={"kind": kind})
        pipeline.feed(bridge.model_copy(update={"embedding": embedding}))
    assert all(
        each.event.merged_into for each in pipeline.store.event_reports(alert.events).values()
    )

    pipeline.feed(*burst("eviction", range(3, 10)))

    assert alerts(pipeline) == [alert]


def test_a_common_kind_is_announced_only_far_above_its_past_rate(pipeline):
    usual = [incident("flood", number, day=4 * number) for number in range(20)]
    pipeline.feed(*in_order(routine(0, 80), usual), *burst("flood", range(20, 22), day=80))
    assert alerts(pipeline) == []

    pipeline.feed(*burst("flood", range(22, 30), day=80))

    assert len(alerts(pipeline)) == 1


def test_vectors_of_two_models_are_not_grouped(pipeline):
    pipeline.feed(*burst("eviction", range(2)), *burst("eviction", range(2, 4), encoder="new"))
    assert alerts(pipeline) == []


def test_events_embedded_again_count_under_the_new_model(pipeline):
    pipeline.feed(*burst("eviction", range(2)), incident("flood", 5, encoder="new"))
    pipeline.feed(*burst("eviction", range(2), encoder="new"))
    pipeline.feed(incident("eviction", 2, encoder="new"))
    assert len(alerts(pipeline)) == 1


def test_expired_events_do_not_count(open_pipeline):
    pipeline = open_pipeline(capacity=5)
    pipeline.feed(*burst("eviction", range(2)), *routine(0, 1), incident("eviction", 2))
    assert alerts(pipeline) == []


@pytest.mark.parametrize("size", [1, 7, 100])
def test_each_kind_is_announced_once_whatever_the_batches_and_restarts(open_pipeline, size):
    floods = [incident("flood", number, day=number) for number in range(12)]
    log = in_order(routine(0, 12, daily=3), floods, burst("eviction", range(5), day=9))
    whole, cut = open_pipeline(), open_pipeline()
    for start in range(0, len(log), size):
        whole.feed(*log[start : start + size])
        cut.feed(*log[start : start + size])
        if start % 3 == 0:
            cut.restart()
    assert sorted(alert.suggested_name for alert in alerts(whole)) == [
        "flash_flood",
        "forced_eviction",
    ]
    assert alerts(cut) == alerts(whole)


@pytest.mark.parametrize("outcome", ["accepted", "dismissed"])
def test_a_decision_outlasts_the_events_of_its_kind(open_pipeline, outcome):
    pipeline = open_pipeline(capacity=10)
    pipeline.feed(*burst("eviction", range(3)))
    candidate = find_candidate(pipeline.store, "forced_eviction")
    # An event that the store does not have must not stand in the way.
    elsewhere = Decisions(by_alert={"other": Decision(outcome=outcome, events=("unknown",))})
    pipeline.store.edit(Decisions, lambda _: with_decision(elsewhere, candidate, outcome))
    assert list_candidates(pipeline.store) == []

    pipeline.feed(*routine(1, 5), *burst("eviction", range(3, 8), day=30))
    pipeline.feed(*burst("flood", range(3), day=30))

    assert [alert.suggested_name for alert in list_candidates(pipeline.store)] == ["flash_flood"]
    with pytest.raises(TocsinError, match=f"already been {outcome}"):
        find_candidate(pipeline.store, "forced_eviction")


def test_a_candidate_is_found_by_id_or_name(pipeline):
    pipeline.feed(*burst("eviction", range(3)))
    [alert] = list_candidates(pipeline.store)
    assert find_candidate(pipeline.store, alert.id) == alert
    assert find_candidate(pipeline.store, "forced_eviction") == alert
    with pytest.raises(TocsinError, match="tocsin types emerging"):
        find_candidate(pipeline.store, "piracy")


def test_a_name_that_two_candidates_share_is_refused(pipeline):
    twins = burst("x", range(3), keywords=["forced eviction"])
    pipeline.feed(*burst("eviction", range(3)), *twins)
    with pytest.raises(TocsinError, match="several candidates"):
        find_candidate(pipeline.store, "forced_eviction")


def knowing(monkeypatch, kind=None, incidents=()):
    """Make `kind` an everyday kind, and these reports the sample of usual incidents."""
    theme = whole(unpack_all([report(kind or "nothing").embedding.story]))
    sample = whole(unpack_all([each.embedding.kind for each in (*routine(0, 40), *incidents)]))
    known = load_everyday()._replace(
        kind_model="test",
        names=["floods"],
        kinds=theme,
        axes=np.eye(128, dtype=np.float32),
        incidents=sample,
    )
    monkeypatch.setattr("tocsin.streams.writer.load_everyday", lambda _: known)


def test_an_everyday_kind_is_not_announced_in_a_new_store(open_pipeline, monkeypatch):
    knowing(monkeypatch, "flood")
    pipeline = open_pipeline()
    pipeline.feed(*burst("flood", range(8)), *burst("eviction", range(4)))
    assert [alert.suggested_name for alert in alerts(pipeline)] == ["forced_eviction"]


def test_a_kind_that_is_usual_in_the_news_is_not_announced(open_pipeline, monkeypatch):
    knowing(monkeypatch, incidents=burst("eviction", range(20, 30)))
    pipeline = open_pipeline()
    pipeline.feed(*burst("eviction", range(6)))
    assert alerts(pipeline) == []


def test_a_wave_of_an_everyday_kind_is_a_surge(open_pipeline, monkeypatch):
    knowing(monkeypatch, "flood")
    pipeline = open_pipeline()
    usual = [incident("flood", number, day=5 * number, country="KE") for number in range(3)]
    pipeline.feed(*in_order(routine(0, 15, daily=1), usual))
    pipeline.feed(*burst("flood", range(10, 18), day=15, country="KE"))
    [alert] = alerts(pipeline)
    assert (alert.kind, len(alert.events)) == ("surge", 8)
    assert alert.title.startswith("Surge of floods in Kenya")


def test_a_tactic_in_a_known_type_is_announced_unless_it_is_usual(open_pipeline, monkeypatch):
    knowing(monkeypatch, incidents=burst("raid", range(20, 30)))
    pipeline = open_pipeline()
    pipeline.feed(
        *(each for what in ("raid", "quadcopter") for each in burst(what, range(4), kind="attack"))
    )
    [alert] = alerts(pipeline)
    assert alert.suggested_name == "quadcopter"
    assert "unusual for the type attack" in alert.reason


@pytest.mark.parametrize("facts", [{"notable": 0.1}, {"in_passing": True}])
def test_statements_and_passing_mentions_are_no_kind(pipeline, facts):
    pipeline.feed(*burst("eviction", range(6), **facts))
    assert alerts(pipeline) == []
