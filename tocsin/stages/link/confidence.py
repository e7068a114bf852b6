"""The chance that an event is real, current, not doubled, and right in type and country."""

import math
from collections.abc import Sequence

from tocsin.schemas.registry import builtin_types
from tocsin.schemas.report import Report, Scene

# Log-odds for each unit of evidence. benchmarks/fit_confidence.py fits them.
WEIGHTS = {
    "bias": -4.08,
    "fit": 0.47,
    "type": 0.73,
    "sources": 0.96,
    "sentences": 0.41,
    "scene_stated": 1.11,
    "town": 0.86,
    "day": 0.41,
}
_LEAST_TO_LIST = 0.5
_LEAST_IN_PASSING = 0.7  # an incident that matters gets an article of its own, and is listed then
_LEAST_UNPLACED = 0.25  # it has no country to be right about, but neither can it be misplaced
_BUILTIN = frozenset(kind.name for kind in builtin_types())
_DOUBT = 0.01  # the models are never as sure as they say


def evidence(
    reports: Sequence[Report], *, fit: float, share: float, sources: int, scene: Scene | None
) -> dict[str, float]:
    """`share` is that of the best type, and `fit` the chance that any type is right."""
    return {
        "bias": 1,
        "fit": _log_odds(fit),
        "type": _log_odds(share),
        "sources": math.log(sources),
        "sentences": math.log(max(report.telling for report in reports) or 1),
        "scene_stated": any(report.scene_stated for report in reports),
        "town": bool(scene and scene.town),
        "day": any(report.day for report in reports),
    }


def confidence(evidence: dict[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(WEIGHTS[name] * value for name, value in evidence.items())))


def is_worth_listing(reports: Sequence[Report], kind: str, chance: float) -> bool:
    # The weights were fitted neither on added types nor on input that the user has vouched for.
    if kind not in _BUILTIN or any(report.filtered for report in reports):
        return True
    if is_in_passing(reports):
        return chance >= _LEAST_IN_PASSING
    return chance >= (_LEAST_TO_LIST if any(r.scene for r in reports) else _LEAST_UNPLACED)


def is_in_passing(reports: Sequence[Report]) -> bool:
    return all(report.in_passing for report in reports)


def _log_odds(chance: float) -> float:
    return math.log((chance + _DOUBT) / (1 - chance + _DOUBT))
