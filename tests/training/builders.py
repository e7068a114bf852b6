"""Invented records, with only the fields that a test cares about."""

import json
from datetime import date

from tocsin.schemas.event import Annotation, Citation, Event


def event(articles, **fields):
    blank = dict.fromkeys(["url", "source", "title", "published", "lang"])
    cited = [Citation(id=name, key=name, **blank) for name in articles]
    unknown = dict.fromkeys(["country", "place", "location", "killed", "injured"])
    usual = {"id": "+".join(articles), "type": "attack", "title": "", "date": date(2026, 3, 2)}
    return Event.model_construct(articles=cited, **unknown | usual | fields)


def annotation(**fields):
    unknown = dict.fromkeys(["id", "country", "place", "killed", "injured"])
    usual = {"protest": 0, "event": False, "type": "attack", "causes": []}
    return Annotation(**unknown | usual | fields)


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def values(evaluation):
    return {name: score.value for name, score in evaluation.scores.items()}
