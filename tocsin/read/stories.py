"""A story is the sentences of one article that tell of one incident."""

from collections.abc import Sequence
from typing import NamedTuple

from tocsin.read.detection import LEAST_INCIDENT, WORTH_READING
from tocsin.read.draft import RECENT_DAYS, Draft
from tocsin.read.embedding import Embedder
from tocsin.read.grouping import Grouping, current_sentences
from tocsin.schemas.readings import KindReading, Reading, SentenceReading

_MOST_SENTENCES = 10
_STALE_DAYS = 30
_LIKELY = 0.5
_SURE = 0.85
_UNFAMILIAR = 0.75
# The reader's share of the say in a story's type and in whether it is conflict. The classifier has
# the rest, but most of its rows are in four languages, and in the others the reader knows better.
_CLASSIFIER_LANGUAGES = ("en", "es", "pt", "hi")
_READER_SHARES = 0.2, 0.5
_READER_SHARES_ELSEWHERE = 0.6, 0.8


class Story(NamedTuple):
    draft: Draft
    indices: tuple[int, ...]
    is_sole: bool  # the article tells of no other incident
    is_unfamiliar: bool = False  # the reader saw no incident in it, but the kind model did

    @property
    def texts(self) -> list[str]:
        return self.draft.texts_at(self.indices)

    @property
    def summary(self) -> str:
        return self.draft.summary(self.indices)

    @property
    def readings(self) -> list[SentenceReading]:
        return [self.draft.readings[index] for index in self.indices]

    @property
    def leads(self) -> bool:
        return self.indices[0] in self.draft.opening

    @property
    def is_stale(self) -> bool:
        age = self.draft.age(self.indices)
        # A retrospective tells its story as news does, and gives the year only further on.
        if age is None and self.leads and self.news < _SURE:
            age = self.draft.age(self.draft.opening)
        return (age or 0) > _STALE_DAYS

    @property
    def news(self) -> float:
        """The chance that it reports the incident, and not only what followed it."""
        is_recent = (self.draft.age(self.indices) or 0) <= RECENT_DAYS
        return max(reading.news for reading in self.readings) * (1 if is_recent else _LIKELY)

    def weigh(self, classified: Reading, kind: KindReading) -> Reading:
        """The classifier's answer, with that of the reader, which saw the sentences in context."""
        if self.is_unfamiliar:
            return classified._replace(conflict=0, other=kind.incident)
        first = self.readings[:3]
        current = max(reading.current for reading in first)
        if current < _LIKELY:
            return classified  # perhaps of a kind that the reader was never taught
        total = sum(reading.current for reading in first)
        accident = sum(reading.current * reading.accident for reading in first) / total
        is_known = (self.draft.hints.lang or "en")[:2].lower() in _CLASSIFIER_LANGUAGES
        of_type, of_conflict = _READER_SHARES if is_known else _READER_SHARES_ELSEWHERE
        weights = {
            name: chance ** (1 - of_type)
            * (sum(r.current * r.types.get(name, 0) for r in first) / total + 1e-3) ** of_type
            for name, chance in classified.types.items()
        }
        return classified._replace(
            # Either model can all but rule conflict out, as with figures of speech.
            conflict=classified.conflict ** (1 - of_conflict)
            * (current * (1 - accident)) ** of_conflict,
            other=(classified.other + current * accident) / 2,
            types={name: weight / sum(weights.values()) for name, weight in weights.items()},
        )


def find_stories(drafts: Sequence[Draft], embedder: Embedder) -> list[Story]:
    current = {draft: current_sentences(draft) for draft in drafts if draft.readings}
    vectors = embedder.vectors(
        text
        for draft, indices in current.items()
        if indices[1:]
        for text in draft.texts_at(indices)
    )
    stories = []
    for draft, indices in current.items():
        groups = Grouping(draft, indices, vectors).groups()
        if not any(group[0] in draft.opening for group in groups) and _opening_counts(
            draft, groups
        ):
            groups.insert(0, list(draft.opening))
        stories += [Story(draft, tuple(g[:_MOST_SENTENCES]), len(groups) == 1) for g in groups]
    told = {story.draft for story in stories}
    return stories + _unfamiliar([draft for draft in current if draft not in told], embedder)


def _unfamiliar(drafts: Sequence[Draft], embedder: Embedder) -> list[Story]:
    """Incidents such as bomb hoaxes, which fit no type but may be the start of a new one."""
    hinted = [
        draft
        for draft in drafts
        if draft.detected and draft.detected.incident >= WORTH_READING and not _is_old(draft)
    ]
    kinds = embedder.kinds([draft.summary(draft.opening) for draft in hinted])
    return [
        Story(draft, tuple(draft.opening[:_MOST_SENTENCES]), is_sole=True, is_unfamiliar=True)
        for draft, kind in zip(hinted, kinds, strict=True)
        if kind.notable >= _LIKELY or kind.incident >= _UNFAMILIAR
    ]


def _opening_counts(draft: Draft, groups: Sequence[Sequence[int]]) -> bool:
    """The reader knows only conflict and accidents, and the detector other incidents too."""
    if draft.is_wanted:
        return True
    is_other = draft.detected and draft.detected.other >= LEAST_INCIDENT
    return bool(is_other and not (groups or _is_old(draft)))


def _is_old(draft: Draft) -> bool:
    readings = draft.readings
    return any(readings[i].background >= _LIKELY for i in draft.opening if i in readings)
