"""Settles an event's type and facts from its reports."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import date
from functools import cached_property
from typing import Literal

from tocsin.schemas.event import UNCLASSIFIED, Event, Fact, Location, TollChange
from tocsin.schemas.report import LEAST_FIT, Report
from tocsin.stages.link.confidence import confidence, evidence, is_worth_listing
from tocsin.stages.link.copies import by_source
from tocsin.stages.wording import is_copy

_MOST_SENTENCES = 30
_MOST_CAUSES = 20


class Verdict:
    """What a set of reports comes to. Each independent source has one vote."""

    def __init__(self, reports: Sequence[Report]) -> None:
        self.reports = sorted(reports, key=lambda report: report.order)
        self.sources = by_source(self.reports)
        self._votes = {report.id: 1 / len(group) for group in self.sources for report in group}
        self.scores: dict[str, float] = defaultdict(float)
        weights = [self._votes[report.id] * (report.typing.fit + 1e-3) for report in self.reports]
        total = sum(weights)
        for report, weight in zip(self.reports, weights, strict=True):
            for name, score in report.typing.scores.items():
                self.scores[name] += score * weight / total
        # A plain report outweighs a follow-up that only alludes to the incident.
        self.fit = sum(r.typing.fit * w for r, w in zip(self.reports, weights, strict=True))
        self.fit /= total
        self.best = max(self.scores, key=self.scores.__getitem__, default=UNCLASSIFIED)
        self._dated = next(iter(self._majority(self.reports, lambda report: report.day)), None)
        self._placed = self._best_placed()
        self.scene = self._placed.scene if self._placed else None

    @property
    def evidence(self) -> dict[str, float]:
        return evidence(
            self.reports,
            fit=self.fit,
            share=self.scores.get(self.best, 0),
            sources=len(self.sources),
            scene=self.scene,
        )

    @cached_property
    def confidence(self) -> float:
        """The weights know only of events that fit a type, so another's is no more than its fit."""
        chance = confidence(self.evidence)
        return round(chance if self.fit >= LEAST_FIT else min(chance, self.fit), 2)

    @property
    def type(self) -> str:
        if self.fit >= LEAST_FIT and is_worth_listing(self.reports, self.best, self.confidence):
            return self.best
        return UNCLASSIFIED

    @property
    def sureness(self) -> float:
        """The chance that the best type is the right one."""
        return self.fit * max(self.scores.values(), default=0)

    @property
    def stated_day(self) -> date | None:
        return self._dated.day if self._dated else None

    @property
    def day(self) -> date | None:
        """The stated day, or else that of the first publication."""
        published = (report.published.date() for report in self.reports if report.published)
        return self.stated_day or next(published, None)

    def event(self, event_id: str, version: int) -> Event:
        kind = self.type
        lead = max(self.reports, key=lambda r: round(r.typing.scores.get(kind, 0), 1))
        killed, injured = self._toll("killed"), self._toll("injured")
        witnesses: dict[Fact, Report | None] = {
            "type": lead,
            "date": self._dated,
            "place": self._placed,
            "killed": killed[-1][1] if killed else None,
            "injured": injured[-1][1] if injured else None,
        }
        scene = self.scene
        sentences = {quote.text: quote for r in self.reports[::-1] for quote in r.sentences[::-1]}
        causes = {(c.cause.text, c.effect.text): c for r in self.reports for c in r.causes}
        return Event(
            id=event_id,
            version=version,
            type=kind,
            title=" ".join(lead.sentences[lead.evidence.get("type", 0)].text.split()),
            date=self.day or min(report.seen for report in self.reports).date(),
            date_inferred=self.stated_day is None,
            country=scene.country if scene else None,
            place=scene.town if scene else None,
            location=(
                Location(lat=scene.lat, lon=scene.lon)
                if scene and scene.lat is not None and scene.lon is not None
                else None
            ),
            killed=killed[-1][0].value if killed else None,
            injured=injured[-1][0].value if injured else None,
            toll_history=[change for change, _ in killed + injured],
            causes=list(causes.values())[:_MOST_CAUSES],
            independent_sources=len(self.sources),
            confidence=self.confidence,
            articles=list({r.article.key: r.article for r in self.reports}.values()),
            sentences=list(sentences.values())[::-1][:_MOST_SENTENCES],
            evidence={
                fact: report.sentences[report.evidence[fact]]
                for fact, report in witnesses.items()
                if report and fact in report.evidence
            },
        )

    def _majority(
        self, reports: Sequence[Report], answer: Callable[[Report], Hashable]
    ) -> list[Report]:
        """The reports that give the commonest answer; in a tie, the one given first."""
        camps: dict[Hashable, list[Report]] = defaultdict(list)
        for report in reports:
            if answer(report):
                camps[answer(report)].append(report)
        return max(
            camps.values(),
            key=lambda camp: round(sum(self._votes[report.id] for report in camp), 6),
            default=[],
        )

    def _best_placed(self) -> Report | None:
        # A report that says which namesake it means overrules those that do not.
        told_apart = {r.scene.town for r in self.reports if r.scene and not r.scene.by_size}
        voters = [
            report
            for report in self.reports
            if report.scene and not (report.scene.by_size and report.scene.town in told_apart)
        ]
        in_country = self._majority(voters, lambda r: r.scene and r.scene.country)
        in_town = self._majority(in_country, lambda r: r.scene and r.scene.town)
        in_region = self._majority(in_country, lambda r: r.scene and r.scene.region)
        return next(iter(in_town or in_region or in_country), None)

    def _toll(self, field: Literal["killed", "injured"]) -> list[tuple[TollChange, Report]]:
        """Each new figure in order.

        One that was given before is late news, unless a source goes back on its own later figure.
        """
        history: list[tuple[TollChange, Report]] = []
        given: set[int] = set()
        for report in self.reports:
            value = getattr(report, field)
            if value is None:
                continue
            if value not in given or self._takes_back(report, value, history[-1]):
                article = report.sentences[0].article
                change = TollChange(
                    field=field, value=value, published=report.published, article=article
                )
                history.append((change, report))
                given.add(value)
        return history

    def _takes_back(self, report: Report, value: int, last: tuple[TollChange, Report]) -> bool:
        change, source = last
        if value == change.value or report.outlet != source.outlet:
            return False
        earlier = self.reports[: self.reports.index(source)]
        return not any(is_copy(each.sketch, report.sketch) for each in earlier)
