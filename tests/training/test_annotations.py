"""The tasks that score one field of `annotate`: types, detection and facts."""

from pytest import approx

from tests.training.builders import annotation, values
from tocsin.training.evaluation import detection, facts, types


def test_types_are_weighted_by_support():
    rows = [types.TypeRow(text="x", label=label) for label in ["attack"] * 3 + ["grenade"]]
    result = types.score(rows, ["attack", "attack", "grenade", "grenade"], 25)
    assert values(result)["weighted_f1"] == approx(3 / 4 * 4 / 5 + 1 / 4 * 2 / 3)
    assert result.errors == [{"expected": "attack", "given": "grenade", "text": "x"}]


def test_binary_labels_score_protest_cut_at_a_half():
    rows = [detection.DetectionRow(text="x", label=label) for label in (1, "1", 0, 0)]
    given = [annotation(protest=chance, event=True) for chance in (0.5, 0.49, 0.1, 0.2)]
    assert values(detection.score(rows, given, set()))["macro_f1"] == approx((2 / 3 + 4 / 5) / 2)


def test_named_labels_score_event_and_other_incidents_are_negative():
    labels = ["attack", "natural_disaster", "no_event"]
    rows = [detection.DetectionRow(text="x", label=label) for label in labels]
    given = [annotation(protest=1, event=event) for event in (True, False, False)]
    assert values(detection.score(rows, given, {"attack"})) == {"macro_f1": 1}


def test_facts_take_null_for_zero_and_skip_vague_tolls_and_null_countries():
    rows = [
        facts.FactRow(text="x", country="KE", killed=None, injured="vague"),
        facts.FactRow(text="x", country=None, killed=0, injured=3),
        facts.FactRow(text="x", country="ke", killed=2, injured=None),
    ]
    given = [
        annotation(country="KE", killed=0, injured=40),
        annotation(country="PE", killed=None, injured=3),
        annotation(country="KE", killed=None, injured=1),
    ]
    result = facts.score(rows, given)
    assert values(result) == approx({"country": 1, "killed": 2 / 3, "injured": 1 / 2})
    assert result.breakdowns["class"]["killed: stated"] == {"n": 1, "right": 0}
    assert [error["expected"] for error in result.errors] == [{"killed": 2, "injured": None}]
