"""A report, or all the reports of an event, in the form in which two are compared."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from tocsin.facts.follow_ups import is_follow_up
from tocsin.facts.wording import guess_language
from tocsin.schemas.report import Embedding, Report
from tocsin.schemas.vector import pack, unpack, unpack_all
from tocsin.stages.link.hashed_terms import HashedTerms
from tocsin.stages.link.settle import Verdict
from tocsin.stages.wording import MOST_TERMS, terms


class Profile:
    def __init__(self, reports: Sequence[Report]) -> None:
        self.verdict = Verdict(reports)
        # Midway through a change of encoder, an event holds vectors of both.
        encoder = reports[-1].embedding.encoder
        alike = [report.embedding for report in reports if report.embedding.encoder == encoder]
        self.stories = unpack_all([embedding.story for embedding in alike])
        self.embedding = alike[0]
        if len(alike) > 1:
            kinds = unpack_all([embedding.kind for embedding in alike])
            story, kind = pack(self.stories.sum(0)), pack(kinds.sum(0))
            self.embedding = Embedding(encoder=encoder, story=story, kind=kind)
        self.centre = unpack(self.embedding.story)
        self.terms = _summed([report.terms for report in reports])
        self.context = _summed([report.context or report.terms for report in reports])
        self.keys = {report.article.key for report in reports}
        self.killed = {report.killed for report in reports if report.killed}
        self.injured = {report.injured for report in reports if report.injured}

    @cached_property
    def languages(self) -> set[str]:
        return {guess_language(report.summary.lower().split()) for report in self.verdict.reports}

    @cached_property
    def follows_up(self) -> bool:
        return is_follow_up(self.verdict.reports[0].summary)

    @cached_property
    def hashed(self) -> tuple[HashedTerms, HashedTerms]:
        """The terms and the context."""
        own = HashedTerms(self.terms)
        return own, own if self.context == self.terms else HashedTerms(self.context)

    @property
    def brevity(self) -> float:
        """From 0 for a whole article to 1 for a sentence or two."""
        return min(max(2 - 2 * len(self.context) / MOST_TERMS, 0), 1)

    @property
    def is_in_passing(self) -> bool:
        return all(report.in_passing for report in self.verdict.reports)

    def names(self, town: str) -> bool:
        return next(iter(terms(town)), None) in self.terms

    @property
    def country(self) -> str | None:
        return self.verdict.scene.country if self.verdict.scene else None


def _summed(parts: Sequence[dict[str, float]]) -> dict[str, float]:
    if len(parts) == 1:
        return parts[0]
    total: dict[str, float] = defaultdict(float)
    for part in parts:
        for term, weight in part.items():
            total[term] += weight
    return total
