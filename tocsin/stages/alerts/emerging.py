"""Notices when incidents that fit no type begin to recur. docs/types.md has the method."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocsin.schemas.alert import Alert
from tocsin.schemas.base import digest
from tocsin.schemas.emerging import Decisions
from tocsin.schemas.ledger import Dossier
from tocsin.schemas.names import type_label
from tocsin.schemas.report import Report
from tocsin.schemas.vector import Floats, unpack
from tocsin.stages.alerts.emerging_groups import Group, grow
from tocsin.stages.alerts.emerging_names import suggest
from tocsin.stages.link.batch import Batch
from tocsin.stages.link.kinds import KindIndex, similarity, whole

_WINDOW_DAYS = 5
_UNDATED_WINDOW = 500  # entries of the log
_LEAST_INCIDENTS = 3
_BUSY = 150  # events, among which three alike are often chance, so that it takes a fourth
_LEAST_RISE = 4
_MOST_CHANCE = 1e-3
# An empty store has no past, so every kind starts with one: half an event in this many.
_PRIOR_EVENTS = 500
_PRIOR_ALIKE = 0.5
_SAME_KIND = 0.40
_ANNOUNCED = 0.35  # lower, since one event stands for its whole kind
_SAMPLE = 4000
_COMMON = 20
_MOST_COMPARED = 50
_NAMING_REPORTS = 3


class _Rate(NamedTuple):
    """Counted among events rather than days, so that adding a feed is no rise."""

    alike: int
    total: int


def watch(batch: Batch, dossier: Dossier, report: Report) -> None:
    """Announce the kind of the event that `report` has just joined, if that kind is emerging."""
    index = batch.live.kinds[batch.profile(dossier).embedding.encoder]
    if not index.misfits[index.rows[dossier.event.id]]:
        return
    recent = _recent(index, batch, dossier, report)
    if _is_routine(index, index.rows[dossier.event.id], recent):
        return
    least = _LEAST_INCIDENTS + (len(recent) > _BUSY)
    grown = grow(batch, index, dossier, recent)
    groups = [g for g in grown if len(g.members) >= least and g.is_tight]
    if not groups:
        return
    to_members = similarity(index.vectors, groups[-1].vectors)
    for group in reversed(groups):
        likeness = to_members[:, : len(group.members)].mean(1, dtype=np.float64)
        now = _Rate(len(group.members), int(recent.sum()))
        alike = (likeness >= group.radius) & index.misfits & ~recent
        before = _Rate(int(alike.sum()), len(recent) - now.total)
        if _is_rising(now, before):
            if not _is_announced(batch, index, likeness) and not _is_decided(batch, index, group):
                batch.announce(_alert(group, now, before, report), report)
            return


def _recent(index: KindIndex, batch: Batch, dossier: Dossier, report: Report) -> NDArray[np.bool_]:
    """Which events are of about the same time. The window has two sides, for late reports."""
    day = batch.profile(dossier).verdict.day or report.seen.date()
    return np.where(
        index.days > 0,
        np.abs(index.days - day.toordinal()) <= _WINDOW_DAYS,
        batch.cursor - index.touched <= _UNDATED_WINDOW,
    )


def _is_routine(index: KindIndex, row: int, recent: NDArray[np.bool_]) -> bool:
    """Whether a sample shows the kind to be common and steady, which spares a full search."""
    step = len(recent) // _SAMPLE + 1
    sample = np.flatnonzero(index.touched % step == 0) if step > 1 else slice(None)
    alike = similarity(index.vectors[sample], index.vectors[row]) >= _SAME_KIND
    now, before = alike[recent[sample]], alike[~recent[sample]]
    return bool(before.sum() >= _COMMON and now.sum() <= 2 * before.mean() * len(now))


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


def _alert_id(event_id: str) -> str:
    return digest("emerging_type", event_id)


def _is_announced(batch: Batch, index: KindIndex, likeness: NDArray[np.float64]) -> bool:
    """An alert is named after its most typical event, which so marks its kind as announced."""
    rows = np.flatnonzero(likeness >= _ANNOUNCED)
    ranked = sorted((-likeness[row], index.ids[row]) for row in rows)
    event_ids = [event_id for _, event_id in ranked]
    if batch.claimed([_alert_id(event_id) for event_id in event_ids]):
        return True
    nearest = batch.load(event_ids[:_MOST_COMPARED])
    return bool(batch.claimed([_alert_id(old) for each in nearest for old in each.absorbed]))


def _is_decided(batch: Batch, index: KindIndex, group: Group) -> bool:
    """Whether the analyst has accepted or dismissed this kind, however long ago."""
    for decision in batch.document(Decisions).by_alert.values():
        vectors = _kinds(batch, decision.events, index.encoder)
        if vectors and similarity(np.stack(vectors), group.vectors).mean() >= _SAME_KIND:
            return True
    return False


def _kinds(batch: Batch, event_ids: Sequence[str], encoder: str) -> list[Floats]:
    embeddings = [batch.profile(each).embedding for each in batch.load(event_ids) if each.reports]
    return [whole(unpack(each.kind)) for each in embeddings if each.encoder == encoder]


def _alert(group: Group, now: _Rate, before: _Rate, report: Report) -> Alert:
    members = group.by_typicality()
    events = [member.event for member in members]
    name, phrases = suggest(
        [[each.summary for each in member.reports[:_NAMING_REPORTS]] for member in members]
    )
    first, last = min(event.date for event in events), max(event.date for event in events)
    when = f"from {first} to {last}" if first < last else f"on {last}"
    countries = {event.country for event in events}
    past = (
        f"against {before.alike} among {before.total} at other times"
        if before.total
        else "with no earlier events to compare"
    )
    return Alert(
        id=_alert_id(events[0].id),
        kind="emerging_type",
        rule=None,
        title=f"Emerging type: {type_label(name).lower()}, {when}",
        reason=(
            f"{now.alike} separate incidents are alike and fit no type well, "
            f"among {now.total} events of those days, {past}."
        ),
        type=None,
        country=countries.pop() if len(countries) == 1 else None,
        place=None,
        date=last,
        raised=report.seen,
        events=[event.id for event in events],
        articles=[event.articles[0] for event in events],
        suggested_name=name,
        suggested_phrases=phrases,
    )
