"""Alerts as files: JSON Lines, CSV and GeoJSON."""

import csv
import io
import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

from tocsin.exports.acled import inert
from tocsin.exports.labels import link
from tocsin.schemas.alert import Alert
from tocsin.stages.alerts.reading import AlertStore

_PLAIN = "id kind rule date raised type country place title reason summary suggested_name".split()
_COLUMNS = [*_PLAIN, "suggested_phrases", "events", "source_urls", "source_titles"]


def write(form: str, alerts: Iterable[Alert], store: AlertStore) -> Iterator[str]:
    if form == "csv":
        return _csv(alerts)
    if form == "geojson":
        return _geojson(alerts, store)
    return (alert.model_dump_json() + "\n" for alert in alerts)


def _csv(alerts: Iterable[Alert]) -> Iterator[str]:
    for row in itertools.chain([_COLUMNS], (_flat(alert).values() for alert in alerts)):
        line = io.StringIO()
        csv.writer(line).writerow(map(inert, row))
        yield line.getvalue()


def _geojson(alerts: Iterable[Alert], store: AlertStore) -> Iterator[str]:
    yield '{"type": "FeatureCollection", "features": ['
    for index, alert in enumerate(alerts):
        places = (dossier.event.location for dossier in store.dossiers(alert.events).values())
        points = sorted({(place.lon, place.lat) for place in places if place})
        feature = {
            "type": "Feature",
            "id": alert.id,
            # One kind of geometry for all, so that a GIS opens them as one layer.
            "geometry": {"type": "MultiPoint", "coordinates": points} if points else None,
            "properties": _flat(alert) | {"events": alert.events},
        }
        yield (",\n" if index else "\n") + json.dumps(feature, ensure_ascii=False)
    yield "\n]}\n"


def _flat(alert: Alert) -> dict[str, Any]:
    plain = alert.model_dump(mode="json", include=set(_PLAIN))
    return {
        **{field: plain[field] for field in _PLAIN},
        "suggested_phrases": "; ".join(alert.suggested_phrases),
        "events": " ".join(alert.events),
        "source_urls": " ".join(filter(None, (link(article.url) for article in alert.articles))),
        "source_titles": "\n".join(article.title for article in alert.articles if article.title),
    }
