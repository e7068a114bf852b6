"""The chance that an event is real, current, not doubled, and right in type and country."""

import math
from collections.abc import Sequence

from tocsin.schemas.registry import builtin_types
from tocsin.schemas.report import Report, Scene
from tocsin.stages.wording import MOST_TERMS

# Log-odds for each unit of evidence. benchmarks/fit_confidence.py fits them.
WEIGHTS = {
    "bias": -4.87,
    "fit": 0.47,
    "type": 0.69,
    "sources": 1.61,
    "sentences": 0.62,
    "scene_stated": 1.12,
    "town": 0.73,
    "day": 0.90,
}
_LEAST_TO_LIST = 0.6
_PLAIN = 0.75  # the fit of a brief that is listed whatever its confidence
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
    return chance >= _LEAST_TO_LIST or any(map(_is_plain_brief, reports))


def _is_plain_brief(report: Report) -> bool:
    """A headline or a flash has no room for the day, place and detail that bear a report out."""
    return 0 < len(report.context) < MOST_TERMS and report.typing.fit >= _PLAIN


def _log_odds(chance: float) -> float:
    return math.log((chance + _DOUBT) / (1 - chance + _DOUBT))
