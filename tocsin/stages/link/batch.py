"""The store as one batch sees it: what is stored, under what the batch has changed so far."""

from collections.abc import Collection, Sequence
from typing import cast

from tocsin.schemas.alert import Alert, Delivery
from tocsin.schemas.base import Document
from tocsin.schemas.ledger import Change, Dossier, Signature
from tocsin.schemas.report import Report
from tocsin.schemas.rules import Receivers
from tocsin.stages.alerts.freshness import is_fresh
from tocsin.stages.link.live import LiveEvents
from tocsin.stages.link.outline import Outline, within_reach
from tocsin.stages.link.profile import Profile
from tocsin.stages.protocols import D, Ledger


class Batch:
    def __init__(
        self, ledger: Ledger, live: LiveEvents, cursor: int, report_ids: Sequence[str]
    ) -> None:
        self.live = live
        self.cursor = cursor
        self._ledger = ledger
        self._after = cursor
        self._homes = ledger.homes(report_ids)
        self._dossiers: dict[str, Dossier] = {}
        self._profiles: dict[str, Profile] = {}
        self._changed: dict[str, Dossier] = {}
        self._signatures: dict[str, Signature | None] = {}
        self._documents: dict[str, Document] = {}
        self._claims: dict[str, bool] = {}
        self._alerts: list[Alert] = []
        self._deliveries: list[Delivery] = []

    def home(self, report_id: str) -> Dossier | None:
        """The event that already holds this report."""
        return self.load([self._homes[report_id]])[0] if report_id in self._homes else None

    def candidates(self, own: Profile) -> list[Dossier]:
        """The live events that a report could join, the most promising first."""
        nearest = self.live.candidates(own.embedding, own.country, own.verdict.day)
        outlines = self.live.memo.outlines
        for dossier in self.load([event_id for event_id in nearest if event_id not in outlines]):
            outlines[dossier.event.id] = Outline(self.profile(dossier))
        return self.load(within_reach(Outline(own), {each: outlines[each] for each in nearest}))

    def load(self, event_ids: Sequence[str]) -> list[Dossier]:
        for event_id in event_ids:
            if held := self.live.memo.latest.get(event_id):
                self._dossiers[event_id], self._profiles[event_id] = held
        if missing := [event_id for event_id in event_ids if event_id not in self._dossiers]:
            self._dossiers |= self._ledger.dossiers(missing)
        return [self._dossiers[event_id] for event_id in event_ids]

    def profile(self, dossier: Dossier) -> Profile:
        if dossier.event.id not in self._profiles:
            self._profiles[dossier.event.id] = Profile(dossier.reports)
        return self._profiles[dossier.event.id]

    def save(
        self,
        event_id: str,
        reports: list[Report],
        *,
        born: int,
        absorbed: list[str],
        touch: bool = True,
        profile: Profile | None = None,
    ) -> Dossier:
        """Settle an event anew. Without `touch`, it comes no further from expiring."""
        profile = self._profiles[event_id] = profile or Profile(reports)
        event = profile.verdict.event(event_id, self._version)
        dossier = Dossier(event=event, reports=reports, born=born, absorbed=absorbed)
        self._dossiers[event_id] = self._changed[event_id] = dossier
        self._homes |= {report.id: event_id for report in reports}
        if touch:
            self._keep_live(dossier, profile, self.cursor)
        elif signature := self.live.get(event_id):
            self._keep_live(dossier, profile, signature.touched)
        return dossier

    def retire(self, dossier: Dossier, *, merged_into: str) -> None:
        event_id = dossier.event.id
        ending = {"version": self._version, "merged_into": merged_into}
        event = dossier.event.model_copy(update=ending)
        record = Dossier(event=event, reports=[], born=dossier.born)
        self._dossiers[event_id] = self._changed[event_id] = record
        self._drop_live(event_id)

    def document(self, form: type[D]) -> D:
        if form.key not in self._documents:
            self._documents[form.key] = self._ledger.document(form)
        return cast(D, self._documents[form.key])

    def claimed(self, alert_ids: Collection[str]) -> set[str]:
        """Those of these alerts that have been raised, in this batch or before it."""
        if unknown := {alert_id for alert_id in alert_ids if alert_id not in self._claims}:
            stored = self._ledger.claimed(unknown)
            self._claims |= {alert_id: alert_id in stored for alert_id in unknown}
        return {alert_id for alert_id in alert_ids if self._claims[alert_id]}

    def record(self, alert: Alert) -> None:
        """Keep an alert that is not yet claimed, and tell nobody."""
        self._claims[alert.id] = True
        self._alerts.append(alert)

    def announce(self, alert: Alert, report: Report, receivers: Collection[str] = ()) -> None:
        """Raise an alert once. If `report` is news, send it to `receivers`, or else to all."""
        if self.claimed([alert.id]):
            return
        self.record(alert)
        if is_fresh(alert, report):
            self._deliveries += [
                Delivery(alert=alert, receiver=name)
                for name in self.document(Receivers).by_name
                if name in receivers or not receivers
            ]

    def change(self) -> Change:
        return Change(
            after=self._after,
            cursor=self.cursor,
            dossiers=list(self._changed.values()),
            live=self._signatures,
            alerts=self._alerts,
            deliveries=self._deliveries,
        )

    @property
    def _version(self) -> int:
        return self.cursor + 1

    def _keep_live(self, dossier: Dossier, profile: Profile, touched: int) -> None:
        event_id = dossier.event.id
        published = (r.published.date() for r in profile.verdict.reports if r.published)
        signature = self._signatures[event_id] = Signature(
            id=event_id,
            touched=touched,
            type=profile.verdict.type,
            sureness=profile.verdict.sureness,
            country=profile.country,
            day=profile.verdict.day,
            published=next(published, None),
            embedding=profile.embedding,
        )
        self.live.put(signature)
        self.live.memo.keep(dossier, profile)
        for expired in self.live.overflow():
            self._drop_live(expired)

    def _drop_live(self, event_id: str) -> None:
        self.live.remove(event_id)
        self._signatures[event_id] = None
