"""Groups an article's sentences by the incident that they tell of."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from tocsin.facts.follow_ups import is_comparison
from tocsin.schemas.report import Scene
from tocsin.schemas.vector import Floats
from tocsin.stages.agreement import type_agreement
from tocsin.stages.analyse.draft import RECENT_DAYS, Draft
from tocsin.stages.geography import APART, nearness

_SURE = 0.75  # the detector's chance of an incident
_SIMILAR = 0.45  # the mean similarity at which two clusters join
_RELATED = 0.15  # the cosine at which a neighbouring sentence adds to an incident
_OTHER_TYPE = 0.3  # below this agreement, two sentences tell of different types
_HEADLINE_MARGIN = 0.15  # how much closer a headline must be to one incident than to the next
_REACH = 3  # sentences after an incident's that may add to it
_MOST_SENTENCES = 10
# Added to the cosine of two sentences, to give their similarity.
_PLACE_TERM = {"same_town": 0.35, "same_region": 0.3, "same_country": 0.15, "unknown": 0.15}
_TYPE_TERM = 0.15
_OTHER_DAY_TERM = -0.4
_APART_TERM = -3  # so large that sentences with no place cannot average it away


def average_linkage(similarity: Floats, threshold: float = _SIMILAR) -> list[list[int]]:
    """Clusters of row numbers, in the order of their first rows."""
    size = len(similarity)
    if size < 2:
        return [[0]] * size
    top = max(float(similarity.max()), threshold)
    tree = linkage(top - similarity[np.triu_indices(size, 1)], method="average")
    clusters: dict[int, list[int]] = {}
    for row, label in enumerate(fcluster(tree, top - threshold, criterion="distance")):
        clusters.setdefault(label, []).append(row)
    return list(clusters.values())


class Grouping:
    """Seeds, which the detector takes for incidents, are clustered; their neighbours follow."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        likely = list(filter(draft.tells_incident, draft.readings))
        if not draft.leads_with_incident:
            likely = [i for i in likely if self._is_news(i) or self._is_bare_headline(i)]
        self._seeds = [i for i in likely if i in draft.opening or not self._is_background(i)]
        # A photograph is often of another day or place than the story that it heads.
        told = [i for i in self._seeds if not draft.is_caption(i)]
        if any(i in draft.opening for i in told):
            self._seeds = told
        if draft.leads_with_incident and not any(i in draft.opening for i in self._seeds):
            self._seeds.insert(0, 0)
        near = {i + step for i in self._seeds for step in range(_REACH + 1)}
        if self._seeds and self._seeds[0] in draft.opening:
            near |= {*draft.opening}
        self.needed = [
            index
            for index in sorted(near)
            if index < len(draft.texts) and (index in (0, *self._seeds) or self._may_add(index))
        ]

    def groups(self, vectors: Mapping[str, Floats]) -> list[list[int]]:
        """The sentences of each incident. `vectors` has those of the sentences at `needed`."""
        own = {index: vectors[self._draft.texts[index]] for index in self.needed}
        clusters = average_linkage(self._similarity(own))
        groups = self._separate_incidents([[self._seeds[row] for row in rows] for rows in clusters])
        headline = self._draft.sentences[0].field == "title" and 0 in own
        shared = headline and len(groups) > 1 and not _belongs_to_one(own, groups)
        if shared:  # the headline, sentence 0, then goes with none of them
            groups = [rest for group in groups if (rest := [i for i in group if i != 0])]
        taken = {index for group in groups for index in group} | ({0} if shared else set())
        for index in self.needed:
            if index not in taken and (group := self._host(index, groups, own)):
                group.append(index)
        return [sorted(group)[:_MOST_SENTENCES] for group in groups]

    def _is_background(self, index: int) -> bool:
        is_old = (self._draft.age(index) or 0) > RECENT_DAYS
        return is_old or is_comparison(self._draft.texts[index])

    def _may_add(self, index: int) -> bool:
        is_current = index in self._draft.opening or not self._is_background(index)
        return is_current and not self._draft.is_caption(index)

    def _are_days_apart(self, one: int, other: int) -> bool:
        first, second = self._draft.age(one), self._draft.age(other)
        return first is not None and second is not None and abs(first - second) > 1

    def _type_agreement(self, one: int, other: int) -> float:
        return type_agreement(self._draft.readings[one].types, self._draft.readings[other].types)

    def _is_sure(self, index: int) -> bool:
        return self._draft.tells_incident(index) and self._draft.readings[index].incident >= _SURE

    def _is_news(self, index: int) -> bool:
        """Whether a sentence says, on its own, that an incident has just happened, and where."""
        draft = self._draft
        return self._is_sure(index) and draft.is_recent(index) and bool(draft.scene(index))

    def _is_bare_headline(self, index: int) -> bool:
        """A headline over a cookie notice or the like must say where, since no lead backs it."""
        return index == 0 and self._is_sure(0) and bool(self._draft.scene(0))

    def _similarity(self, vectors: Mapping[int, Floats]) -> Floats:
        # A sentence that names no place goes on about the last one that was named.
        scenes: dict[int, Scene | None] = {}
        scene = None
        for index in self._seeds:
            scene = scenes[index] = self._draft.scene(index) or scene
        similarity = np.ones((len(self._seeds), len(self._seeds)), np.float32)
        for (row, one), (column, other) in combinations(enumerate(self._seeds), 2):
            similarity[row, column] = similarity[column, row] = (
                vectors[one] @ vectors[other]
                + _PLACE_TERM.get(nearness(scenes[one], scenes[other]), _APART_TERM)
                + _TYPE_TERM * self._type_agreement(one, other)
                + _OTHER_DAY_TERM * self._are_days_apart(one, other)
            )
        return similarity

    def _separate_incidents(self, clusters: Sequence[list[int]]) -> list[list[int]]:
        """The first cluster, and each later one that is plainly another incident."""
        groups: list[list[int]] = []
        for cluster in clusters:
            if not groups or any(self._is_another(index, groups) for index in cluster):
                groups.append(cluster)
            elif groups == [[0]] and cluster[0] in self._draft.opening:
                # A headline too vague to cluster with its own lead.
                groups[0] += cluster
        return groups

    def _is_another(self, index: int, groups: Sequence[Sequence[int]]) -> bool:
        """Whether this sentence tells of an incident that none of the groups does."""
        draft = self._draft
        scene = draft.scene(index)
        if not scene or not self._is_sure(index):
            return False
        near = [g for g in groups if nearness(scene, self._scene(g)) not in APART]
        if not draft.is_recent(index):
            # The items of a round-up often have no day, but each has a place of its own.
            early = index < _MOST_SENTENCES and len(draft.texts) <= 2 * _MOST_SENTENCES
            return early and not near and draft.readings[index].conflict >= _SURE
        return all(
            scene.town and self._type_agreement(index, i) < _OTHER_TYPE
            for group in near
            for i in group
        )

    def _scene(self, group: Sequence[int]) -> Scene | None:
        found = self._draft.locate(sorted(group))
        return found[0] if found else None

    def _host(
        self, index: int, groups: Sequence[list[int]], vectors: Mapping[int, Floats]
    ) -> list[int] | None:
        """The incident, if any, that a sentence outside every cluster adds to."""
        draft = self._draft
        before = [(index - i, n) for n, group in enumerate(groups) for i in group if i < index]
        if before and min(before)[0] <= _REACH:
            group = groups[min(before)[1]]
        elif groups and index in draft.opening and groups[0][0] in draft.opening:
            group = groups[0]
        else:
            return None
        if not self._may_add(index):
            return None
        if index > 1 and nearness(draft.scene(index), self._scene(group)) in APART:
            return None
        # A headline that stands on its own has no need of a lead that is unlike it.
        alone = draft.sentences[0].field == "title" and self._is_bare_headline(group[0])
        is_lead = index <= 1 and len(groups) == 1 and not alone
        related = max(vectors[index] @ vectors[i] for i in group) >= _RELATED
        return group if related or (is_lead and draft.leads_with_incident) else None


def _belongs_to_one(vectors: Mapping[int, Floats], groups: Sequence[Sequence[int]]) -> bool:
    """Whether the headline is of one incident. A round-up's has the places and tolls of all."""
    closeness = [
        max((float(vectors[0] @ vectors[i]) for i in group if i), default=-1) for group in groups
    ]
    runner_up, best = sorted(closeness)[-2:]
    return bool(0 in groups[int(np.argmax(closeness))] and best - runner_up >= _HEADLINE_MARGIN)
