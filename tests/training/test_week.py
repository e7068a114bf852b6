from datetime import date

from pytest import approx

from tests.training.builders import event, values
from tocsin.schemas.event import Location
from tocsin.training.evaluation.week import KeyEvent, score


def key(articles, **fields):
    return KeyEvent(articles=list(articles), **{"type": "attack", "date": "2026-03-02"} | fields)


def test_a_doubled_event_is_wrong_and_the_larger_half_is_paired():
    result = score([event("c", killed=1), event("ab", killed=4)], [key("abc", killed=4), key("d")])
    assert values(result).items() >= {"found": 0.5, "right": 0.5, "killed": 1}.items()
    assert [error["wrong"] for error in result.errors] == [["missed"], ["false or doubled"]]


def test_one_event_cannot_find_two_incidents():
    result = score([event("abc")], [key("a"), key("bc")])
    assert values(result).items() >= {"found": 0.5, "right": 1}.items()
    assert result.errors[0]["expected"]["articles"] == ["a"]


def test_the_incidents_of_a_round_up_are_told_apart_by_their_facts():
    listed = [event("a", type="grenade"), event("a")]
    assert values(score(listed, [key("a"), key("a", type="grenade")]))["type"] == 1


def test_a_kind_outside_the_types_counts_only_in_the_strict_score():
    listed = [event("a"), event("b")]
    answers = [key("a"), key("b", type="blackout"), key("c", type="blackout")]
    without = values(score(listed, answers))
    assert (without["found"], without["right"], without["right_strict"]) == (1, 1, 0.5)
    assert values(score(listed, answers, {"attack", "blackout"}))["found"] == approx(2 / 3)


def test_fields_are_scored_on_paired_events():
    # A tenth of a degree of latitude is 11 km.
    listed = [
        event("a", location=Location(lat=0.4, lon=0), killed=0, country="KE"),
        event("b", location=Location(lat=0.5, lon=0), killed=3, date=date(2026, 3, 3)),
        event("c", killed=9, type="grenade"),
    ]
    answers = [
        key("a", lat=0, lon=0, country="KE"),
        key("b", lat=0, lon=0, killed=2),
        key("c", lat=0, lon=0, killed="vague"),
    ]
    expected = {"type": 2 / 3, "place": 1 / 3, "date": 2 / 3, "killed": 1 / 2, "country": 1}
    scores = values(score(listed, answers))
    assert {field: scores[field] for field in expected} == approx(expected)


def test_breakdown_by_class_and_language():
    answers = [key("ab"), key("c", type="grenade")]
    result = score([event("a")], answers, langs={"a": "es", "b": "en", "c": "hi"})
    found = {
        by: {group: row["found"] for group, row in rows.items()}
        for by, rows in result.breakdowns.items()
    }
    assert found == {"class": {"attack": 1, "grenade": 0}, "language": {"en+es": 1, "hi": 0}}


def test_no_listed_events_finds_nothing():
    assert values(score([], [key("a")])) == {"found": 0}
