"""Settles an event's type and facts from its reports."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import Literal, TypeVar

from tocsin.link.copies import by_source
from tocsin.link.tolls import Toll, add_late_deaths, settle_toll
from tocsin.schemas.event import MOST_NAMED, UNCLASSIFIED, Party
from tocsin.schemas.registry import BUILTIN_NAMES
from tocsin.schemas.report import LEAST_FIT, LEAST_NEWS, Report, Scene
from tocsin.schemas.spans import Cause
from tocsin.stages.geography import FINENESS, nearness
from tocsin.text.terms import distinct

T = TypeVar("T")

_BLOODLESS = frozenset(
    """peaceful_protest protest_with_intervention arrests agreement change_to_group_activity
    headquarters_or_base_established non_violent_transfer_of_territory""".split()
)
_SURE = 0.7
_GUESSED = 0.2  # of a vote, for a place that the report's own sentences do not name
_BY_SIZE = 0.3  # likewise, for a namesake that only its size chose
# How far one place bears out another that is no finer, and one that is finer.
_SUPPORT = {
    "same_town": (1, 1),
    "same_district": (0.6, 0.9),
    "same_region": (0.4, 0.9),
    "same_country": (0.3, 0.9),
    "other_town": (0.2, 0.2),
    "other_region": (0.1, 0.1),
}


class Consensus:
    """What a set of reports comes to. Only news votes, and each independent source has one vote."""

    def __init__(self, reports: Sequence[Report]) -> None:
        self.reports = sorted(reports, key=lambda report: (report.order, report.id))
        self.news = [report for report in self.reports if report.news >= LEAST_NEWS] or self.reports
        self.sources = by_source(self.reports)
        self._source = {r.id: number for number, group in enumerate(self.sources) for r in group}
        shares: dict[int, int] = defaultdict(int)
        for report in self.news:
            shares[self._source[report.id]] += 1
        # An outlet's second story is worth something, but less than another outlet's first.
        self._votes = {r.id: shares[self._source[r.id]] ** -0.75 for r in self.news}
        self.scores: dict[str, float] = defaultdict(float)
        weights = [self._votes[report.id] * (report.typing.fit + 1e-3) for report in self.news]
        total = sum(weights)
        for report, weight in zip(self.news, weights, strict=True):
            for name, score in report.typing.scores.items():
                self.scores[name] += score * weight / total
        self.fit = sum(r.typing.fit * w for r, w in zip(self.news, weights, strict=True)) / total
        self.best = max(self.scores, key=self.scores.__getitem__, default=UNCLASSIFIED)
        names = {name for report in self.reports for name in report.typing.added}
        self.added = {name: self._chance(name) for name in sorted(names)}
        self.placed = self._best_placed()
        self.scene = self.placed.scene if self.placed else None

    @property
    def added_type(self) -> str | None:
        best = max(self.added, key=self.added.__getitem__, default=None)
        return best if best and self.added[best] >= LEAST_FIT else None

    @property
    def builtin_type(self) -> str | None:
        return self.best if self.fit >= LEAST_FIT else None

    @property
    def type(self) -> str:
        return self.added_type or self.builtin_type or UNCLASSIFIED

    def narrowed_by(self, name: str) -> str | None:
        """The built-in type that the event keeps if it is given this one."""
        is_added = name != UNCLASSIFIED and name not in BUILTIN_NAMES
        return self.builtin_type if is_added and self.builtin_type in BUILTIN_NAMES else None

    @property
    def sureness(self) -> float:
        """The chance that the best type is the right one."""
        return 1 if self.added_type else self.fit * max(self.scores.values(), default=0)

    @cached_property
    def first_published(self) -> date | None:
        return next((report.published.date() for report in self.reports if report.published), None)

    @cached_property
    def dated(self) -> Report | None:
        """A report of the day that most give. It cannot be after the news first appeared."""
        latest = self.first_published or date.max
        possible = [report for report in self.news if report.day and report.day <= latest]
        return self.majority(possible or self.news[:1], lambda report: report.day)

    @property
    def stated_day(self) -> date | None:
        return self.dated.day if self.dated else None

    @cached_property
    def day(self) -> date | None:
        """The stated day, or else the first on which it was spoken of or published."""
        days = [self.first_published, *(report.spoken for report in self.news)]
        return self.stated_day or min(filter(None, days), default=None)

    @cached_property
    def killed(self) -> Toll:
        # The dead in a report of a vigil or an arrest are those of the incident that led to it.
        if sum(self.scores.get(name, 0) for name in _BLOODLESS) >= _SURE:
            return Toll([], [])
        return add_late_deaths(settle_toll(self.news, "killed", self._source), self.reports)

    @cached_property
    def injured(self) -> Toll:
        return settle_toll(self.news, "injured", self._source)

    def parties(self, role: Literal["actors", "targets"]) -> list[tuple[Party, Report]]:
        """The chief first. Claims come later, so any report may name the group that acted."""
        named = [
            (party, report, (2 if party.group else 1) / (1 + rank))
            for report in self.reports
            for rank, party in enumerate(getattr(report, role))
            if report.id in self._votes or (party.group and role == "actors")
        ]
        ranked = self._ranked(named, lambda party: party.group or party.name.casefold())
        return distinct(ranked, lambda each: each[0].name)[:MOST_NAMED]

    def relations(self, side: Literal["cause", "effect"]) -> list[Cause]:
        """The causes or the consequences that most reports give."""

        def phrase(relation: Cause) -> str:
            return (relation.cause if side == "cause" else relation.effect).text

        given = [
            (relation, report, 1 / (1 + rank))
            for report in self.news
            for rank, relation in enumerate(
                report.causes if side == "cause" else report.consequences
            )
        ]
        ranked = self._ranked(given, lambda relation: phrase(relation).casefold())
        return distinct((relation for relation, _ in ranked), phrase)[:MOST_NAMED]

    def majority(
        self, reports: Sequence[Report], answer: Callable[[Report], Hashable]
    ) -> Report | None:
        """The first report that gives the commonest answer."""
        given = [(answer(report), report, 1.0) for report in reports if answer(report)]
        return next((report for _, report in self._ranked(given, lambda each: each)), None)

    def _chance(self, added_type: str) -> float:
        """An analyst's answer stands. Otherwise the likeliest report has half of the say."""
        given = (report.typing.added.get(added_type) for report in self.reports)
        if answers := [chance for chance in given if chance in (0, 1)]:
            return min(answers)
        chances = {report.id: report.typing.added.get(added_type, 0) for report in self.news}
        mean = sum(self._votes[key] * chances[key] for key in chances) / sum(self._votes.values())
        return round((mean + max(chances.values())) / 2, 6)

    def _ranked(
        self, given: Iterable[tuple[T, Report, float]], key: Callable[[T], Hashable]
    ) -> list[tuple[T, Report]]:
        """Each answer as it was first given, by its votes. In a tie, the earlier comes first."""
        votes: dict[Hashable, float] = defaultdict(float)
        first: dict[Hashable, tuple[T, Report]] = {}
        for answer, report, weight in given:
            votes[key(answer)] += weight * self._votes.get(report.id, 0.5)
            first.setdefault(key(answer), (answer, report))
        return [first[each] for each in sorted(first, key=lambda each: -round(votes[each], 6))]

    def _best_placed(self) -> Report | None:
        """The finest place that the other reports bear out."""
        placed = [r for r in self.news if r.scene] or [r for r in self.reports if r.scene]
        if len(placed) < 2:
            return next(iter(placed), None)
        votes: dict[Scene, float] = defaultdict(float)
        first: dict[Scene, Report] = {}
        # A report that says which namesake it means overrules those that do not.
        told_apart = {r.scene.town for r in placed if r.scene and not r.scene.by_size} - {None}
        for report in placed:
            if (scene := report.scene) and not (scene.by_size and scene.town in told_apart):
                trust = (1 if report.scene_stated else _GUESSED) * (
                    _BY_SIZE if scene.by_size else 1
                )
                votes[scene] += trust * self._votes.get(report.id, 1)
                first.setdefault(scene, report)

        def support(scene: Scene) -> float:
            return round(sum(vote * _support(scene, other) for other, vote in votes.items()), 6)

        return first[max(votes, key=support)]


def _support(scene: Scene, other: Scene) -> float:
    if scene is other:
        return 1
    is_finer = FINENESS[scene.precision] > FINENESS[other.precision]
    return _SUPPORT.get(nearness(scene, other), (0, 0))[is_finer]
