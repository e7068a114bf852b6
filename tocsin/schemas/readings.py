"""What the models say of a text. These are never stored."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tocsin.schemas.vector import Floats

Extent = tuple[int, int]
Status = Literal["news", "follow_up", "background"]
Role = Literal[
    "place", "day", "killed", "injured", "attackers_killed", "actor", "target", "crowd", "cause",
    "effect",
]  # fmt: skip
# The squared distance between two sentences' `identity` at which one incident is as likely as two.
SAME_INCIDENT = 4.0
# The log-odds that a phrase is true of a report are their cosine times this, plus its `bias`.
KIND_SCALE = 16


class Relation(NamedTuple):
    cause: Extent
    effect: Extent
    signal: Extent | None


class Reading(NamedTuple):
    """The detector's and the classifier's answers, as probabilities.

    `conflict` and `other` are two of the detector's three outcomes; the rest is "nothing".
    """

    conflict: float
    other: float
    protest: float
    types: dict[str, float]

    @property
    def incident(self) -> float:
        return self.conflict + self.other


class KindReading(NamedTuple):
    """The kind model's answers for a report, or for a type's phrase."""

    vector: "Floats"
    notable: float  # the chance that it tells of a new incident that is no everyday one
    everyday: float  # that it tells of an accident, the weather or a common crime
    keywords: list[str]  # its own words for what happened, the best first
    bias: float  # of a phrase

    @property
    def incident(self) -> float:
        return self.notable + self.everyday


class Passage(NamedTuple):
    """Sentences that the reader takes in at once."""

    sentences: tuple[str, ...]
    resumes: bool = False  # text was left out between the first sentence and the second


class Tag(NamedTuple):
    """Words of a sentence that play a role in its incident."""

    role: Role
    extent: Extent
    chance: float
    part: float = 0  # the chance that this toll must be added to others
    more: float = 0  # the chance that it counts deaths since an earlier toll


class SentenceReading(NamedTuple):
    """The reader's answers for one sentence, as probabilities."""

    news: float
    follow_up: float
    background: float
    accident: float  # that its incident, if it has one, is an accident or a disaster
    opens: float  # that it turns to an incident of which no earlier sentence tells
    shared: float  # that it tells of several incidents
    types: dict[str, float]
    identity: "Floats"  # lies near those of the other sentences on its incident
    tags: list[Tag]

    @property
    def current(self) -> float:
        return self.news + self.follow_up
