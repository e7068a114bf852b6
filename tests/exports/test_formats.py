import json
from itertools import count, islice

import pytest

from tests.exports.builders import citation, event
from tocsin.exports.formats import FORMATS


def geojson(*events):
    return json.loads("".join(FORMATS["geojson"].write(events)))


def test_geojson_puts_longitude_first_and_an_unplaced_event_nowhere():
    placed, unplaced = geojson(event("a"), event("b", place=None, location=None))["features"]
    assert placed["id"] == "a"
    assert placed["geometry"] == {"type": "Point", "coordinates": [36.07, -0.3]}
    assert unplaced["geometry"] is None
    assert [each["properties"]["geo_precision"] for each in (placed, unplaced)] == [1, None]


def test_geojson_properties_are_flat_and_keep_every_source():
    articles = [citation("a"), citation("b", source=None), citation("c", url="javascript:x")]
    [feature] = geojson(event(title='"}]\n\\', articles=articles))["features"]
    properties = feature["properties"]
    assert not any(isinstance(value, list | dict) for value in properties.values())
    assert properties["title"] == '"}]\n\\'
    assert properties["source"] == "Lakeside Standard; news.example"
    assert properties["source_urls"] == "https://news.example/a https://news.example/b"


def test_no_events_are_an_empty_collection():
    assert geojson() == {"type": "FeatureCollection", "features": []}


@pytest.mark.parametrize("form", FORMATS)
def test_a_writer_does_not_read_ahead(form):
    taken = count()
    events = (event(f"e{next(taken)}") for _ in range(100))
    assert "e1" in "".join(islice(FORMATS[form].write(events), 3))
    assert next(taken) <= 3
