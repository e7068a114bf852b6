"""Weighs the evidence that two sets of reports tell of one incident."""

import math

from tocsin.schemas.vector import unpack
from tocsin.stages.geography import nearness
from tocsin.stages.link.profile import Profile
from tocsin.stages.link.settle import Verdict
from tocsin.stages.wording import term_similarity

# Log-odds for each unit of evidence. docs/pipeline.md says how they were chosen.
WEIGHTS = {
    "bias": -9.0,
    "meaning": 9.0,
    "words": 10.0,
    "type": 1.0,
    "same_town": 3.0,
    "same_region": 1.5,
    "same_country": 0.7,
    "unknown": 0.0,
    "other_town": -4.5,
    "other_region": -4.5,
    "abroad": -4.5,
    "same_day": 1.0,
    "stated_days_apart": -3.5,
    "days_apart": -1.0,
    "same_toll": 1.0,
    "same_article": 2.0,
}


def affinity(first: Profile, second: Profile) -> float:
    """Above zero, they are taken for one incident."""
    if first.embedding.encoder != second.embedding.encoder:
        return -math.inf
    return round(sum(WEIGHTS[name] * value for name, value in evidence(first, second).items()), 3)


def evidence(first: Profile, second: Profile) -> dict[str, float]:
    one, other = first.verdict, second.verdict
    centres = unpack(first.embedding.story) @ unpack(second.embedding.story)
    closest = (first.stories @ second.stories.T).max()
    return {
        "bias": 1,
        "meaning": float(centres + closest) / 2,
        "words": term_similarity(first.terms, second.terms),
        "type": sum(math.sqrt(s * other.scores.get(name, 0)) for name, s in one.scores.items()),
        nearness(one.scene, other.scene): 1,
        **_timing(one, other),
        "same_toll": bool(first.killed & second.killed) + bool(first.injured & second.injured),
        "same_article": _is_edit(first, second),
    }


def _timing(one: Verdict, other: Verdict) -> dict[str, float]:
    if not one.day or not other.day:
        return {}
    gap = abs((one.day - other.day).days)
    if one.stated_day and other.stated_day:
        return {"stated_days_apart": math.log1p(gap)} if gap else {"same_day": 1}
    # A day of publication may well be the day after.
    return {"days_apart": math.log(max(gap, 1))}


def _is_edit(first: Profile, second: Profile) -> bool:
    """Whether they share an article, in versions that open alike."""
    return any(
        one.article.key == other.article.key and term_similarity(one.terms, other.terms) > 0.5
        for one in first.verdict.reports
        if one.article.key in second.keys
        for other in second.verdict.reports
    )
