from collections import Counter

from pytest import approx
from sklearn.metrics import f1_score

from tocsin.training.evaluation.confusion import by_class, macro_f1, weighted_f1
from tocsin.training.evaluation.scoring import Case, share, summarise

ACCURACY = {"accuracy": share("right", "rows")}


def cases(right, wrong, lang="en"):
    return [Case({"right": n < right, "rows": 1}, {"language": lang}) for n in range(right + wrong)]


def test_the_interval_is_that_of_a_proportion_and_is_seeded():
    score = summarise("", cases(320, 80), ACCURACY).scores["accuracy"]
    # The standard error is the root of 0.8 * 0.2 / 400, which is 0.02.
    assert score == approx((0.8, 0.8 - 1.96 * 0.02, 0.8 + 1.96 * 0.02), abs=0.006)
    assert summarise("", cases(320, 80), ACCURACY).scores["accuracy"] == score


def test_each_group_is_scored_by_itself():
    result = summarise("", cases(3, 1) + cases(0, 2, "hi"), ACCURACY)
    assert result.breakdowns == {
        "language": {"en": {"n": 4, "accuracy": 0.75}, "hi": {"n": 2, "accuracy": 0}}
    }


def test_a_metric_with_nothing_to_measure_is_left_out():
    assert summarise("", cases(1, 1), {"other": share("right", "absent")}).scores == {}
    assert summarise("", [], ACCURACY).scores == {}


def test_f1_agrees_with_scikit_learn():
    expected, given = list("aaaabbbc"), list("aabdbbaa")
    counts = Counter(zip(expected, given, strict=True))
    assert weighted_f1(counts) == approx(f1_score(expected, given, average="weighted"))
    assert macro_f1(counts) == approx(f1_score(expected, given, average="macro"))
    assert by_class(counts)["d"] == {"n": 0, "precision": 0, "recall": None, "f1": 0}
