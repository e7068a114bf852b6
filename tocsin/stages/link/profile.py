"""A report, or all the reports of an event, in the form in which two are compared."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tocsin.facts.follow_ups import is_follow_up
from tocsin.facts.wording import guess_language
from tocsin.schemas.report import Embedding, Report
from tocsin.schemas.vector import pack, unpack
from tocsin.stages.link.settle import Verdict
from tocsin.stages.wording import terms


class Profile:
    def __init__(self, reports: Sequence[Report]) -> None:
        self.verdict = Verdict(reports)
        # Midway through a change of encoder, an event holds vectors of both.
        encoder = reports[-1].embedding.encoder
        alike = [report.embedding for report in reports if report.embedding.encoder == encoder]
        self.stories = np.stack([unpack(embedding.story) for embedding in alike])
        self.embedding = Embedding(
            encoder=encoder,
            story=pack(self.stories.mean(0)),
            kind=pack(np.mean([unpack(embedding.kind) for embedding in alike], axis=0)),
        )
        self.centre = unpack(self.embedding.story)
        self.terms: dict[str, float] = defaultdict(float)
        for report in reports:
            for term, weight in report.terms.items():
                self.terms[term] += weight
        self.keys = {report.article.key for report in reports}
        self.killed = {report.killed for report in reports if report.killed}
        self.injured = {report.injured for report in reports if report.injured}

    @cached_property
    def languages(self) -> set[str]:
        return {guess_language(report.summary.lower().split()) for report in self.verdict.reports}

    @cached_property
    def follows_up(self) -> bool:
        return is_follow_up(self.verdict.reports[0].summary)

    def names(self, town: str) -> bool:
        return next(iter(terms(town)), None) in self.terms

    @property
    def country(self) -> str | None:
        return self.verdict.scene.country if self.verdict.scene else None
