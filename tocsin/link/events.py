"""The events in the course of one batch. Each that it changes is settled once, at the end."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from tocsin.link.cluster import Cluster
from tocsin.link.corrected import corrected, doubts
from tocsin.link.live import LiveEvents
from tocsin.link.profile import Profile
from tocsin.link.record import write_event
from tocsin.schemas.event import WITHDRAWN
from tocsin.schemas.ledger import Assignment, Members, Published, Signature, content_of, scoring_of
from tocsin.schemas.registry import Registry
from tocsin.schemas.report import LEAST_NEWS, Report
from tocsin.schemas.review import Doubts
from tocsin.schemas.tables import ASSIGNMENTS, CORRECTIONS, DOUBTS, EVENTS, LIVE, MEMBERS, REPORTS
from tocsin.stages.pending import Pending
from tocsin.stages.protocols import LostRecordError
from tocsin.stages.scorers import Scorers
from tocsin.text.keywords import keyword_stems

_MOST_OUTLETS = 10
_MOST_WORDED = 2
_LIKELY_INCIDENT = 0.4
_OTHER_SORT = 0.7
_LEAST_OTHER_NEWS = 0.15


class Events:
    def __init__(self, pending: Pending, live: LiveEvents, scorers: Scorers) -> None:
        self.resigned: dict[str, None] = {}  # those whose signatures have changed, in order
        self.scorings: Counter[str] = Counter()  # how the count of each has changed
        self._pending = pending
        self._live = live
        self._scorers = scorers
        self._clusters: dict[str, Cluster] = {}
        self._versions: dict[str, int] = {}  # of those that have changed
        self._ended: dict[str, tuple[Cluster, str]] = {}  # each as it last was, and its heir
        self._erased: list[str] = []

    def load(self, event_ids: Sequence[str]) -> list[Cluster]:
        held = self._live.memo.latest
        self._clusters |= {key: held[key] for key in event_ids if key in held}
        missing = [key for key in event_ids if key not in self._clusters]
        members = self._pending.get(MEMBERS, missing)
        wanted = [report_id for each in members.values() for report_id in each.reports]
        reports = self._pending.get(REPORTS, wanted)
        if len(members) < len(set(missing)) or len(reports) < len(wanted):
            raise LostRecordError
        for key, each in members.items():
            own = [reports[report_id] for report_id in each.reports]
            self._clusters[key] = Cluster(key, own, each.born, each.absorbed, review=each.review)
        return [self._clusters[key] for key in event_ids]

    def get(self, event_id: str) -> Cluster | None:
        is_known = event_id in self._clusters or self._pending.one(MEMBERS, event_id)
        return self.load([event_id])[0] if is_known else None

    def find(self, report_id: str) -> tuple[Cluster, Report] | None:
        """A stored report, and the event that holds it."""
        assignment = self._pending.one(ASSIGNMENTS, report_id)
        if not assignment:
            return None
        [cluster] = self.load([assignment.event])
        return cluster, next(each for each in cluster.reports if each.id == report_id)

    def candidates(self, own: Profile) -> list[Cluster]:
        """The live events that a report could join, the most promising first."""
        nearest = self._live.candidates(own.embedding, own.country, own.anchor.day, own.point)
        return self.load(nearest)

    def save(self, cluster: Cluster, version: int, *, touch: bool) -> None:
        """Give an event these reports. Without `touch`, it comes no further from expiring."""
        before = self._clusters.get(cluster.id)
        # By identity, since comparing reports field by field would cost more than all the rest.
        had = set(map(id, before.reports)) if before else set()
        arrived = [report for report in cluster.reports if id(report) not in had]
        assignments = self._pending.get(ASSIGNMENTS, [report.id for report in arrived])
        for report in arrived:
            scoring = (
                assignments[report.id].scoring if report.id in assignments else scoring_of(report)
            )
            self._pending.put(ASSIGNMENTS, report.id, Assignment(event=cluster.id, scoring=scoring))
        self._clusters[cluster.id], self._versions[cluster.id] = cluster, version
        self._ended.pop(cluster.id, None)  # when a person undoes a merge
        signature = self._live.get(cluster.id)
        if touch or signature:
            touched = signature.touched if signature and not touch else version
            self._live.put(signature_of(cluster, touched))
            self._live.memo.keep(cluster)
            self.resigned[cluster.id] = None

    def end(self, cluster: Cluster, version: int, heir: str = WITHDRAWN) -> None:
        self._versions[cluster.id], self._ended[cluster.id] = version, (cluster, heir)
        self._clusters[cluster.id] = cluster.having([])
        self._expire(cluster.id)

    def erase_review(self, event_id: str) -> None:
        """Of an event with no report left, and of those that were merged into it."""
        [cluster] = self.load([event_id])
        if cluster.reports or not cluster.review:
            return
        for key, step in self._pending.get(CORRECTIONS, cluster.review.history).items():
            self._pending.put(CORRECTIONS, key, step.erased())
        self._erased += [event_id, *cluster.absorbed]

    def store_report(self, old: Report | None, new: Report | None) -> None:
        """Write a report, in place of another or not. `save` then gives it its event."""
        if old:
            assignment = self._pending.one(ASSIGNMENTS, old.id)
            self.scorings[assignment.scoring if assignment else scoring_of(old)] -= 1
            self._pending.put(REPORTS, old.id, None)
            self._pending.put(ASSIGNMENTS, old.id, None)
        if new:
            self._pending.put(REPORTS, new.id, new)
            self.scorings[scoring_of(new)] += 1

    def recheck(self, report_ids: Sequence[str], registry: int) -> None:
        """Note that these reports are up to date, which is far cheaper than writing them again."""
        for report_id, assignment in self._pending.get(ASSIGNMENTS, report_ids).items():
            if assignment.registry < registry:
                self._pending.put(ASSIGNMENTS, report_id, checked := assignment.under(registry))
                self.scorings[assignment.scoring] -= 1
                self.scorings[checked.scoring] += 1

    def expire_overflow(self) -> None:
        for event_id in self._live.overflow():
            self._expire(event_id)

    def settle(self) -> None:
        stored = self._pending.get(MEMBERS, self._versions)
        for event_id, version in self._versions.items():
            cluster, heir = self._ended.get(event_id) or (self._clusters[event_id], None)
            consensus, reports = cluster.profile.consensus, cluster.reports
            event = write_event(consensus, self._scorers, event_id, version)
            if review := cluster.review:
                event = corrected(event, consensus, review)
                if name := self._pending.document(Registry).renamed.get(event.type):
                    event = event.model_copy(update={"type": name})
                found = [] if heir else doubts(consensus, review)
                self._pending.put(DOUBTS, event_id, Doubts(doubts=found) if found else None)
            if heir:
                event, reports = event.ended(heir), []
            members = Members(
                reports=[report.id for report in reports],
                born=cluster.born,
                absorbed=cluster.absorbed,
                content=content_of(event),
                review=review,
            )
            before = stored.get(event_id)
            if members != before:
                self._pending.put(MEMBERS, event_id, members)
            if not before or before.content != members.content:
                self._pending.put(EVENTS, event_id, Published.of(event, reports))
            if signature := self._live.get(event_id):
                sureness = (
                    1 if event.status == "confirmed" and event.is_listed else consensus.sureness
                )
                settled = {
                    "type": event.type,
                    "builtin_type": event.builtin_type,
                    "status": event.status,
                    "sureness": sureness,
                }
                self._live.put(signature.model_copy(update=settled))
        for event_id, members in self._pending.get(MEMBERS, self._erased).items():
            if members.review:
                erased = members.model_copy(update={"review": members.review.erased()})
                self._pending.put(MEMBERS, event_id, erased)
        for event_id in self.resigned:
            self._pending.put(LIVE, event_id, self._live.get(event_id))

    def _expire(self, event_id: str) -> None:
        if self._live.get(event_id):
            self._live.remove(event_id)
            self.resigned[event_id] = None


def signature_of(cluster: Cluster, touched: int) -> Signature:
    profile, consensus = cluster.corrected_profile, cluster.corrected_profile.anchor
    own = list(filter(_is_about_an_incident, consensus.news))
    return Signature(
        id=cluster.id,
        touched=touched,
        type=consensus.type,
        sureness=consensus.sureness,
        country=profile.country,
        day=consensus.day,
        point=profile.point,
        published=consensus.first_published,
        outlets=_outlets(cluster.reports[:_MOST_OUTLETS]),
        embedding=profile.embedding,
        is_incident=bool(own),
        is_news=any(map(_is_news, consensus.news)),
        everyday=round(sum(report.everyday for report in own) / max(len(own), 1), 3),
        keywords=sorted(
            {key for r in own[:_MOST_WORDED] for key in keyword_stems(r.keywords, r.summary)}
        ),
    )


def _is_news(report: Report) -> bool:
    """The reader was taught conflict and accidents, and doubts a cull or a cyberattack."""
    is_other = report.typing.other >= _OTHER_SORT
    return report.news >= (_LEAST_OTHER_NEWS if is_other else LEAST_NEWS)


def _is_about_an_incident(report: Report) -> bool:
    return not report.in_passing and report.notable + report.everyday >= _LIKELY_INCIDENT


def _outlets(reports: Sequence[Report]) -> dict[str, date]:
    """Articles that name no outlet count as one."""
    return {
        "" if each.outlet == each.article.key else each.outlet: (each.published or each.seen).date()
        for each in reversed(reports)
    }
