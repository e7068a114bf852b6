"""A report, or the reports of an event, in the form in which two are compared."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from tocsin.link.owners import owner
from tocsin.link.settle import Consensus
from tocsin.schemas.event import Location
from tocsin.schemas.report import Report
from tocsin.schemas.vector import pack, unpack, unpack_all
from tocsin.stages.families import by_family
from tocsin.text.calendar_words import WEEKDAYS
from tocsin.text.language import guess_language
from tocsin.text.terms import MOST_TERMS, stems

# A large event is known by its first reports, so it cannot drift, and by its last, for its toll.
_FIRST, _LAST = 16, 8
_WEEKDAYS = stems(WEEKDAYS)
_language = lru_cache(maxsize=10_000)(guess_language)


class Profile:
    def __init__(self, reports: Sequence[Report]) -> None:
        self.reports = reports
        is_large = len(reports) > _FIRST + _LAST
        self.anchor = Consensus([*reports[:_FIRST], *reports[-_LAST:]] if is_large else reports)
        news, sample = self.anchor.news, self.anchor.reports
        # Midway through a change of encoder, an event holds vectors of both.
        last = reports[-1].embedding
        alike = [r.embedding for r in news if r.embedding.encoder == last.encoder] or [last]
        self.stories = unpack_all([embedding.story for embedding in alike])
        self.embedding = alike[0]
        if len(alike) > 1:
            last = alike[-1]
            kinds = unpack_all(
                [each.kind for each in alike if each.kind_source == last.kind_source]
            )
            story, kind = pack(self.stories.sum(0)), pack(kinds.sum(0))
            self.embedding = last.model_copy(update={"story": story, "kind": kind})
        self.centre = unpack(self.embedding.story)
        self.news = max(report.news for report in news)
        self.keys = {report.article.key for report in sample}
        self.owners = {owner(report) for report in news}
        self.killed = {n for r in sample for n in (r.killed, r.attackers_killed) if n}
        self.injured = {report.injured for report in sample if report.injured}
        self.scenes = list(dict.fromkeys(r.scene for r in news if r.scene and r.scene_stated))
        self.place_terms = stems(n for s in self.scenes for n in (s.town, s.district) if n)
        self.town_terms = stems(scene.town for scene in self.scenes if scene.town)
        self.all_terms = {term for report in news for term in report.terms}
        # The place and the day are evidence of their own, and must not count again as wording.
        known = self.place_terms | _WEEKDAYS
        self.terms = _unit_sum((report.terms for report in news), known)
        self.context = _unit_sum((report.context or report.terms for report in news), known)
        self.days = {report.day for report in news if report.day}
        self.family = by_family(self.anchor.scores)
        self.groups = {p.group for r in news for p in (*r.actors, *r.targets) if p.group}
        self.actors = stems(party.name for report in news for party in report.actors)
        self.targets = stems(party.name for report in news for party in report.targets)
        self.causes = stems(each.cause.text for report in news for each in report.causes)
        self.is_in_passing = all(report.in_passing for report in news)
        # From 0 for a whole article to 1 for a sentence or two.
        self.brevity = min(
            max(2 - 2 * len({t for r in news for t in r.context or r.terms}) / MOST_TERMS, 0), 1
        )
        self.languages = {_language(report.summary, report.article.lang) for report in news}

    @cached_property
    def consensus(self) -> Consensus:
        """Of all the reports."""
        is_whole = len(self.anchor.reports) == len(self.reports)
        return self.anchor if is_whole else Consensus(self.reports)

    @property
    def point(self) -> Location | None:
        """Where it is, if reports say so to the district or better."""
        scene = self.anchor.scene
        if not (scene and self.scenes and scene.precision in ("town", "district")):
            return None
        return (
            None
            if scene.lat is None or scene.lon is None
            else Location(lat=scene.lat, lon=scene.lon)
        )

    @property
    def country(self) -> str | None:
        return self.anchor.scene.country if self.anchor.scene else None


def _unit_sum(parts: Iterable[Mapping[str, float]], without: set[str]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for part in parts:
        for term, weight in part.items():
            total[term] += weight
    for term in without:
        total.pop(term, None)
    length = math.hypot(*total.values()) or 1
    return {term: weight / length for term, weight in total.items()}
