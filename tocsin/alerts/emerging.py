"""Notices when incidents of an unusual kind begin to recur.

A kind needs several separate incidents within a week, whose kind vectors are much more like each
other than like the shipped sample of usual news. Statements and passing mentions do not count. It
must not be an everyday kind, and its share of those days' incidents must be far above its share at
other times.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocsin.alerts.batch import Batch
from tocsin.alerts.emerging_groups import Group, Separateness, grow, neighbours
from tocsin.alerts.emerging_names import suggest
from tocsin.alerts.everyday import Everyday
from tocsin.alerts.kinds import KindIndex, similarity, whole
from tocsin.alerts.novelty import is_common, novel
from tocsin.schemas.alert import Alert
from tocsin.schemas.base import digest
from tocsin.schemas.emerging import Decisions
from tocsin.schemas.ledger import News, Signature
from tocsin.schemas.names import type_words
from tocsin.schemas.vector import Floats, unit, unpack_all

_WINDOW_DAYS = 7
_UNDATED_WINDOW = 2000  # entries of the log, of which most are articles with no report
_MARGIN = 0.1  # an incident that is this much less like a group is still of its kind
_LEAST_RISE = 4
_MOST_CHANCE = 1e-3
# An empty store has no past, so an unusual kind starts with one: half an event in this many.
_PRIOR_EVENTS = 1500
_PRIOR_ALIKE = 0.5
_SAME_KIND = 0.65
_FIRST_STAGES = 3  # of a growing group, which later gets only looser
_MOST_COMPARED = 50
_NAMING_REPORTS = 3


class _Rate(NamedTuple):
    """Counted among events rather than days, so that adding a feed is no rise."""

    alike: int
    total: int


def emerging_alert(batch: Batch, news: News) -> Alert | None:
    """For the kind of the event that has had news, if that kind is emerging."""
    if not (signature := batch.live.signatures.get(news.event)):
        return None
    index = batch.live.kinds[signature.embedding.kind_source]
    row, everyday = index.rows[news.event], batch.live.everyday_of(index)
    if not index.incidents[row] or is_common(index.vectors[row], everyday):
        return None
    recent = _recent(index, batch, signature.day or news.seen.date())
    for group in _novel_groups(batch, index, signature, recent & index.incidents, everyday):
        likeness = similarity(index.vectors, np.rint(group.vectors.mean(0)))
        now = _Rate(len(group.members), int((recent & index.incidents).sum()))
        past = index.incidents & ~recent
        before = _Rate(int((past & (likeness >= group.radius)).sum()), int(past.sum()))
        if _is_rising(now, before):
            alert_id = _unannounced(batch, index, group, likeness)
            if not alert_id or _is_decided(batch, index, group):
                return None
            return _alert(alert_id, batch, group, (now, before), news)
    return None


def _novel_groups(
    batch: Batch, index: KindIndex, seed: Signature, among: NDArray[np.bool_], everyday: Everyday
) -> Iterator[Group]:
    """Of all the incidents near `seed`, and then of those that share a keyword.

    A new tactic is often nearer to its type's ordinary incidents than to its other uses.
    """
    near, separateness = neighbours(batch, index, seed, among), Separateness(batch)
    words = filter(everyday.is_uncommon, seed.keywords)
    for circle in [near, *([each for each in near if word in each.keywords] for word in words)]:
        # Telling incidents apart takes their reports, so it is done only where it could matter.
        if novel(islice(grow(index, seed, circle), _FIRST_STAGES), everyday):
            yield from novel(grow(index, seed, circle, separateness.allows), everyday)


def _recent(index: KindIndex, batch: Batch, day: date) -> NDArray[np.bool_]:
    """Which events are of about the same time. The window has two sides, for late reports."""
    return np.where(
        index.days > 0,
        np.abs(index.days - day.toordinal()) <= _WINDOW_DAYS,
        batch.version - index.touched <= _UNDATED_WINDOW,
    )


def _is_rising(now: _Rate, before: _Rate) -> bool:
    alike, total = before.alike + _PRIOR_ALIKE, before.total + _PRIOR_EVENTS
    if now.alike / now.total < _LEAST_RISE * alike / total:
        return False
    # The past rate is itself uncertain, which makes the count negative binomial, not Poisson.
    share = now.total / (now.total + total)
    fewer = sum(
        math.exp(math.lgamma(count + alike) - math.lgamma(count + 1) - math.lgamma(alike))
        * share**count
        * (1 - share) ** alike
        for count in range(now.alike)
    )
    return 1 - fewer <= _MOST_CHANCE


def _unannounced(batch: Batch, index: KindIndex, group: Group, likeness: Floats) -> str | None:
    """An alert is named after its most typical event, which so marks its kind as announced."""
    rows = np.flatnonzero(likeness >= group.tightness - _MARGIN)
    alike = [event_id for _, event_id in sorted((-likeness[row], index.ids[row]) for row in rows)]
    marks = [group.by_typicality()[0], *alike, *batch.lineage(alike[:_MOST_COMPARED])]
    return batch.unclaimed([digest("emerging_type", event_id) for event_id in marks])


def _is_decided(batch: Batch, index: KindIndex, group: Group) -> bool:
    """Whether the analyst has accepted or dismissed this kind, however long ago."""
    for decision in batch.document(Decisions).by_alert.values():
        vectors = _kinds(batch, decision.events, index.kind_model)
        likeness = similarity(np.stack(vectors), group.vectors).mean() if vectors else 0
        if likeness >= min(group.tightness - _MARGIN, _SAME_KIND):
            return True
    return False


def _kinds(batch: Batch, event_ids: Sequence[str], kind_model: str) -> list[Floats]:
    by_event = (
        [r.embedding.kind for r in each.reports if r.embedding.kind_source == kind_model]
        for each in batch.load(event_ids)
    )
    return [whole(unit(unpack_all(kinds).sum(0))) for kinds in by_event if kinds]


def _alert(alert_id: str, batch: Batch, group: Group, rates: Sequence[_Rate], news: News) -> Alert:
    members, (now, before) = batch.load(group.by_typicality()), rates
    events = [member.event for member in members]
    types = Counter(event.type for event in events) if group.misfit_share < 0.5 else Counter()
    name, phrases = suggest(
        [each.reports[:_NAMING_REPORTS] for each in members], batch.live.everyday
    )
    how = "and fit no type well"
    if types:
        how = f"in a way that is unusual for the type {type_words(types.most_common(1)[0][0])}"
    first, last = min(event.date for event in events), max(event.date for event in events)
    when = f"from {first} to {last}" if first < last else f"on {last}"
    countries = {event.country for event in events}
    past = (
        f"against {before.alike} among {before.total} at other times"
        if before.total
        else "with no earlier ones to compare"
    )
    return Alert(
        id=alert_id,
        kind="emerging_type",
        rule=None,
        title=f"Emerging type: {type_words(name)}, {when}",
        reason=(
            f"{now.alike} separate incidents are alike {how}, "
            f"among {now.total} incidents of those days, {past}."
        ),
        type=None,
        country=countries.pop() if len(countries) == 1 else None,
        place=None,
        date=last,
        raised=news.seen,
        events=[event.id for event in events],
        articles=[event.articles[0] for event in events],
        suggested_name=name,
        suggested_phrases=phrases,
    )
