"""Tocsin's own answer keys, with the reports that the pipeline makes of their articles."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from tocsin.schemas.article import Article
from tocsin.schemas.report import Report, Scene
from tocsin.settings import Settings
from tocsin.stages.geography import nearness
from tocsin.training.evaluation import pipeline
from tocsin.training.rows import read_rows

DATA = Path(__file__).parent.parent / "tocsin/training/data"
INVENTED = sorted([*DATA.glob("week*"), *DATA.glob("fortnight*")])
POOL_KEY = DATA / "pool_events.jsonl"
SENTENCE_DECAY = 0.8


class Incident(BaseModel):
    """Names the sentences that tell of it, by article, field and offset, or else its articles."""

    id: str
    type: str
    also: list[str] = []  # other types that a careful coder would accept
    country: str | None
    place: str | None = None
    lat: float | None = None
    lon: float | None = None
    articles: list[str] = []
    mentions: list[tuple[str, str, int]] = []


class Keyed(NamedTuple):
    report: Report
    incident: Incident | None


def keyed(articles: Path, key: Path) -> list[Keyed]:
    """Each report, in order of publication, with the incident that it tells of."""
    incidents = read_rows([key], Incident)
    rows = sorted(read_rows([articles], Article), key=lambda row: str(row.published or ""))
    find = _by_sentence if incidents[0].mentions else _by_article
    reports = pipeline.reports(Settings.load(), rows, keep_all=False)
    return [Keyed(report, find(report, incidents)) for each in reports for report in each]


def invented() -> dict[str, list[Keyed]]:
    return {f.name: keyed(f / "articles.jsonl", f / "events.jsonl") for f in INVENTED}


def _by_sentence(report: Report, incidents: Sequence[Incident]) -> Incident | None:
    votes: dict[int, float] = defaultdict(float)
    for number, incident in enumerate(incidents):
        for article, field, start in incident.mentions:
            for order, quote in enumerate(report.sentences if article == report.article.id else []):
                if field == quote.field and quote.start <= start < quote.end:
                    votes[number] += SENTENCE_DECAY**order
    return incidents[max(votes, key=votes.__getitem__)] if votes else None


def _by_article(report: Report, incidents: Sequence[Incident]) -> Incident | None:
    """Of the incidents that its article tells of, the one with its place and type."""

    def likeness(each: Incident) -> float:
        scene = Scene(country=each.country or "", town=each.place, lat=each.lat, lon=each.lon)
        same_town = nearness(scene, report.scene) == "same_town"
        return same_town + report.typing.scores.get(each.type, 0)

    told = [each for each in incidents if report.article.id in each.articles]
    return max(told, key=likeness, default=None)
