"""Labels an article for the reader, from what people decided of its events.

A person corrects facts, and the reader learns from words. So the reader's own marks are kept where
they agree with the reviewed facts, and the words of a corrected fact are sought in the sentences.
A role whose words cannot be told is left unlabelled, and teaches nothing.
"""

import datetime as dt
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from tocsin.places.resolver import Hints, Mention, Resolver
from tocsin.read.resolve.days import read_day
from tocsin.read.resolve.numbers import read_count
from tocsin.read.scenes import scene_of
from tocsin.schemas.article import Article
from tocsin.schemas.event import Event
from tocsin.schemas.readings import Role
from tocsin.schemas.registry import builtin_types
from tocsin.schemas.report import LEAST_NEWS, Mark, Report
from tocsin.schemas.review import NO_INCIDENT, OLD_NEWS, Review, arrival_of
from tocsin.stages.geography import APART, nearness
from tocsin.text.passages import window
from tocsin.text.sentences import split

_FACTS: dict[Role, str] = {
    "place": "place", "day": "date", "killed": "killed", "injured": "injured", "crowd": "crowd",
    "attackers_killed": "attackers_killed", "actor": "actors", "target": "targets",
    "cause": "causes", "effect": "consequences",
}  # fmt: skip
_COUNTS = ("killed", "injured", "attackers_killed", "crowd")
_WORD = re.compile(r"\d[\d,]*\d|\w+")
_BUILTIN = frozenset(kind.name for kind in builtin_types())


class Reviewed(NamedTuple):
    event: Event
    reports: list[Report]
    review: Review


def labelled_passage(
    article: Article, told: Sequence[tuple[Report, Reviewed]], *, is_whole: bool, places: Resolver
) -> dict[str, Any] | None:
    """Unless every report of the article was reviewed, only the reviewed sentences are given."""
    usable = [
        (report, reviewed) for report, reviewed in told if _teaches(report, reviewed, article)
    ]
    if not usable:
        return None
    sentences = split(article)
    quoted = {(quote.field, quote.start) for report, _ in usable for quote in report.sentences}
    spots = [(each.field, each.origins[0]) for each in sentences]
    opening = window([each.text for each in sentences]) if is_whole and usable == told else []
    chosen = sorted({*opening, *(n for n, spot in enumerate(spots) if spot in quoted)})
    number_of = {spots[index]: number for number, index in enumerate(chosen)}
    if not quoted <= number_of.keys():
        return None
    incidents: dict[str, dict[str, Any]] = {}
    unlabelled: set[Role] = set()
    for report, reviewed in usable:
        if reviewed.review.reason != NO_INCIDENT:
            numbers = [number_of[quote.field, quote.start] for quote in report.sentences]
            marks = {role: _marks(role, report, reviewed, places) for role in get_args(Role)}
            unlabelled |= {role for role, found in marks.items() if found is None}
            incident = _incident(report, reviewed, numbers, marks)
            known = incidents.setdefault(reviewed.event.id, incident)
            for part in ("sentences", "spans", "corrected") if known is not incident else ():
                known[part] += [each for each in incident[part] if each not in known[part]]
    return {
        "id": article.key,
        "reviewed": True,
        "lang": article.lang,
        "headline": sentences[chosen[0]].field == "title",
        "sentences": [sentences[index].span().text for index in chosen],
        "unlabelled": sorted(unlabelled),
        "incidents": list(incidents.values()),
    }


def _incident(
    report: Report,
    reviewed: Reviewed,
    numbers: list[int],
    marks: Mapping[Role, list[Mark] | None],
) -> dict[str, Any]:
    """`numbers` are those of the report's sentences in the passage."""
    event, spans = reviewed.event, []
    corrected = ["status"] * (reviewed.review.reason == OLD_NEWS) + ["type"] * (
        "type" in event.edited
    )
    for role, found in marks.items():
        if found is not None and set(found) != {m for m in report.marks if m.role == role}:
            corrected.append(role)
        for mark in found or ():
            is_part = role in ("killed", "injured") and _is_part(mark, found or [], report)
            span = {"role": f"{role}_part" if is_part else role, "sentence": numbers[mark.sentence]}
            spans.append(span | {"start": mark.start, "end": mark.end})
    kind = {"status": _status(report, reviewed), "type": event.type}
    return kind | {"sentences": numbers, "spans": spans, "corrected": corrected}


def _teaches(report: Report, reviewed: Reviewed, article: Article) -> bool:
    """Not a report that came after the review, nor one that outlived the text that it quotes."""
    review = reviewed.review
    is_there = all(getattr(article, q.field)[q.start : q.end] == q.text for q in report.sentences)
    if not is_there or arrival_of(report) not in review.arrivals:
        return False
    is_typed = reviewed.event.type in _BUILTIN
    return review.reason == NO_INCIDENT or (is_typed and review.reason in ("", OLD_NEWS))


def _status(report: Report, reviewed: Reviewed) -> str:
    if reviewed.review.reason == OLD_NEWS:
        return "background"
    is_sole_sort = all(each.news < LEAST_NEWS for each in reviewed.reports)
    return "news" if report.news >= LEAST_NEWS or is_sole_sort else "follow_up"


def _marks(role: Role, report: Report, reviewed: Reviewed, places: Resolver) -> list[Mark] | None:
    """The words that have this role, or None if that is not known."""
    if not report.marks:  # it was read before marks were kept
        return None
    event, _, review = reviewed
    own = [mark for mark in report.marks if mark.role == role]
    is_edited = _FACTS[role] in event.edited
    if role in _COUNTS:
        return _counts(role, own, report, event, is_edited=is_edited)
    if role == "day":
        agrees = report.day == event.date or not (report.day or is_edited)
        return own if agrees else _days(report, event.date) or None
    if role == "place":
        right = review.edited.place or review.held.place
        named = [m for n in (event.place, event.district) if n for m in _find(role, n, report)]
        if not is_edited and nearness(report.scene, right) not in APART:
            return own
        kept = []
        for mark in own:
            mention = Mention(report.sentences[mark.sentence].text, mark.start, mark.end, 1)
            place = places.resolve([mention], Hints("", report.summary, None, report.article.lang))
            scene = scene_of((place, None)) if place and place.mention is not None else None
            if nearness(scene, right) not in APART:
                kept.append(mark)
        return list(dict.fromkeys(kept + named)) or None
    if not is_edited:
        return own
    given = getattr(review.edited, _FACTS[role])
    phrases = [each if isinstance(each, str) else each.name for each in given]
    found = [mark for phrase in phrases for mark in _find(role, phrase, report)]
    return found if found or not phrases else None


def _counts(
    role: Role, own: list[Mark], report: Report, event: Event, *, is_edited: bool
) -> list[Mark] | None:
    right, read = getattr(event, role), getattr(report, role)
    if role == "killed" and (report.more_killed or event.killed_words):
        return None
    if (read or 0) == (right or 0):
        return own
    if not is_edited:  # an early toll was right in its time
        return None
    if not right:
        return []
    others = {(m.sentence, m.start) for m in report.marks if m.role != role and m.role in _COUNTS}
    found = [
        mark
        for mark in _words(role, report)
        if (mark.sentence, mark.start) not in others and _value(mark, report) == right
    ]
    # "One" is too common a word to be taken for a toll.
    return found if found and right > 1 else None


def _is_part(mark: Mark, marks: Sequence[Mark], report: Report) -> bool:
    """Whether it is one of several numbers of its sentence that add up to the report's toll."""
    values = {each: _value(each, report) or 0 for each in marks if each.sentence == mark.sentence}
    total = getattr(report, mark.role) or 0
    parts = [value for value in values.values() if value < total]
    return values[mark] < total and sum(parts) == total and total not in values.values()


def _value(mark: Mark, report: Report) -> int | None:
    text = report.sentences[mark.sentence].text
    count = read_count(text, (mark.start, mark.end), report.article.lang)
    return count.value if count else None


def _days(report: Report, day: dt.date) -> list[Mark]:
    today = (report.published or report.seen).date()

    def names_it(mark: Mark) -> bool:
        text = report.sentences[mark.sentence].text
        read = read_day(text, (mark.start, mark.end), today, report.article.lang)
        return bool(read and read.exact and read.date == day)

    return list(filter(names_it, _words("day", report)))


def _words(role: Role, report: Report) -> Iterator[Mark]:
    for number, quote in enumerate(report.sentences):
        yield from (Mark(role, number, *match.span()) for match in _WORD.finditer(quote.text))


def _find(role: Role, phrase: str, report: Report) -> Iterator[Mark]:
    pattern = re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)", re.IGNORECASE)
    for number, quote in enumerate(report.sentences):
        yield from (Mark(role, number, *match.span()) for match in pattern.finditer(quote.text))
