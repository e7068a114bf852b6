import pytest
from pytest import approx

from tests.fakes import FakeModels
from tests.training.builders import values
from tocsin.read.analyser import Analyser
from tocsin.read.caching import MemoryCache
from tocsin.schemas.article import Article
from tocsin.schemas.registry import Registry
from tocsin.schemas.spans import Cause
from tocsin.training.causal_rows import CausalRow
from tocsin.training.evaluation.causes import causes_in, score_sentences, score_tokens
from tocsin.training.evaluation.spans import fair_counts

TEXT = "Shops shut because drivers struck over pay"


def span(words):
    return {"start": TEXT.index(words), "end": TEXT.index(words) + len(words), "text": words}


def relation(cause, effect, *signals):
    return {"cause": span(cause), "effect": span(effect), "signals": list(map(span, signals))}


def given(cause, effect, signal=None):
    spans = {"cause": span(cause), "effect": span(effect), "signal": signal and span(signal)}
    return Cause(**spans, field="text", article="a")


@pytest.mark.parametrize(
    ("found", "counts"),
    [
        ([("cause", 0, 10)], {"cause hits": 1}),
        ([("cause", 2, 10)], {"cause faults": 1}),
        ([("effect", 0, 10)], {"cause faults": 1}),
        ([], {"cause faults": 1}),
        ([("cause", 10, 15)], {"cause faults": 2}),
        ([("signal", 2, 4)], {"cause faults": 1, "signal faults": 1}),
        ([("cause", 0, 4), ("effect", 5, 10)], {"cause faults": 2}),
    ],
)
def test_fair_eval_counts_a_near_miss_once(found, counts):
    assert fair_counts([("cause", 0, 10)], found) == counts


def test_spans_are_scored_on_causal_sentences_alone():
    rows = [
        CausalRow(text=TEXT, relations=[relation("drivers struck", "Shops shut", "because")]),
        CausalRow(text=TEXT, relations=[]),
    ]
    scores = values(score_sentences(rows, [[given("drivers", "Shops shut", "because")]] * 2))
    assert scores["causal_f1"] == approx(2 / 3)
    assert scores["span_f1"] == approx(2 / 2.5)
    assert scores["exact_span_f1"] == 0.5


def test_relations_are_paired_at_best_and_one_not_given_is_missed():
    both = [relation("drivers struck", "Shops shut"), relation("pay", "drivers struck")]
    result = score_sentences(
        [CausalRow(text=TEXT, relations=both)], [[given("pay", "drivers struck")]]
    )
    assert values(result)["span_f1"] == approx(2 / 3)


def test_a_surplus_relation_costs_only_the_exact_score():
    rows = [CausalRow(text=TEXT, relations=[relation("drivers struck", "Shops shut")])]
    found = [given("drivers struck", "Shops shut"), given("pay", "drivers struck")]
    scores = values(score_sentences(rows, [found]))
    assert (scores["span_f1"], scores["exact_span_f1"]) == approx((1, 2 / 3))


def test_always_answering_no_has_a_high_weighted_f1_and_no_causal_f1():
    rows = [CausalRow(text=TEXT, label=n == 0) for n in range(10)]
    assert values(score_sentences(rows, [[]] * 10)) == approx(
        {"causal_f1": 0, "weighted_f1": 0.9 * 18 / 19}
    )


def test_token_f1_and_exact_match():
    row = CausalRow(text=TEXT, cause=span("drivers struck over pay"), effect=span("Shops shut"))
    short = score_tokens([row], [[given("drivers struck", "Shops shut")]])
    # Two tokens of effect, four of cause and one of neither.
    assert values(short) == approx({"token_f1": (2 + 4 * 2 / 3 + 1 / 2) / 7, "exact_match": 0})
    whole = score_tokens([row], [[given("drivers struck over pay", "Shops shut")]])
    assert values(whole) == {"token_f1": 1, "exact_match": 1}


def test_the_causes_scored_are_those_that_annotate_gives():
    texts = [f"It rained. <b>{TEXT}</b>. Buses stopped after fuel ran out.", "It rained.", TEXT]
    models, articles = FakeModels(), [Article(id=n, text=t) for n, t in enumerate(texts, 1)]
    annotations = Analyser(models, MemoryCache()).annotate(articles, Registry())
    found = causes_in([CausalRow(text=text, label=1) for text in [" ", *texts]], models)
    assert list(map(len, found)) == [0, 2, 0, 1]
    assert found[1:] == [annotation.causes for annotation in annotations]
