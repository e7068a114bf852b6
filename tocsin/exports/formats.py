"""The file formats. Each writer holds one event at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tocsin.exports.acled import write_csv
from tocsin.exports.geojson import write_geojson
from tocsin.schemas.event import Event


class Format(NamedTuple):
    media_type: str
    write: Callable[[Iterable[Event]], Iterator[str]]


def _write_jsonl(events: Iterable[Event]) -> Iterator[str]:
    return (event.model_dump_json() + "\n" for event in events)


FORMATS = {
    "jsonl": Format("application/x-ndjson", _write_jsonl),
    "csv": Format("text/csv", write_csv),
    "geojson": Format("application/geo+json", write_geojson),
}
