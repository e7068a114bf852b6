"""The chance that an event is real, current, not doubled, and right in type and country."""

import math

from tocsin.link.settle import Consensus
from tocsin.schemas.event import EventStatus
from tocsin.schemas.registry import BUILTIN_NAMES
from tocsin.schemas.report import LEAST_FIT, LEAST_NEWS
from tocsin.stages.families import STRATEGIC, UNREST
from tocsin.stages.geography import FINENESS
from tocsin.stages.scorers import Evidence, Scorers
from tocsin.text.terms import MOST_TERMS

LEAST_TO_LIST = 0.5
_LEAST_IF_MINOR = 0.65  # less is lost if a strategic event or a passing mention waits for review
_PLAIN = 0.8  # how sure the models are of a brief that is listed whatever its confidence
_DOUBT = 0.01  # the models are never as sure as they say


def judge(consensus: Consensus, scorers: Scorers) -> tuple[float, EventStatus]:
    """An event's confidence and status."""
    chance = 1 / (1 + math.exp(-scorers.by_name["confidence"](evidence(consensus))))
    if consensus.added_type and not consensus.builtin_type:
        return round(consensus.added[consensus.added_type], 2), "automatic"
    # The scorer knows only of events that fit a type, so another's is no more than its fit.
    if consensus.fit < LEAST_FIT:
        return round(min(chance, consensus.fit), 2), "automatic"
    return round(chance, 2), "automatic" if is_worth_listing(consensus, chance) else "doubtful"


def is_worth_listing(consensus: Consensus, chance: float) -> bool:
    # The scorer was fitted neither on added types nor on input that the user has vouched for.
    if consensus.best not in BUILTIN_NAMES or any(report.filtered for report in consensus.reports):
        return True
    if consensus.added_type and consensus.news[0].news >= LEAST_NEWS:
        return True
    # A headline or a line from the field has no room for the detail that bears a report out.
    # Most briefs that look like arrests or agreements are of crime or of diplomacy.
    is_plain = consensus.best not in STRATEGIC and any(
        0 < len(report.context) < MOST_TERMS and min(report.typing.fit, report.news) >= _PLAIN
        for report in consensus.news
    )
    is_minor = consensus.best in STRATEGIC or all(report.in_passing for report in consensus.news)
    least = _LEAST_IF_MINOR if is_minor else LEAST_TO_LIST
    return is_plain or (chance >= least and consensus.news[0].news >= LEAST_NEWS)


def evidence(consensus: Consensus) -> Evidence:
    news, scene = consensus.news, consensus.scene
    first, day = consensus.first_published, consensus.stated_day
    return {
        "bias": 1,
        "fit": _log_odds(consensus.fit),
        "type": _log_odds(consensus.scores.get(consensus.best, 0)),
        "news": _log_odds(max(report.news for report in news)),
        "headline_news": max(report.headline_news for report in news),
        "background": min(report.background for report in news),
        "sources": math.log(len(consensus.sources)),
        "reports": math.log(min(len(consensus.reports), 8)),
        "sentences": math.log(max(report.incident_sentences for report in news) or 1),
        "in_passing": all(report.in_passing for report in news),
        "in_headline": any(r.sentences[0].field == "title" or not r.article.title for r in news),
        "scene_stated": any(report.scene_stated for report in news),
        "district": bool(scene and FINENESS[scene.precision] >= FINENESS["district"]),
        "day": bool(day),
        "age": math.log(min(max((first - day).days, 1), 30)) if first and day else 0,
        "toll": any(report.killed or report.injured for report in news),
        "actors": any(report.actors for report in news),
        "cause": any(report.causes for report in news),
        "unrest": sum(consensus.scores.get(name, 0) for name in UNREST),
        "strategic": sum(consensus.scores.get(name, 0) for name in STRATEGIC),
    }


def _log_odds(chance: float) -> float:
    """Scaled to about the size of the other evidence."""
    return math.log((chance + _DOUBT) / (1 - chance + _DOUBT)) / 3
