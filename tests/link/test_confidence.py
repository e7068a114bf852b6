from tests.link.builders import TODAY, report
from tocsin.schemas.event import UNCLASSIFIED
from tocsin.schemas.report import Scene, Typing

GUESSED = {"scene": Scene(country="SD"), "scene_stated": False}
TORN = Typing(
    conflict=0.6, other=0.1, candidates={}, scores={"attack": 0.55, "grenade": 0.45}, fit=0.6
)


def event(pipeline, *reports):
    return pipeline.feed(*reports).dossiers[-1].event


def test_confidence_rises_with_a_stated_place_a_day_and_a_second_source(pipeline):
    events = [
        event(pipeline, report("raid", **GUESSED)),
        event(pipeline, report("ambush")),
        event(pipeline, report("blast", town="Kosti", day=TODAY)),
        event(pipeline, report("blast", "b", town="Kosti", day=TODAY)),
    ]
    chances = [each.confidence for each in events]
    assert chances == sorted(set(chances))
    assert 0 < chances[0] < chances[-1] < 1


def test_a_wire_copy_adds_no_confidence(pipeline):
    first = event(pipeline, report("raid", wording="wire"))
    assert event(pipeline, report("raid", "b", wording="wire")).confidence == first.confidence


def test_a_doubtful_event_is_kept_unlisted_until_a_plain_report_joins_it(pipeline):
    doubtful = event(pipeline, report("raid", typing=TORN, **GUESSED))
    borne_out = event(pipeline, report("raid", "b"))
    assert (doubtful.type, borne_out.type) == (UNCLASSIFIED, "attack")
    assert borne_out.id == doubtful.id


def test_a_plain_brief_is_listed_with_no_day_or_place_but_a_long_article_is_not(pipeline):
    unplaced = {"country": None, "scene_stated": False}
    brief = event(pipeline, report("raid", **unplaced))
    long = event(
        pipeline, report("ambush", context=dict.fromkeys(map(str, range(48)), 1), **unplaced)
    )
    assert brief.confidence == long.confidence
    assert (brief.type, long.type) == ("attack", UNCLASSIFIED)


def test_a_brief_that_is_surely_an_incident_is_listed_though_its_type_is_in_doubt(pipeline):
    typing = TORN.model_copy(update={"fit": 0.95})
    assert event(pipeline, report("raid", typing=typing, **GUESSED)).type == "attack"


def test_input_that_skipped_detection_is_listed_however_doubtful(pipeline):
    assert event(pipeline, report("raid", typing=TORN, filtered=True, **GUESSED)).type == "attack"


def test_an_added_type_is_listed_on_its_fit_alone(pipeline):
    typing = TORN.model_copy(update={"scores": {"eviction": 0.55, "attack": 0.45}})
    assert event(pipeline, report("raid", typing=typing, **GUESSED)).type == "eviction"


def test_an_event_that_fits_no_type_has_little_confidence(pipeline):
    assert event(pipeline, *(report("flood", name, kind=None) for name in "abc")).confidence < 0.1
