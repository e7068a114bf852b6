"""Article clustering and sentence grouping."""

from pytest import approx

from tests.training.builders import event, values
from tocsin.schemas.spans import Quote
from tocsin.training.evaluation import clustering, grouping, partitions


def articles(*events):
    return [
        clustering.ClusterRow(id=name, text="x", event=names) for names in events for name in names
    ]


def test_b_cubed_with_an_article_that_no_event_lists():
    result = clustering.score(articles("abc", "de"), [event("ab"), event("cd")])
    precision, recall = (1 + 1 + 1 / 2 + 1 / 2 + 1) / 5, (2 / 3 + 2 / 3 + 1 / 3 + 1 / 2 + 1 / 2) / 5
    assert values(result) == approx(
        {
            "b_cubed_f1": 2 * precision * recall / (precision + recall),
            "precision": precision,
            "recall": recall,
            "singletons_f1": 4 / 7,
        }
    )


def test_an_article_counts_under_the_largest_event_that_lists_it():
    result = clustering.score(articles("abc", "d"), [event("cd"), event("abc"), event("a")])
    assert values(result)["b_cubed_f1"] == 1
    assert result.errors == []


def test_conll_is_the_mean_of_muc_b_cubed_and_ceaf_e():
    counts = partitions.conll_counts([{1, 2, 3}, {4, 5}], [{1, 2}, {3, 4}, {5}])
    # One link is right, of two given and three expected. The best clusters match 4/5 and 2/3.
    parts = {"muc": 2 / 5, "b_cubed": 16 / 25, "ceaf_e": 2 * (4 / 5 + 2 / 3) / 5}
    assert {name: partitions.f1(name)(counts) for name in parts} == approx(parts)
    assert partitions.conll()(counts) == approx(sum(parts.values()) / 3)


def row(*mentions):
    sentences = [{"n": n, "start": 10 * n, "end": 10 * n + 9} for n in range(5)]
    return grouping.GroupRow(text="x" * 50, sentences=sentences, mentions=mentions)


def mention(sentence, cluster, **fields):
    return {"sentence": sentence, "cluster": cluster, **fields}


def quote(start, end, field="text"):
    return Quote(start=start, end=end, text="", field=field, article="a")


def test_only_validated_actions_join_sentences():
    chain = [mention(0, "march"), mention(2, "riot"), mention(1, "march"), mention(1, "riot")]
    others = [
        mention(3, "fire"),
        mention(3, "mayor", type="HUMAN_PART_PER"),
        mention(0, "mayor", type="HUMAN_PART_PER"),
        mention(4, "march", validated=False),
    ]
    assert row(*chain, *others).groups() == [{0, 1, 2}, {3}]


def test_a_sentence_goes_with_the_report_that_quotes_most_of_it_or_stands_alone():
    gold = row(mention(0, "march"), mention(1, "march"), mention(2, "fire"), mention(3, "riot"))
    reports = [[quote(0, 22), quote(30, 39, "title")], [quote(23, 29)]]
    scores = values(grouping.score([gold], [reports]))
    assert scores["conll"] == 1
    assert scores["singletons_conll"] == approx((0 + 6 / 7 + 16 / 21) / 3)
