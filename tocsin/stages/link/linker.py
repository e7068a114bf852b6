"""Joins each report to a live event, or starts one."""

from collections.abc import Sequence

from threadpoolctl import ThreadpoolController

from tocsin.schemas.base import digest
from tocsin.schemas.ledger import Change, Dossier, Entry
from tocsin.schemas.report import Report
from tocsin.stages.alerts import emerging
from tocsin.stages.alerts.rules import apply_rules
from tocsin.stages.link.batch import Batch
from tocsin.stages.link.live import MAX_LIVE_EVENTS, LiveEvents
from tocsin.stages.link.matching import affinity
from tocsin.stages.link.profile import Profile
from tocsin.stages.protocols import Ledger

# A wrong merge cannot be undone, so it needs more evidence than a join.
_MERGE_AFFINITY = 1.0
_THREADS = ThreadpoolController()


class Linker:
    """The events depend on the order of the log alone, not on how it is cut into batches."""

    def __init__(self, ledger: Ledger, capacity: int = MAX_LIVE_EVENTS) -> None:
        self._ledger = ledger
        self._capacity = capacity
        self._live = LiveEvents([])
        self._cursor: int | None = None

    def link(self, entries: Sequence[Entry]) -> Change:
        """Work out what these reports change. Call `confirm` once the store has it."""
        cursor = self._ledger.cursor()
        if cursor != self._cursor:
            self._live = LiveEvents(self._ledger.live(), self._capacity)
        # Memory now runs ahead of the store. Unless this change is confirmed, it is read again.
        self._cursor = None
        batch = Batch(self._ledger, self._live, cursor, [entry.report.id for entry in entries])
        # BLAS's threads gain nothing on products this small, and then spin on the models' cores.
        with _THREADS.limit(limits=1, user_api="blas"):
            for offset, report in entries:
                if offset > batch.cursor:
                    batch.cursor = offset
                    _apply(batch, report)
        return batch.change()

    def confirm(self, change: Change) -> None:
        self._cursor = change.cursor


def _apply(batch: Batch, report: Report) -> None:
    if home := batch.home(report.id):
        _rescore(batch, home, report)
    else:
        dossier = _admit(batch, report)
        apply_rules(batch, dossier, report)
        emerging.watch(batch, dossier, report)


def _admit(batch: Batch, report: Report) -> Dossier:
    own = Profile([report])
    scored = [(affinity(own, batch.profile(each)), each) for each in batch.candidates(own)]
    matches = [dossier for score, dossier in sorted(scored, key=lambda s: -s[0]) if score > 0]
    if not matches:
        event_id = digest("event", report.id)
        return batch.save(event_id, [report], born=batch.cursor, absorbed=[], profile=own)
    members = matches[:1]
    reports = [*matches[0].reports, report]
    joint = Profile(reports)
    for rival in matches[1:]:
        if affinity(joint, batch.profile(rival)) > _MERGE_AFFINITY:
            members.append(rival)
            reports = [*rival.reports, *reports]
            joint = Profile(reports)
    oldest, *others = sorted(members, key=lambda dossier: dossier.born)
    for dossier in others:
        batch.retire(dossier, merged_into=oldest.event.id)
    absorbed = [*(d.event.id for d in others), *(old for d in members for old in d.absorbed)]
    return batch.save(oldest.event.id, reports, born=oldest.born, absorbed=absorbed, profile=joint)


def _rescore(batch: Batch, home: Dossier, report: Report) -> None:
    """Take a stored report's new types, embedding or causes. A plain repeat changes nothing."""
    scored: dict[str, object] = {"typing": report.typing, "embedding": report.embedding}
    scored |= {"causes": report.causes} if report.causes else {}
    scored |= {"filtered": True} if report.filtered else {}
    reports = [
        old.model_copy(update=scored) if old.id == report.id and report.supersedes(old) else old
        for old in home.reports
    ]
    if reports != home.reports:
        dossier = batch.save(
            home.event.id, reports, born=home.born, absorbed=home.absorbed, touch=False
        )
        apply_rules(batch, dossier, report, rescored=True)
