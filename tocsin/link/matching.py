"""Weighs the evidence that two sets of reports tell of one incident."""

import math
from collections.abc import Mapping, Set

from tocsin.link.profile import Profile
from tocsin.schemas.report import LEAST_NEWS
from tocsin.stages.agreement import type_agreement
from tocsin.stages.geography import APART, apart_km, nearness
from tocsin.stages.scorers import Evidence, Scorers
from tocsin.text.terms import is_copy

_HOUR = 3600
_MOST_HOURS = 24 * 60


def affinity(one: Profile, other: Profile, scorers: Scorers) -> float:
    """Log-odds. Above zero, they are taken for one incident."""
    # Cosines mean nothing between two encoders, and something else with a third.
    has_cosines = one.embedding.encoder == other.embedding.encoder == scorers.encoder
    found = evidence(one, other, has_cosines=has_cosines)
    if is_contradicted(found):
        return -math.inf
    return scorers.by_name["affinity" if has_cosines else "affinity_by_words"](found)


def is_contradicted(found: Evidence) -> bool:
    """A brief has one place, day and cause. In a long article, the wrong one may be read."""
    by_others = found["unrest"] > 0.5 and found.get("other_actors") and found.get("other_causes")
    return found["brevity"] > 0.5 and bool(found["elsewhere"] or found["another_day"] or by_others)


def evidence(one: Profile, other: Profile, *, has_cosines: bool) -> dict[str, float]:
    first, later = sorted(
        (one, other), key=lambda each: (each.anchor.news[0].order, each.anchor.news[0].id)
    )
    found = {
        "bias": 1,
        "first_news": first.news,
        "later_news": later.news,
        "first_size": math.log(min(len(first.reports), 16)) / 2,
        "later_size": math.log(min(len(later.reports), 16)) / 2,
        "in_passing": later.is_in_passing or first.is_in_passing,
        "brevity": max(first.brevity, later.brevity),
        "same_owner": not first.owners.isdisjoint(later.owners),
        "same_article": not first.keys.isdisjoint(later.keys),
    }
    if has_cosines:
        found["meaning"] = 2 * float(first.centre @ later.centre) - 1
        found["closest"] = 2 * float((first.stories @ later.stories.T).max()) - 1
    for part in (_wording, _kind, _place, _time, _tolls):
        found |= part(first, later)
    return found


def _wording(first: Profile, later: Profile) -> Evidence:
    is_foreign = first.languages.isdisjoint(later.languages)
    return {
        "words": 2 * math.sqrt(_product(first.terms, later.terms)),
        "context": 2 * math.sqrt(_product(first.context, later.context)),
        "other_language": is_foreign,
        "copy": is_copy(first.anchor.news[0].sketch, later.anchor.news[0].sketch),
        "same_group": not first.groups.isdisjoint(later.groups),
        "other_group": bool(
            first.groups and later.groups and first.groups.isdisjoint(later.groups)
        ),
        **_overlap("actors", first.actors, later.actors, is_foreign),
        **_overlap("targets", first.targets, later.targets, is_foreign),
        **_overlap("causes", first.causes, later.causes, is_foreign),
    }


def _kind(first: Profile, later: Profile) -> Evidence:
    one, other = first.anchor, later.anchor
    # A follow-up that only alludes to its incident has no type to speak of.
    plainness = min(one.fit, other.fit)
    return {
        "other_type": (1 - type_agreement(one.scores, other.scores)) * plainness,
        "other_family": (1 - type_agreement(first.family, later.family)) * plainness,
        "other_sort": abs(one.fit - other.fit),
        "plainness": plainness,
        "unrest": first.family["unrest"] * later.family["unrest"] * plainness,
    }


def _place(first: Profile, later: Profile) -> Evidence:
    one, other = first.anchor.scene, later.anchor.scene
    near = nearness(one, other)
    pairs = (first, later), (later, first)
    is_named = any(a.place_terms & (b.place_terms | b.all_terms) for a, b in pairs)
    is_stated = bool(first.scenes and later.scenes)
    km = apart_km(one, other) if one and other and near in APART else 0
    return {
        near
        if is_stated or near == "unknown"
        else "guessed_apart"
        if near in APART
        else "guessed_near": 1,
        "far": math.log(min(max(km, 30), 1000) / 30) / 2 * is_stated,
        "names_place": is_named,
        "names_town": any(a.town_terms & b.all_terms and not b.town_terms for a, b in pairs),
        "shared_place": any(
            nearness(a, b) in ("same_town", "same_district")
            for a in first.scenes
            for b in later.scenes
        ),
        # Namesakes name each other, and one of them may be the wrong one.
        "elsewhere": is_stated
        and near in APART
        and not is_named
        and bool(first.place_terms and later.place_terms),
    }


def _time(first: Profile, later: Profile) -> Evidence:
    one, other = first.anchor, later.anchor
    began, then = one.news[0].published, other.news[0].published
    found: dict[str, float] = {"another_day": 0}
    if began and then:
        last = max(r.published for r in one.reports if r.published and r.published <= then)
        found["hours_since_first"] = _log_hours((then - began).total_seconds())
        found["hours_since_last"] = _log_hours((then - last).total_seconds())
    else:
        # An undated report is compared with the events of all time, not of a few days.
        found["one_undated" if began or then else "undated"] = 1
    if one.stated_day and other.stated_day:
        gap = abs((one.stated_day - other.stated_day).days)
        found["same_day" if not gap else "next_day" if gap == 1 else "other_day"] = 1
        found["shared_day"] = not first.days.isdisjoint(later.days)
        # "Today" in a copy that was published a day late, or an attack in the night.
        is_excused = gap == 1 and (
            bool(first.killed & later.killed) or one.news[0].sketch == other.news[0].sketch
        )
        is_news = min(first.news, later.news) >= LEAST_NEWS
        found["another_day"] = is_news and not found["shared_day"] and not is_excused
    if other.stated_day and one.first_published:
        found["reported_before"] = other.stated_day > one.first_published
    if one.day and other.day:
        found["days_apart"] = math.log1p(min(abs((one.day - other.day).days), 60)) / 2
    return found


def _tolls(first: Profile, later: Profile) -> Evidence:
    shared = first.killed & later.killed
    found = {
        "same_killed": math.log1p(min(max(shared, default=0), 20)) / 2,
        "same_injured": math.log1p(min(max(first.injured & later.injured, default=0), 20)) / 2,
        "other_injured": bool(
            first.injured and later.injured and not first.injured & later.injured
        ),
        "one_has_dead": bool(first.killed) != bool(later.killed),
        "late_deaths": any(report.more_killed for report in later.anchor.reports),
        # Later news of a grave incident runs on for days.
        "gravity": math.log1p(min(max(first.killed, default=0), 100)) / 3,
    }
    if first.killed and later.killed and not shared:
        change = math.log(max(later.killed) / max(first.killed))
        found |= {
            "other_killed": 1,
            "toll_rose" if change > 0 else "toll_fell": min(abs(change), 3) / 2,
        }
    return found


def _overlap(name: str, one: Set[str], other: Set[str], is_foreign: bool) -> Evidence:
    if not one or not other:
        return {}
    share = len(one & other) / min(len(one), len(other))
    return {f"same_{name}": share, f"other_{name}": not share and not is_foreign}


def _product(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())


def _log_hours(seconds: float) -> float:
    return math.log1p(min(seconds / _HOUR, _MOST_HOURS) / 12) / 2
