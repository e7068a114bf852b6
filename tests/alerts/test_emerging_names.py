import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.link.builders import report
from tocsin.alerts import emerging_names
from tocsin.alerts.everyday import load_everyday
from tocsin.schemas.registry import EventType, Registry
from tocsin.stages.registry_edits import with_types


def suggest(*texts):
    """Each text is the only report of an incident, with its keywords in brackets."""
    reports = [
        report(
            "any", summary=re.sub(r"[][]", "", text), keywords=re.findall(r"\[(.+?)]", text.lower())
        )
        for text in texts
    ]
    return emerging_names.suggest([[each] for each in reports], load_everyday())


def test_a_kind_is_named_by_the_keywords_that_its_reports_share():
    name, phrases = suggest(
        "Herders in Moroto lost 800 cattle in a [raid] on Monday.",
        "A [deadly cattle raid] emptied three kraals near Marsabit.",
        "[Cattle raids] spread to Ihosy on Tuesday.",
    )
    assert (name, phrases[0]) == ("cattle_raid", "cattle raid")


def test_shared_places_and_days_are_never_the_name():
    texts = (f"On Monday in Nairobi, Kenya, {n} died in a [stampede]." for n in "123")
    assert suggest(*texts) == ("stampede", ["stampede"])


def test_a_thing_is_named_with_what_befell_it():
    name, _ = suggest(
        "Rebels [sabotaged] a [pipeline] in Sui.",
        "A [pipeline] was [sabotaged] near Warri.",
        "The [pipeline] at Arauca was bombed.",
    )
    assert name == "sabotaged_pipeline"


def test_english_reports_name_a_kind_that_is_told_in_several_languages():
    name, _ = suggest(
        "Un [apagón] dejó sin luz a La Habana.",
        "El [apagón] de Quito duró horas.",
        "A [blackout] hit the trains of Accra.",
    )
    assert name == "blackout"


def test_without_english_a_shared_word_names_the_kind():
    texts = "Un [apagón] dejó sin luz a La Habana.", "El [apagón] de Quito duró horas."
    assert suggest(*texts) == ("apagón", ["apagón"])


def test_the_name_of_a_built_in_type_is_not_suggested():
    assert suggest("An [attack] in Gao.", "An [attack] in Beni.").name == "new_attack"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text(max_size=12), max_size=3), min_size=1, max_size=4))
def test_any_keywords_give_a_name_and_phrases_that_a_type_can_have(incidents):
    lowered = [[keyword.lower() for keyword in each] for each in incidents]
    reports = [[report("any", summary=" ".join(each), keywords=each)] for each in lowered]
    name, phrases = emerging_names.suggest(reports, load_everyday())
    assert with_types(Registry(), [EventType(name=name, phrases=tuple(phrases))]).added
