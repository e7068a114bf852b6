"""The report: what one article says of one incident."""

import base64
import datetime as dt
from typing import Annotated, NamedTuple

from pydantic import AliasChoices, BeforeValidator, Field, PlainSerializer

from tocsin.schemas.base import Format, Record
from tocsin.schemas.event import Citation, Fact, Party, Precision
from tocsin.schemas.readings import Role
from tocsin.schemas.spans import Cause, Quote

# With a lower `fit`, a report or an event has no type.
LEAST_FIT = 0.5
LEAST_NEWS = 0.5  # with a lower `news`, a report only follows an incident up
# Publishers' clocks and zones are often a little wrong.
_CLOCK_ERROR = dt.timedelta(days=1)

# Not in `vector`, so that reading a record does not import NumPy.
Vector = Annotated[
    bytes,
    BeforeValidator(lambda value: base64.b64decode(value) if isinstance(value, str) else value),
    PlainSerializer(lambda value: base64.b64encode(value).decode(), when_used="json"),
]


def credible(published: dt.datetime | None, seen: dt.datetime) -> dt.datetime | None:
    """A publication time, unless it is missing or in the future."""
    return published if published and published <= seen + _CLOCK_ERROR else None


class Scene(Record):
    country: str | None  # None at sea
    region: str | None = None  # a code
    town: str | None = None  # or the sea
    lat: float | None = None
    lon: float | None = None
    by_size: bool = False  # only its size chose this town over a namesake
    region_name: str | None = None
    district: str | None = None
    level: Precision | None = None
    unknown: bool = False  # the text names a place that no gazetteer has, which may be finer

    @property
    def precision(self) -> Precision:
        """The first release stored no level, and located only towns and regions."""
        return self.level or ("town" if self.town else "country" if self.lat is None else "region")


class Typing(Record):
    """A report's types under one version of the registry, and what is needed to redo them."""

    conflict: float  # the detector's outcomes
    other: float
    candidates: dict[str, float]  # the classifier's best types
    entailed: dict[str, float] = {}  # each phrase put to the NLI model, so that none is put twice
    # Over the built-in types, given that one is right. The first release put added ones here too.
    scores: dict[str, float] = {}
    fit: float = 0  # the chance that one of them is right
    added: dict[str, float] = {}  # the chance of each added type; 1 or 0 is an analyst's answer
    registry: int = 0

    @property
    def type(self) -> str | None:
        """The one that this report alone would give its event."""
        if max(self.added.values(), default=0) >= LEAST_FIT:
            return max(self.added, key=self.added.__getitem__)
        return (
            max(self.scores, key=self.scores.__getitem__, default=None)
            if self.fit >= LEAST_FIT
            else None
        )


class Embedding(Record):
    encoder: str
    story: Vector  # all that is told, to find other reports of this incident
    kind_model: str = ""  # the first release had none, and made `kind` with the encoder
    kind: Vector  # what happened, apart from where and when, to find other incidents like it

    @property
    def kind_source(self) -> str:
        """The model that made `kind`. The vectors of two cannot be compared."""
        return self.kind_model or self.encoder

    @property
    def models(self) -> str:
        return embedding_models(self.encoder, self.kind_model)


def embedding_models(encoder: str, kind_model: str) -> str:
    """Changes whenever stored reports must be embedded again."""
    return f"{encoder}+{kind_model}" if kind_model else encoder


class Mark(NamedTuple):
    """Words that the reader took for a fact, by their offsets in one of a report's sentences."""

    role: Role
    sentence: int
    start: int
    end: int


class Report(Record):
    format: Format = 1
    id: str
    article: Citation
    outlet: str
    seen: dt.datetime
    summary: str
    sentences: list[Quote]
    day: dt.date | None  # as stated in the text
    spoken: dt.date | None = None  # a day on which the incident was already being spoken of
    scene: Scene | None
    scene_stated: bool = True  # by these sentences, rather than guessed from other signs
    # How many of them tell of an incident. Format 1 stored it under the second name.
    incident_sentences: int = Field(
        1, validation_alias=AliasChoices("incident_sentences", "telling")
    )
    news: float = 1  # the chance that it reports the incident, and not only what followed it
    headline_news: float = 1  # likewise, of its first such sentence alone
    background: float = 0  # the chance that its first sentences tell of something long past
    in_passing: bool = False  # the article is mostly about something else
    filtered: bool = False  # the article skipped detection
    killed: int | None
    injured: int | None
    more_killed: int | None = None  # deaths since an earlier toll, which the text does not give
    killed_words: str | None = None
    attackers_killed: int | None = None
    crowd: int | None = None
    actors: list[Party] = []
    targets: list[Party] = []
    evidence: dict[Fact, int]  # indices into `sentences`
    marks: list[Mark] = []
    causes: list[Cause]
    consequences: list[Cause] = []
    terms: dict[str, float]
    context: dict[str, float] = {}  # the terms of the whole article, if it has no other subject
    details: Vector | None = None  # as `embedding.kind`, of the sentences after the summary
    keywords: list[str] = []  # its own words for what happened, the best first
    notable: float = 1  # the kind model's chances, as in a `KindReading`
    everyday: float = 0
    sketch: list[int]
    embedding: Embedding
    typing: Typing

    @property
    def published(self) -> dt.datetime | None:
        return credible(self.article.published, self.seen)

    @property
    def order(self) -> tuple[bool, dt.datetime]:
        """The undated come first, so that they never overrule a dated report's toll."""
        return bool(self.published), self.published or self.seen

    def checked(self, registry: int) -> "Report":
        if registry <= self.typing.registry:
            return self
        typing = self.typing.model_copy(update={"registry": registry})
        return self.model_copy(update={"typing": typing})

    def supersedes(self, stored: "Report") -> bool:
        """Whether this is the stored report scored again, rather than a repeat of it."""
        if self.typing.registry != stored.typing.registry:
            return self.typing.registry > stored.typing.registry
        is_vouched_for = self.filtered and not stored.filtered
        return is_vouched_for or self.embedding.models != stored.embedding.models
