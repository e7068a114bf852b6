import datetime as dt

import numpy as np
import pytest

from tests.fakes import PUBLISHED, FakeModels, article, reports
from tocsin.read.analyser import Analyser
from tocsin.read.caching import MemoryCache
from tocsin.read.detection import pooled
from tocsin.read.grouping import average_linkage
from tocsin.schemas.article import Arrival
from tocsin.schemas.registry import EventType, Registry

MARCH = "Police fired tear gas at teachers marching in Nakuru on Tuesday."
FILLER = "The council discussed the budget for libraries at some length. " * 80
ROUND_UP = article(
    "Gunmen killed four farmers in Gusau on Monday. "
    "Jets destroyed a depot in Maiduguri on Tuesday. "
    "A bomb wounded nine traders in Kaduna on Tuesday.",
    title="Security round-up: 13 killed or wounded in clashes",
)


def best(report):
    return next(iter(report.typing.scores))


def test_a_report_has_its_type_place_day_and_evidence():
    [report] = reports(f"{MARCH} Six teachers were injured by the tear gas.")
    assert best(report) == "protest_with_intervention"
    assert (report.scene.town, report.day) == ("Nakuru", dt.date(2026, 3, 3))
    assert (report.killed, report.injured) == (None, 6)
    assert report.sentences[report.evidence["injured"]].text.startswith("Six teachers")


def test_a_round_up_gives_a_report_for_each_incident_without_its_headline():
    found = [(r.scene.town, r.killed, r.injured, len(r.sentences)) for r in reports(ROUND_UP)]
    assert found == [("Gusau", 4, None, 1), ("Maiduguri", None, None, 1), ("Kaduna", None, 9, 1)]


def test_an_incident_far_past_the_first_window_is_found():
    [report] = reports(FILLER + MARCH)
    assert [quote.text for quote in report.sentences] == [MARCH]


@pytest.mark.parametrize(
    "caption",
    [
        "Crowds march in Tokyo on Sunday. (AP Photo/Ken Sato)",
        "Crowds march in Tokyo on Sunday.\n\nKen Sato/Morning Star",
        "FILE - Crowds march in Tokyo on Sunday.",
    ],
)
def test_a_caption_gives_its_story_neither_place_nor_day(caption):
    [report] = reports(article(f"{caption}\n\n{MARCH}", title="Tear gas ends teachers' march"))
    assert (report.scene.town, report.day) == ("Nakuru", dt.date(2026, 3, 3))


def test_only_an_article_on_one_incident_lends_it_all_its_words():
    [report] = reports(f"{MARCH} {FILLER[:900]} Wanjiru leads the union.")
    assert "wanjiru" in report.context
    assert "wanjiru" not in report.terms
    assert not any(each.context for each in reports(ROUND_UP, FILLER + MARCH))


def test_an_incident_that_the_news_is_likened_to_is_no_report():
    likened = "Tuesday's tear gas echoed the attack that killed 51 people in Christchurch."
    assert [r.scene.town for r in reports(f"{MARCH} {FILLER[:640]} {likened}")] == ["Nakuru"]


def test_a_town_is_chosen_by_size_only_if_nothing_tells_it_from_a_namesake():
    towns = ["Hyderabad", "Hyderabad, India,", "Hyderabad, Pakistan,", "Nakuru"]
    scenes = [r.scene for r in reports(*(f"A bomb exploded in {town} today." for town in towns))]
    assert [scene.country for scene in scenes] == ["IN", "IN", "PK", "KE"]
    assert [scene.by_size for scene in scenes] == [True, False, False, False]


def test_a_bare_headline_is_read():
    [report] = reports(article(title=MARCH))
    assert report.sentences[0].field == "title"


def test_an_article_with_no_incident_or_no_words_gives_nothing():
    assert reports(FILLER, "?!", "<p></p>") == []


def test_keep_all_skips_detection():
    [report] = reports(FILLER, keep_all=True)
    assert report.typing.conflict + report.typing.other == 1


def test_an_old_incident_is_not_news():
    assert reports("A bomb killed 40 people in Kabul on 3 May 2019.") == []


def test_an_undated_article_takes_only_a_full_date():
    texts = [MARCH, "A bomb killed four people in Kabul on 3 May 2019."]
    days = [r.day for r in reports(*(article(text, published=None) for text in texts))]
    assert days == [None, dt.date(2019, 5, 3)]


def test_another_sort_of_incident_is_kept_with_no_fit():
    [report] = reports("A flood destroyed homes in Beira on Tuesday.")
    assert report.typing.fit < 0.5


def test_causes_point_into_the_users_text():
    given = article("<p>Crowds rioted in Lyon after&nbsp;fares rose.</p>", id="a1")
    [cause] = reports(given)[0].causes
    assert (cause.field, cause.article) == ("text", "a1")
    assert given.text[cause.cause.start : cause.cause.end] == "fares rose"
    assert given.text[cause.effect.start : cause.effect.end] == "Crowds rioted in Lyon after"


class TagsPassages(FakeModels):
    tags_passages = True


def test_a_tagger_trained_on_passages_finds_a_cause_in_another_sentence():
    text = "Crowds rioted in Lyon.\n\n<p>That was because fares rose.</p>"
    [annotation] = Analyser(TagsPassages(), MemoryCache()).annotate([article(text)], Registry())
    [cause] = annotation.causes
    assert cause.effect.text == "Crowds rioted in Lyon.\n\n<p>That was"
    assert text[cause.cause.start : cause.cause.end] == "fares rose"


def test_a_mention_is_in_passing_in_a_long_article_but_not_in_a_round_up():
    assert [each.in_passing for each in reports(FILLER + MARCH, MARCH + FILLER)] == [True, False]
    assert not any(each.in_passing for each in reports(ROUND_UP))


def test_a_report_does_not_depend_on_its_batch():
    assert reports(MARCH, ROUND_UP) == reports(MARCH) + reports(ROUND_UP)


def test_a_second_analyser_encodes_nothing_again():
    cache, arrivals = MemoryCache(), [Arrival(article=ROUND_UP, seen=PUBLISHED)]
    first, second = FakeModels(), FakeModels()
    fresh = Analyser(first, cache).analyse(arrivals, Registry())
    assert Analyser(second, cache).analyse(arrivals, Registry()) == fresh
    assert first.encoded
    assert not second.encoded


def test_the_cache_holds_none_of_an_articles_words():
    cache = MemoryCache()
    arrival = Arrival(article=article(MARCH), seen=PUBLISHED)
    [report] = Analyser(FakeModels(), cache).analyse([arrival], Registry())
    [keyword] = report.keywords
    assert keyword.encode() not in b"".join(cache.values())


def test_a_new_encoder_embeds_stored_sentences_as_it_would_fresh_ones():
    given = "<p>Police fired tear gas at <b>teachers</b> in Nakuru on Tuesday.</p>"
    analyser = Analyser(FakeModels(encoder="new"), MemoryCache())
    rescored = analyser.rescore(reports(given), Registry())
    assert rescored == reports(given, models=FakeModels(encoder="new"))


def test_a_new_kind_model_embeds_a_stored_report_again_and_leaves_its_types():
    registry = Registry(version=1, added=(EventType(name="gas", phrases=("tear gas",), revised=1),))
    [stored] = reports(MARCH, registry=registry)
    stored = stored.model_copy(
        update={"typing": stored.typing.model_copy(update={"added": {"gas": 0.123}})}
    )
    models = FakeModels(kind_model="new")
    [again] = Analyser(models, MemoryCache()).rescore([stored], registry)
    assert again.supersedes(stored)
    assert (again.typing, models.encoded) == (stored.typing, [])
    assert again.embedding == reports(MARCH, models=models)[0].embedding != stored.embedding


class Hinting(FakeModels):
    """Only its classifier and its kind model see anything in a hoax."""

    def read(self, texts):
        return [each._replace(conflict=0.8) for each in super().read(texts)]

    def _read_kind(self, text):
        return super()._read_kind(text)._replace(notable=0.9 * ("hoax" in text))


def test_an_incident_that_the_reader_does_not_know_is_kept_without_a_type():
    hoax, fair = (f"A {what} emptied the schools of Lyon on Tuesday." for what in ("hoax", "fair"))
    [report] = reports(hoax, fair, models=Hinting())
    assert (report.summary, report.typing.type) == (hoax, None)


def test_an_added_type_finds_a_detail_below_the_opening():
    opening = "Gunmen attacked a farm in Jos on Tuesday" + ", as we all saw it" * 12 + "."
    detail = "It was a machete attack."
    registry = Registry(version=1, added=(EventType(name="blade", phrases=("a machete attack",)),))
    given = [f"{opening} {opening.replace('farm', 'barn')} {last}" for last in (detail, "")]
    told, untold = reports(*given, registry=registry)
    assert detail not in told.summary
    assert (told.typing.type, untold.typing.type) == ("blade", "attack")


def test_detection_opens_for_an_added_type():
    text = "The maker announced a product recall in Lyon on Tuesday."
    registry = Registry(version=1, added=(EventType(name="recall", phrases=("a product recall",)),))
    assert reports(text) == []
    [report] = reports(text, FILLER, registry=registry)
    assert report.typing.type == "recall"


def test_a_report_that_fits_no_type_yet_has_its_causes():
    text = "<p>Rain fell all week.</p> A flood hit <b>Kisumu</b> on Tuesday because a dam broke."
    [hidden] = reports(text)
    [cause] = hidden.causes
    assert text[cause.cause.start : cause.cause.end] == cause.cause.text == "a dam broke"


def test_a_cause_does_not_end_in_a_preposition():
    [march] = reports("Teachers marched in Nakuru today over the pay that they asked for.")
    assert march.causes[0].cause.text == "the pay that they asked"


def test_a_report_has_its_actors_crowd_and_consequences():
    [march] = reports("Some 2,000 nurses marched in Kisumu on Tuesday, closing two hospitals.")
    assert (march.crowd, march.consequences[0].effect.text) == (2000, "closing two hospitals")
    [raid] = reports("An attack by the BLA killed dozens in Quetta on Tuesday.")
    assert (raid.killed, raid.killed_words) == (None, "dozens")
    assert [(each.name, bool(each.group)) for each in raid.actors] == [("BLA", True)]
    assert {"actors", "killed_words"} <= raid.evidence.keys()


def test_a_reaction_is_a_report_but_not_news():
    [report] = reports("The bishop condemned the attack in Jos on Tuesday.")
    assert report.news < 0.5


def test_a_site_suffix_reaches_neither_the_models_nor_the_report():
    models = FakeModels()
    given = article(MARCH, title="Tear gas ends march - World - DAWN.COM", source="Dawn")
    [report] = reports(given, models=models)
    assert report.article.title == report.sentences[0].text == "Tear gas ends march"
    assert "DAWN" not in " ".join([*models.encoded, report.summary])


class Narrow(FakeModels):
    """Its gate passes only the texts that it is given."""

    def __init__(self, *passing):
        super().__init__()
        self.passing, self.was_read = passing, []

    def passes_gate(self, texts, *, wide=False):
        return [text in self.passing for text in texts]

    def read(self, texts):
        self.was_read += texts
        return super().read(texts)


def test_the_gate_spares_the_detector_an_idle_article():
    models = Narrow()
    assert reports(FILLER, models=models) == []
    assert models.was_read == []


def test_a_headline_opens_the_gate_for_a_lead_that_would_not():
    [report] = reports(article(MARCH, title="Teachers march"), models=Narrow("Teachers march"))
    assert report.scene.town == "Nakuru"


class Unsure(FakeModels):
    def _read(self, text):
        reading = super()._read(text)
        return reading._replace(types=reading.types | {"attack": 0.5, "grenade": 0.45})


def test_nli_reranks_only_when_the_classifier_is_unsure():
    text = "A grenade attack hurt two people in Bujumbura on Tuesday."
    sure = FakeModels()
    reports(text, models=sure)
    assert not sure.entailed
    assert best(reports(text, models=Unsure())[0]) == "grenade"


def test_a_faint_mention_counts_in_a_short_text_but_not_in_a_long_one():
    assert pooled([0.6]) == pytest.approx(0.6)
    assert pooled([0.6, *[0.01] * 15]) < 0.5 < pooled([0.95, *[0.01] * 15])
    assert pooled([]) == 0


def test_linkage_is_by_the_average_and_not_the_nearest():
    chain = np.array([[1, 0.9, 0.0], [0.9, 1, 0.8], [0.0, 0.8, 1]], np.float32)
    assert average_linkage(chain, 0.5) == [[0, 1], [2]]
    assert average_linkage(chain, 0.3) == [[0, 1, 2]]
    assert average_linkage(np.ones((0, 0), np.float32)) == []
