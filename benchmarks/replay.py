"""Reads articles once, and replays their reports into new stores."""

import datetime as dt
import gzip
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from tocsin import Monitor
from tocsin.read.analyser import Analyser
from tocsin.read.caching import NoCache
from tocsin.schemas.article import Arrival, Article
from tocsin.schemas.base import digest
from tocsin.schemas.log import Reported
from tocsin.schemas.registry import Registry
from tocsin.schemas.report import Report
from tocsin.settings import Settings
from tocsin.streams.analysis import open_analyser

Row = dict[str, Any]

LABELS = Path(__file__).with_name("labels")
_BATCH = 64


def read(path: Path) -> list[Row]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@cache
def analyser() -> Analyser:
    return open_analyser(Settings.load(), NoCache())


def analyse(rows: Sequence[Row], folder: Path | None) -> list[Report]:
    """The reports of these dated articles, each taken to arrive as it is published."""
    articles = [Article.model_validate(row) for row in rows]
    kept = folder and folder / f"{digest(*(article.revision for article in articles))}.jsonl"
    if kept and kept.exists():
        return [Report.model_validate(row) for row in read(kept)]
    arrivals = [Arrival(article=each, seen=each.published) for each in articles if each.published]
    arrivals.sort(key=lambda arrival: arrival.seen)
    reports = [
        report
        for start in range(0, len(arrivals), _BATCH)
        for report in analyser().analyse(arrivals[start : start + _BATCH], Registry())
    ]
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text("".join(each.model_dump_json() + "\n" for each in reports), "utf-8")
    return reports


def desk_reports(desk: Path, folder: Path | None) -> list[Report]:
    [path] = desk.glob("articles.jsonl*")
    return analyse(read(path), folder)


def moved(report: Report, by: dt.timedelta) -> Report:
    """As if it had all happened that much later."""
    published = report.article.published
    article = report.article.model_copy(update={"published": published and published + by})
    days = {name: day + by for name in ("day", "spoken") if (day := getattr(report, name))}
    return report.model_copy(update={"article": article, "seen": report.seen + by, **days})


@contextmanager
def new_store() -> Iterator[Monitor]:
    with tempfile.TemporaryDirectory() as folder, Monitor(Path(folder, "replay.db")) as monitor:
        yield monitor


def feed(monitor: Monitor, reports: Sequence[Report], batch: int) -> None:
    """Alerts are judged after each batch."""
    for start in range(0, len(reports), batch):
        monitor.application.submit([Reported(report=r) for r in reports[start : start + batch]])
