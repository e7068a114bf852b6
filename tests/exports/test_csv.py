import csv
import io
import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.exports.builders import citation, event, save
from tocsin.exports.acled import FAMILY_OF, write_csv
from tocsin.schemas.registry import builtin_types

ACLED = (
    "event_id_cnty,event_date,year,time_precision,disorder_type,event_type,sub_event_type,actor1,"
    "assoc_actor_1,inter1,actor2,assoc_actor_2,inter2,interaction,civilian_targeting,iso,region,"
    "country,admin1,admin2,admin3,location,latitude,longitude,geo_precision,source,source_scale,"
    "notes,fatalities,tags,timestamp,"
)


def read(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def row(**fields):
    [found] = read("".join(write_csv([event(**fields)])))
    return found


def formulas(text, separator):
    """The cells that a spreadsheet which splits at this separator would run."""
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    cells = (cell for each in rows for cell in each)
    return [cell for cell in cells if re.match(r"\s*([=+@]|-(?![\d.]+$))", cell)]


def test_an_empty_export_has_acleds_columns_first():
    assert "".join(write_csv([])).startswith(ACLED)


def test_a_row_uses_acleds_codes():
    expected = {
        "event_id_cnty": "tocsin-e1",
        "event_date": "2026-03-03",
        "time_precision": "1",
        "disorder_type": "Political violence",
        "event_type": "Explosions/Remote violence",
        "sub_event_type": "Air/drone strike",
        "iso": "404",
        "country": "Kenya",
        "latitude": "-0.3",
        "longitude": "36.07",
        "geo_precision": "1",
        "fatalities": "0",
        "injured": "",
    }
    assert row(type="air_drone_strike", killed=0).items() >= expected.items()


def test_what_is_not_known_is_not_made_up():
    assert row(date_inferred=True)["time_precision"] == "2"
    assert row(place=None)["geo_precision"] == "3"
    nowhere = row(country=None, place=None, location=None)
    assert not any(nowhere[name] for name in ("iso", "latitude", "geo_precision", "fatalities"))
    assert (row(country="XK")["iso"], row(country="XK")["country"]) == ("", "Kosovo")
    assert row(type="prison_break")["event_type"] == ""


def test_every_built_in_type_has_an_acled_event_type():
    assert set(FAMILY_OF) == {kind.name for kind in builtin_types()}


def test_one_row_keeps_three_awkward_sources_and_runs_nothing(store, tocsin):
    titles = ['Teachers, "undaunted",\nmarch again', '=HYPERLINK("https://other.example")', "Third"]
    articles = [citation(f"a{n}", source=f"Outlet {n}", title=t) for n, t in enumerate(titles)]
    save(store, event(title=titles[1], articles=articles))
    text = tocsin("events", "--format", "csv").stdout_bytes.decode()
    [found] = read(text)
    assert found["source"] == "Outlet 0; Outlet 1; Outlet 2"
    assert found["source_urls"].split() == [article.url for article in articles]
    assert titles[0] in found["source_titles"]
    assert [article["title"] for article in json.loads(found["articles"])] == titles
    assert found["notes"] == f"'{titles[1]}"
    assert not formulas(text, ",")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text("=+-@\t\r\n;,\"' \\a\x00\x1b\x85\u2028é", max_size=8))
def test_any_text_reads_back_and_is_inert_under_any_separator(words):
    span = {"start": 0, "end": 1, "text": words}
    cause = {"cause": span, "effect": span, "field": "text", "article": words}
    article = citation(id=words, title=words, source=words, url=f"https://news.example/{words}")
    text = "".join(write_csv([event(title=words, place=words, causes=[cause], articles=[article])]))
    [found] = read(text)
    assert json.loads(found["articles"]) == [article.model_dump(mode="json", exclude={"key"})]
    for separator in ",;\t":
        assert not formulas(text, separator)
