"""Whether a group of incidents is of a kind that the usual news seldom has."""

import math
from collections.abc import Iterable

from tocsin.alerts.emerging_groups import Group
from tocsin.alerts.everyday import Everyday
from tocsin.schemas.vector import Floats

_LEAST_INCIDENTS = 3
_COMMON = 0.57  # the crowding around an incident or a group of a usual kind
_UNKNOWN_CROWDING = 0.4
_KNOWN = 0.59  # the mean cosine of a member and an everyday kind or a built-in type
_COHERENT = 0.54
# What each piece of evidence is worth, in cosines of tightness.
_CROWDING, _KEYWORD, _MISFITS, _ACCIDENTS, _ONLY_THREE = 2.0, 0.21, 0.1, 0.22, 0.18
_NOVEL = -0.28
_STRAY = 0.05  # a larger group that loses more than this has taken in an incident of another kind


def is_common(vector: Floats, everyday: Everyday) -> bool:
    return (everyday.crowding(vector[None]) or 0) >= _COMMON


def novel(groups: Iterable[Group], everyday: Everyday) -> list[Group]:
    """Those of a growing group's stages that stand out most, the largest first."""
    stages = []
    for group in groups:
        if len(group.members) >= _LEAST_INCIDENTS:
            crowding = everyday.crowding(group.vectors)
            if (crowding or 0) >= _COMMON:
                break
            stages.append((_novelty(group, crowding, everyday), group))
    least = max([_NOVEL, *(novelty - _STRAY for novelty, _ in stages)])
    return [group for novelty, group in reversed(stages) if novelty >= least]


def _novelty(group: Group, crowding: float | None, everyday: Everyday) -> float:
    shared = (share * everyday.rarity(word) for word, share in group.keywords.items())
    coherence = group.tightness + _KEYWORD * max(shared, default=0) ** 2
    # With no sample for this kind model, a kind that has a type may be as usual as any.
    may_be_usual = crowding is None and group.misfit_share < 0.5
    if may_be_usual or coherence < _COHERENT or everyday.likeness(group.vectors) >= _KNOWN:
        return -math.inf
    return (
        coherence
        - _CROWDING * (_UNKNOWN_CROWDING if crowding is None else crowding)
        + _MISFITS * group.misfit_share
        - _ACCIDENTS * group.everyday_share
        - _ONLY_THREE * (len(group.members) == _LEAST_INCIDENTS)
    )
