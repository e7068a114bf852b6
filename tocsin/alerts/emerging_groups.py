"""Groups separate incidents by what happened in them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from tocsin.alerts.batch import Batch
from tocsin.alerts.kinds import KindIndex, is_misfit, similarity
from tocsin.schemas.ledger import EventReports, Signature
from tocsin.schemas.report import Scene
from tocsin.schemas.vector import Floats
from tocsin.stages.geography import APART, nearness
from tocsin.text.terms import term_similarity, terms

_ALIKE = 0.35
_NEIGHBOUR = 0.3
_MOST_NEIGHBOURS = 40
_MOST_MEMBERS = 12
_DAYS_APART = 2
_SAME_STORY = 0.35  # likenesses of names
_SAME_LOCAL_STORY = 0.2
_MOST_REPORTS = 8  # of an event, whose names are compared


@dataclass(frozen=True)
class Group:
    members: list[Signature]
    vectors: Floats

    @cached_property
    def tightness(self) -> float:
        """The mean likeness of two members."""
        return float(self._likeness.mean())

    @property
    def radius(self) -> float:
        """How like the members, on average, another event must be to count as of their kind."""
        return float(self._likeness.min())

    @property
    def misfit_share(self) -> float:
        return sum(map(is_misfit, self.members)) / len(self.members)

    @property
    def everyday_share(self) -> float:
        return sum(each.everyday for each in self.members) / len(self.members)

    @property
    def keywords(self) -> dict[str, float]:
        """The stems that several members have, each with the share of the others that do."""
        counts = Counter(word for member in self.members for word in member.keywords)
        return {word: (n - 1) / (len(self.members) - 1) for word, n in counts.items() if n > 1}

    def by_typicality(self) -> list[str]:
        return [self.members[row].id for row in np.argsort(-self._likeness, kind="stable")]

    @cached_property
    def _likeness(self) -> Floats:
        """Each member's mean similarity to the others."""
        pairs = similarity(self.vectors, self.vectors)
        likeness: Floats = (pairs.sum(1) - pairs.diagonal()) / (len(pairs) - 1)
        return likeness


def neighbours(
    batch: Batch, index: KindIndex, seed: Signature, among: NDArray[np.bool_]
) -> list[Signature]:
    """The events that are most like `seed`."""
    rows = np.flatnonzero(among)
    likeness = similarity(index.vectors[rows], index.vectors[index.rows[seed.id]])
    near = likeness >= np.sort(likeness)[-_MOST_NEIGHBOURS:].min(initial=1).clip(min=_NEIGHBOUR)
    # Ties go by id, never by row, because rows are in another order after a restart.
    ranked = sorted(zip(-likeness[near], (index.ids[row] for row in rows[near]), strict=True))
    return [batch.live.signatures[key] for _, key in ranked[:_MOST_NEIGHBOURS] if key != seed.id]


def grow(
    index: KindIndex,
    seed: Signature,
    others: Sequence[Signature],
    allows: Callable[[Signature, Sequence[Signature]], bool] | None = None,
) -> Iterator[Group]:
    """Ever larger groups around `seed`, each with one more incident, by average linkage."""
    members, waiting = [seed], list(others)
    vectors = index.vectors[[index.rows[seed.id]]]
    while waiting and len(members) < _MOST_MEMBERS:
        offered = index.vectors[[index.rows[each.id] for each in waiting]]
        likeness = similarity(offered, vectors).mean(1)
        best = int(likeness.argmax())
        if likeness[best] < _ALIKE:
            return
        nearest = waiting.pop(best)
        if not allows or allows(nearest, members):
            members = [*members, nearest]
            vectors = np.vstack([vectors, offered[best]])
            yield Group(members, vectors)


class Separateness:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._names: dict[str, dict[str, float]] = {}

    def allows(self, candidate: Signature, members: Sequence[Signature]) -> bool:
        """Whether it is another incident than each of the members."""
        new, *old = self._batch.load([each.id for each in (candidate, *members)])
        unknown = (each for each in (new, *old) if each.event.id not in self._names)
        self._names |= {each.event.id: _names(each) for each in unknown}
        return all(_are_separate(new, each, self._names) for each in old)


def _are_separate(
    first: EventReports, second: EventReports, names: dict[str, dict[str, float]]
) -> bool:
    """Stricter than the linker, which may leave a story's follow-ups as events of their own."""
    if {each.key for each in first.event.articles} & {each.key for each in second.event.articles}:
        return False
    shared_names = term_similarity(names[first.event.id], names[second.event.id])
    if nearness(_scene(first), _scene(second)) in APART:
        return shared_names < _SAME_STORY
    days = abs((first.event.date - second.event.date).days)
    return days >= _DAYS_APART and shared_names < _SAME_LOCAL_STORY


def _names(stored: EventReports) -> dict[str, float]:
    """Its names and numbers. Other words are shared by all the incidents of a kind."""
    reports = stored.reports[:_MOST_REPORTS]
    plain = {term for each in reports for quote in each.sentences for term in _plain(quote.text)}
    total: dict[str, float] = defaultdict(float)
    for report in reports:
        for term in report.terms.keys() - plain:
            total[term] += report.terms[term]
    return dict(sorted(total.items()))


@lru_cache(maxsize=20_000)
def _plain(sentence: str) -> frozenset[str]:
    return frozenset(terms(" ".join(filter(str.islower, sentence.split()))))


def _scene(stored: EventReports) -> Scene | None:
    settled = stored.event.country, stored.event.place
    scenes = (report.scene for report in stored.reports if report.scene)
    return next((scene for scene in scenes if (scene.country, scene.town) == settled), None)
