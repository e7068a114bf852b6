"""Articles to reports. A report depends on its article and the registry, and on nothing else."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from tocsin.errors import TocsinError
from tocsin.facts.tolls import read_toll
from tocsin.schemas.article import Arrival, Article
from tocsin.schemas.event import Annotation
from tocsin.schemas.registry import Registry
from tocsin.schemas.report import LEAST_FIT, Report, Typing
from tocsin.schemas.vector import unpack
from tocsin.stages.analyse.causes import find_causes, find_stored_causes
from tocsin.stages.analyse.detection import LEAST_INCIDENT, Detector, pooled
from tocsin.stages.analyse.draft import Draft
from tocsin.stages.analyse.embedding import Embedder
from tocsin.stages.analyse.grouping import Grouping
from tocsin.stages.analyse.reports import build_report
from tocsin.stages.analyse.sentences import clean
from tocsin.stages.analyse.typer import Subject, Typer, unscored
from tocsin.stages.protocols import EmbeddingCache, Models

# Low, since a follow-up that only alludes to its incident may join an event and say why it was.
_LEAST_FIT_FOR_CAUSES = 0.15


class _Story(NamedTuple):
    """The sentences of an article that tell of one incident."""

    draft: Draft
    indices: tuple[int, ...]

    @property
    def texts(self) -> list[str]:
        return self.draft.texts_at(self.indices)

    @property
    def summary(self) -> str:
        return self.draft.summary(self.indices)


class Analyser:
    def __init__(self, models: Models, cache: EmbeddingCache) -> None:
        self._models = models
        self._embedder = Embedder(models, cache)
        self._last_typer: Typer | None = None

    @property
    def encoder(self) -> str:
        return self._models.encoder

    def analyse(self, arrivals: Sequence[Arrival], registry: Registry) -> list[Report]:
        """The reports of these articles, in order."""
        typer, detector = self._typer(registry), Detector(self._models)
        drafts = [draft for draft in map(Draft, arrivals) if draft.texts]
        detector.scan(drafts, self._wanted(drafts, typer))
        stories = self._stories(drafts)
        readings = detector.read(story.summary for story in stories)
        embeddings = self._embedder.embed([story.texts for story in stories])
        typings = typer.score(
            [
                Subject(s.summary, unpack(e.kind), unscored(r, filtered=s.draft.arrival.keep_all))
                for s, r, e in zip(stories, readings, embeddings, strict=True)
            ]
        )
        kept = [
            (story, embedding, typing)
            for story, embedding, typing in zip(stories, embeddings, typings, strict=True)
            if story.draft.arrival.keep_all or _is_incident(typing)
        ]
        typed = [s for s, _, typing in kept if s.draft.arrival.keep_all or _needs_causes(typing)]
        causes = dict(zip(typed, find_causes(self._models, typed), strict=True))
        return [
            build_report(*story, embedding, typing, causes.get(story, []))
            for story, embedding, typing in kept
        ]

    def rescore(self, reports: Sequence[Report], registry: Registry) -> list[Report]:
        """Stored reports under the present types and encoder, with their ids kept."""
        moved = [report for report in reports if report.embedding.encoder != self.encoder]
        fresh = self._embedder.embed([[clean(q.text) for q in r.sentences] for r in moved])
        embeddings = {report.id: report.embedding for report in reports}
        embeddings.update(zip((report.id for report in moved), fresh, strict=True))
        typings = self._typer(registry).score(
            [Subject(r.summary, unpack(embeddings[r.id].kind), r.typing) for r in reports]
        )
        unread = [
            report
            for report, typing in zip(reports, typings, strict=True)
            if _needs_causes(typing) and not (report.filtered or _needs_causes(report.typing))
        ]
        causes = {report.id: report.causes for report in reports}
        found = find_stored_causes(self._models, unread)
        causes.update(zip((report.id for report in unread), found, strict=True))
        return [
            r.model_copy(
                update={"typing": t, "embedding": embeddings[r.id], "causes": causes[r.id]}
            )
            for r, t in zip(reports, typings, strict=True)
        ]

    def annotate(self, articles: Sequence[Article], registry: Registry) -> list[Annotation]:
        """Read each article as one report, and every sentence of it, whatever detection says."""
        if not registry.active:
            raise TocsinError("there is no type to choose from: add one with `tocsin types add`")
        now, detector = datetime.now(UTC), Detector(self._models)
        drafts = [Draft(Arrival(article=article, seen=now)) for article in articles]
        summaries = [draft.summary(draft.opening) for draft in drafts]
        kinds = self._embedder.kinds([draft.texts_at(draft.opening) or [""] for draft in drafts])
        typings = self._typer(registry).score(
            [
                Subject(summary, unpack(kind), unscored(reading))
                for summary, kind, reading in zip(
                    summaries, kinds, detector.read(summaries), strict=True
                )
            ]
        )
        windows = [draft.windows() for draft in drafts]
        # All in one batch. The loop below finds them read.
        detector.read(window for each in windows for window in each)
        causes = find_causes(self._models, [(draft, range(len(draft.texts))) for draft in drafts])
        annotations = []
        for draft, typing, parts, found in zip(drafts, typings, windows, causes, strict=True):
            indices = range(len(draft.texts))
            place, toll = draft.locate(indices), read_toll(draft.texts)
            annotations.append(
                Annotation(
                    id=draft.article.id,
                    protest=round(pooled([reading.protest for reading in detector.read(parts)]), 3),
                    event=typing.fit >= LEAST_FIT and not draft.is_stale(draft.opening),
                    type=next(iter(typing.scores), registry.active[-1].name),
                    country=place[0].country if place else None,
                    place=place[0].town if place else None,
                    killed=toll.killed.value if toll.killed else None,
                    injured=toll.injured.value if toll.injured else None,
                    causes=found,
                )
            )
        return annotations

    def _typer(self, registry: Registry) -> Typer:
        typer = self._last_typer  # read once, since another thread may replace it
        if typer is None or typer.registry != registry:
            typer = self._last_typer = Typer(registry, self._models, self._embedder)
        return typer

    def _wanted(self, drafts: Sequence[Draft], typer: Typer) -> list[bool]:
        """The detector knows nothing of added types, so what is near one goes on regardless."""
        if not typer.added:
            return [draft.arrival.keep_all for draft in drafts]
        kinds = self._embedder.kinds([draft.texts_at(draft.opening) for draft in drafts])
        return [
            draft.arrival.keep_all or any(added.is_near(unpack(kind)) for added in typer.added)
            for draft, kind in zip(drafts, kinds, strict=True)
        ]

    def _stories(self, drafts: Sequence[Draft]) -> list[_Story]:
        groupings = {draft: Grouping(draft) for draft in drafts}
        vectors = self._embedder.vectors(
            text for draft, each in groupings.items() for text in draft.texts_at(each.needed)
        )
        for draft, grouping in groupings.items():
            draft.groups = grouping.groups(vectors)
        return [
            _Story(draft, tuple(group))
            for draft in drafts
            for group in draft.groups
            if draft.arrival.keep_all or not draft.is_stale(group)
        ]


def _is_incident(typing: Typing) -> bool:
    return typing.conflict + typing.other >= LEAST_INCIDENT or typing.fit >= LEAST_FIT


def _needs_causes(typing: Typing) -> bool:
    """Many reports fit no type and stay hidden. Their causes wait until one does."""
    return typing.fit >= _LEAST_FIT_FOR_CAUSES
