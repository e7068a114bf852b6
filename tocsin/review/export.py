"""Writes reviewed events as a desk, and as labelled passages to train on."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tocsin.errors import InputError
from tocsin.places.resolver import Resolver
from tocsin.review.labelling import Reviewed, labelled_passage
from tocsin.schemas.article import Article
from tocsin.schemas.event import Event
from tocsin.schemas.report import LEAST_NEWS
from tocsin.schemas.review import NO_INCIDENT, OLD_NEWS
from tocsin.schemas.tables import LATEST, MEMBERS, RECEIPTS, TEXTS
from tocsin.stores.store import Store
from tocsin.streams.batches import in_parts

FILES = ("articles.jsonl", "incidents.jsonl", "passages.jsonl")
_MARKER = ".tocsin-review"
_AT_ONCE = 200

Row = dict[str, Any]


class Exported(NamedTuple):
    incidents: int
    articles: int
    passages: int


def write_files(files: Mapping[str, str], folder: Path) -> Exported:
    if any((folder / name).exists() for name in FILES) and not (folder / _MARKER).exists():
        raise InputError(f"{folder} has a desk that this command did not write: choose another")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).touch()
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from None
    articles, incidents, passages = (files[name].count("\n") for name in FILES)
    return Exported(incidents, articles, passages)


def reviewed_files(store: Store, places: Resolver) -> dict[str, str]:
    """An article goes by its key, since two sources may share an id."""
    events = list(_reviewed(store))
    by_report = {report.id: (report, each) for each in events for report in each.reports}
    keys = {report.article.key: None for each in events for report in each.reports}
    articles: dict[str, Article] = {}
    passages = []
    for some in in_parts(iter(keys), _AT_ONCE):
        revisions = [each.revision for each in store.get(LATEST, some).values()]
        receipts = store.get(RECEIPTS, revisions)
        for revision, article in store.get(TEXTS, receipts).items():
            articles[article.key], own = article, receipts[revision].reports
            told = [by_report[key] for key in own if key in by_report]
            if row := labelled_passage(
                article, told, is_whole=len(told) == len(own), places=places
            ):
                passages.append(row)
    if not articles:
        raise InputError("no reviewed event has a stored article: confirm or reject some first")
    in_order = sorted(
        articles.values(), key=lambda a: a.published.timestamp() if a.published else 0
    )
    texts = [a.model_dump(mode="json", exclude={"archived"}) | {"id": a.key} for a in in_order]
    incidents = [row for each in events if (row := _incident(each, articles))]
    return {
        name: "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        for name, rows in zip(FILES, (texts, incidents, passages), strict=True)
    }


def _reviewed(store: Store) -> Iterator[Reviewed]:
    reviews = {k: m.review for k, m in store.scan(MEMBERS) if m.reports and m.review}
    decided = sorted(key for key, review in reviews.items() if review.decision)
    for some in in_parts(iter(decided), _AT_ONCE):
        for key, (event, reports) in store.event_reports(some).items():
            yield Reviewed(event, reports, reviews[key])


def _incident(reviewed: Reviewed, articles: dict[str, Article]) -> Row | None:
    """One that was rejected as untrue or out of scope is no fault of the reading."""
    event, reports, review = reviewed
    is_news = {r.article.key: r.news >= LEAST_NEWS for r in sorted(reports, key=lambda r: r.news)}
    cited = [key for key in is_news if key in articles]
    if not cited or review.reason in (NO_INCIDENT, OLD_NEWS):
        return None
    news = [key for key in cited if is_news[key]] or cited
    return {
        "id": event.id,
        "need": "must" if review.decision == "confirmed" else "may",
        "summary": event.title,
        "types": [event.type],
        "dates": [event.date.isoformat()],
        **_place(event),
        "killed": "vague" if event.killed_words else [event.killed] if event.killed else [],
        "injured": [event.injured] if event.injured else [],
        "actors": [each.name for each in event.actors],
        "targets": [each.name for each in event.targets],
        "cause": event.causes[0].cause.text if event.causes else None,
        "articles": news,
        "mentions": [key for key in cited if key not in news],
    }


def _place(event: Event) -> Row:
    level = "province" if event.precision == "region" else event.precision or "country"
    point = event.location.model_dump() if event.location else {}
    return {"country": event.country, "place": event.area, "level": level, **point}
