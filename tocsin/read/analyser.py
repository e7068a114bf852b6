"""Articles to reports. A report depends on its article, the registry and the user's lists alone."""

from collections.abc import Sequence
from datetime import UTC, datetime

from tocsin.errors import TocsinError
from tocsin.read.added_types import Subject
from tocsin.read.causes import find_causes
from tocsin.read.detection import LEAST_INCIDENT, Detector, pooled
from tocsin.read.draft import Draft
from tocsin.read.embedding import Embedder, Told
from tocsin.read.reading import read_drafts
from tocsin.read.reports import build_report
from tocsin.read.resources import Resources
from tocsin.read.stories import Story, find_stories
from tocsin.read.typer import Typer, unscored
from tocsin.schemas.article import Arrival, Article
from tocsin.schemas.event import Annotation
from tocsin.schemas.registry import Registry
from tocsin.schemas.report import Report, Typing, embedding_models
from tocsin.stages.protocols import EmbeddingCache, Models
from tocsin.text.cleaning import clean


class Analyser:
    def __init__(
        self, models: Models, cache: EmbeddingCache, resources: Resources | None = None
    ) -> None:
        self._models = models
        self._cache = cache
        self._embedder = Embedder(models, cache)
        self._resources = resources or Resources.open()
        self._last_typer: Typer | None = None

    @property
    def encoder(self) -> str:
        """A fingerprint of both models that embed."""
        return embedding_models(self._models.encoder, self._models.kind_model)

    def analyse(self, arrivals: Sequence[Arrival], registry: Registry) -> list[Report]:
        """The reports of these articles, in order."""
        typer, detector = self._typer(registry), Detector(self._models)
        drafts = [draft for each in arrivals if (draft := Draft(each, self._resources)).texts]
        self._want_added(drafts, typer)
        stories = [
            story
            for story in self._stories(drafts, detector)
            if story.draft.arrival.keep_all or not story.is_stale
        ]
        return [
            report
            for report in self._reports(stories, detector, typer)
            if report.filtered or _is_incident(report.typing)
        ]

    def rescore(self, reports: Sequence[Report], registry: Registry) -> list[Report]:
        """Stored reports under the present types and encoder. One that is spared is not copied."""
        moved = self._embedded_again([r for r in reports if r.embedding.models != self.encoder])
        reports = [moved.get(report.id, report) for report in reports]
        typings = self._typer(registry).rescore(list(map(Subject.of, reports)))
        rescored = [
            report if typing is report.typing else report.model_copy(update={"typing": typing})
            for report, typing in zip(reports, typings, strict=True)
        ]
        return [each.checked(registry.version) if each.id in moved else each for each in rescored]

    def annotate(self, articles: Sequence[Article], registry: Registry) -> list[Annotation]:
        """The first report of each article, whatever detection says, and all of its causes."""
        if not registry.active:
            raise TocsinError("there is no type to choose from: add one with `tocsin types add`")
        now, detector = datetime.now(UTC), Detector(self._models)
        drafts = [Draft(Arrival(article=each, seen=now), self._resources) for each in articles]
        for draft in drafts:
            draft.is_wanted = True
        found = self._stories([draft for draft in drafts if draft.texts], detector)
        leads = {story.draft: story for story in reversed(found)}
        typer = self._typer(registry)
        made = self._reports(list(leads.values()), detector, typer)
        reports = dict(zip(leads, made, strict=True))
        # All in one batch. The loop below finds them read.
        detector.read(window for draft in drafts for window in draft.windows())
        causes = find_causes(self._models, [(draft.name, draft.sentences) for draft in drafts])
        annotations = []
        for draft, own in zip(drafts, causes, strict=True):
            report = reports.get(draft)
            scene = report.scene if report else None
            mentions = [reading.protest for reading in detector.read(draft.windows())]
            annotations.append(
                Annotation(
                    id=draft.article.id,
                    protest=round(pooled(mentions), 3),
                    event=bool(report and _is_event(report, leads[draft])),
                    type=typer.forced(Subject.of(report)) if report else registry.active[-1].name,
                    country=scene.country if scene else None,
                    place=scene.town if scene else None,
                    killed=report.killed if report else None,
                    injured=report.injured if report else None,
                    causes=own,
                )
            )
        return annotations

    def _stories(self, drafts: Sequence[Draft], detector: Detector) -> list[Story]:
        read_drafts(drafts, self._models, detector)
        return find_stories(drafts, self._embedder)

    def _reports(self, stories: Sequence[Story], detector: Detector, typer: Typer) -> list[Report]:
        readings = detector.read(story.summary for story in stories)
        embedded = self._embedder.embed([Told(story.summary, story.texts) for story in stories])
        subjects = [
            Subject(
                story.summary,
                each.kind.vector,
                unscored(story.weigh(reading, each.kind), filtered=story.draft.arrival.keep_all),
                story.texts,
                round(story.news, 3),
                each.details,
            )
            for story, reading, each in zip(stories, readings, embedded, strict=True)
        ]
        return list(map(build_report, stories, embedded, typer.score(subjects)))

    def _embedded_again(self, reports: Sequence[Report]) -> dict[str, Report]:
        """Their types stay as they were, so that a new model moves no event unasked."""
        told = [
            Told(
                report.summary,
                [clean(quote.text) for quote in report.sentences],
                report.embedding.story
                if report.embedding.encoder == self._models.encoder
                else None,
            )
            for report in reports
        ]
        pairs = zip(reports, self._embedder.embed(told), strict=True)
        return {report.id: report.model_copy(update=each.fields) for report, each in pairs}

    def _typer(self, registry: Registry) -> Typer:
        typer = self._last_typer  # read once, since another thread may replace it
        if typer is None or typer.registry != registry:
            typer = self._last_typer = Typer(
                registry, self._models, self._cache, self._resources.added
            )
        return typer

    def _want_added(self, drafts: Sequence[Draft], typer: Typer) -> None:
        """The detector knows nothing of added types, so what is near one goes on regardless."""
        if typer.added:
            kinds = self._embedder.kinds([draft.summary(draft.opening) for draft in drafts])
            for draft, kind in zip(drafts, kinds, strict=True):
                draft.is_wanted |= any(added.opens_for(kind.vector) for added in typer.added)


def _is_incident(typing: Typing) -> bool:
    return typing.conflict + typing.other >= LEAST_INCIDENT or typing.type is not None


def _is_event(report: Report, story: Story) -> bool:
    return report.typing.type is not None and not story.is_stale
