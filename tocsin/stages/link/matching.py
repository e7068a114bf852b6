"""Weighs the evidence that two sets of reports tell of one incident."""

import math
from collections.abc import Mapping
from datetime import date

from tocsin.schemas.report import Report
from tocsin.stages.agreement import type_agreement
from tocsin.stages.geography import APART, nearness
from tocsin.stages.link.profile import Profile
from tocsin.stages.link.settle import Verdict
from tocsin.stages.wording import is_copy, term_similarity

# Log-odds for each unit of evidence. benchmarks/fit_linker.py fits them.
WEIGHTS = {
    "bias": -5.64,
    "meaning": 5.73,
    "words": 3.78,
    "context": 4.83,
    "other_names": -1.89,
    "other_language": 2.38,
    "in_passing": 1.50,
    "other_type": -2.50,
    "other_type_afresh": -1.81,
    "other_sort_afresh": -1.50,
    "same_town": 1.50,
    "same_region": 2.48,
    "same_country": 0.76,
    "unknown": 0.00,
    "other_town": -1.00,
    "other_region": -0.63,
    "abroad": -1.50,
    "elsewhere": -3.00,
    "elsewhere_in_brief": -8.00,
    "another_day": -3.00,
    "another_day_in_brief": -8.00,
    "same_day": 1.04,
    "other_day": 0.00,
    "reported_before": -0.71,
    "stated_days_apart": -0.53,
    "just_after": 0.50,
    "days_apart": -2.26,
    "one_undated": -3.00,
    "same_toll": 1.63,
    "toll_fell": -2.65,
    "same_article": 4.00,
    "same_round_up": -1.00,
}
_UNREST = (
    "peaceful_protest",
    "protest_with_intervention",
    "excessive_force_against_protesters",
    "violent_demonstration",
)
_MOST_MEANING = 0.85
_MOST_WORDS = 0.4
_MOST_CONTEXT = 0.6
_FEW_NAMES = 0.25


def affinity(first: Profile, second: Profile) -> float:
    """Above zero, they are taken for one incident."""
    if first.embedding.encoder != second.embedding.encoder:
        return -math.inf
    return round(sum(WEIGHTS[name] * value for name, value in evidence(first, second).items()), 3)


def evidence(first: Profile, second: Profile) -> dict[str, float]:
    one, other = first.verdict, second.verdict
    closest = (first.stories @ second.stories.T).max()
    words = term_similarity(first.terms, second.terms)
    # A follow-up that only alludes to its incident has no type to speak of.
    plainness = min(one.fit, other.fit)
    later = max(first, second, key=lambda profile: profile.verdict.reports[0].order)
    afresh = not later.follows_up
    is_edit = _is_edit(first, second)  # it may correct the place or the day
    elsewhere = not is_edit and _are_elsewhere(first, second)
    another_day = not is_edit and _are_on_two_days(first, second)
    # A brief has one place and one day. In a long article, the wrong one may have been read.
    brevity = max(first.brevity, second.brevity)
    context = term_similarity(first.context, second.context)
    other_language = first.languages.isdisjoint(second.languages)
    broad_agreement = type_agreement(_broadly(one.scores), _broadly(other.scores))
    return {
        "bias": 1,
        **likeness(float(first.centre @ second.centre + closest) / 2, words, context),
        "other_names": max(1 - context / _FEW_NAMES, 0) * (not brevity and not other_language),
        "other_language": other_language,
        "in_passing": later.is_in_passing,
        "other_type": (1 - type_agreement(one.scores, other.scores)) * plainness,
        "other_type_afresh": (1 - broad_agreement) * plainness * afresh,
        "other_sort_afresh": abs(one.fit - other.fit) * afresh,
        nearness(one.scene, other.scene): 1,
        "elsewhere": elsewhere,
        "elsewhere_in_brief": elsewhere * brevity,
        **_timing(one, other),
        "another_day": another_day,
        "another_day_in_brief": another_day * brevity,
        # An undated report is compared with the events of all time, not of a few days.
        "one_undated": bool(one.reports[-1].published) != bool(other.reports[-1].published),
        "same_toll": bool(first.killed & second.killed) + bool(first.injured & second.injured),
        "toll_fell": _toll_fell(first, second) or _toll_fell(second, first),
        "same_article": is_edit,
        "same_round_up": not is_edit and not first.keys.isdisjoint(second.keys),
    }


def likeness(meaning: float, words: float, context: float) -> dict[str, float]:
    """Capped, because one outlet tells of two incidents in nearly the same words."""
    return {
        "meaning": min(meaning, _MOST_MEANING),
        "words": math.sqrt(min(words, _MOST_WORDS)),
        "context": min(context, _MOST_CONTEXT),
    }


def _broadly(scores: Mapping[str, float]) -> dict[str, float]:
    """One protest may be peaceful in the first report of it, and a riot in the next."""
    apart = {name: chance for name, chance in scores.items() if name not in _UNREST}
    return apart | {"": sum(scores.get(name, 0) for name in _UNREST)}


def _are_elsewhere(first: Profile, second: Profile) -> bool:
    """Whether each has a town of its own, and neither so much as names the other's."""
    one, other = first.verdict.scene, second.verdict.scene
    if not (one and one.town and other and other.town) or nearness(one, other) not in APART:
        return False
    if one.town == other.town:  # namesakes, and one may be the wrong one
        return False
    return not first.names(other.town) and not second.names(one.town)


def _are_on_two_days(first: Profile, second: Profile) -> bool:
    """Whether each gives a day of its own, and the later does not look back."""
    one, other = first.verdict.stated_day, second.verdict.stated_day
    if not one or not other or one == other:
        return False
    if first.verdict.reports[0].sketch == second.verdict.reports[0].sketch:
        return False  # "today" in a copy that was published a day late
    overnight = abs((one - other).days) == 1 and bool(first.killed & second.killed)
    return not overnight and not (first if one > other else second).follows_up


def _timing(one: Verdict, other: Verdict) -> dict[str, float]:
    if not one.day or not other.day:
        return {}
    gap = abs((one.day - other.day).days)
    if one.stated_day and other.stated_day:
        return {"other_day": 1, "stated_days_apart": math.log(gap)} if gap else {"same_day": 1}
    earlier, later = sorted((one, other), key=lambda verdict: verdict.day or date.min)
    if later.stated_day and gap:
        return {"reported_before": 1, "stated_days_apart": math.log(gap)}
    # A day of publication may well be the day after.
    return {"days_apart": math.log(max(gap, 1)), "just_after": bool(earlier.stated_day) and gap < 2}


def _toll_fell(earlier: Profile, later: Profile) -> bool:
    """Tolls rise, so fewer dead in a later report point to another incident."""
    before, after = earlier.verdict.reports[-1].published, later.verdict.reports[0].published
    if not (before and after and before < after and earlier.killed and later.killed):
        return False
    return max(later.killed) < min(earlier.killed)


def _is_edit(first: Profile, second: Profile) -> bool:
    """Whether they share an article, in two versions of one report."""
    return any(
        one.article.key == other.article.key and _are_versions(one, other)
        for one in first.verdict.reports
        if one.article.key in second.keys
        for other in second.verdict.reports
    )


def _are_versions(one: Report, other: Report) -> bool:
    first, second = one.sentences[0], other.sentences[0]
    in_place = (first.field, first.start) == (second.field, second.start)
    reworded = in_place and is_copy(one.sketch, other.sketch)
    return reworded or term_similarity(one.terms, other.terms) > 0.5
