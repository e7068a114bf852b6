"""Turns counts into scores, with bootstrap intervals and breakdowns.

Every metric is a function of counts that add up over cases, so one routine resamples them all.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

_RESAMPLES = 1000
_SEED = 0

Counts = Mapping[Any, float]
# None stands for a metric with nothing to measure.
Metric = Callable[[Counts], float | None]
Breakdown = dict[str, dict[str, float | None]]


class Case(NamedTuple):
    """What the bootstrap draws: a row, an event or an article."""

    counts: Counts
    groups: Mapping[str, str]  # such as {"language": "es"}
    error: Mapping[str, Any] | None = None


class Score(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Evaluation:
    subject: str  # what was scored, such as "120 rows, 25 types"
    scores: dict[str, Score]
    breakdowns: dict[str, Breakdown]
    errors: list[Mapping[str, Any]]


def summarise(
    subject: str,
    cases: Sequence[Case],
    metrics: Mapping[str, Metric],
    classes: Breakdown | None = None,
) -> Evaluation:
    """Score the cases, whole and by group. `classes` is for classes that cut across cases."""
    counts = total(cases)
    resamples = _resample(cases, list(counts))
    scores = {}
    for name, metric in metrics.items():
        if (value := metric(counts)) is not None:
            drawn = [score for score in map(metric, resamples) if score is not None]
            scores[name] = Score(value, *np.quantile(drawn, [0.025, 0.975]).tolist())
    breakdowns = {"class": classes} if classes else {}
    for grouping in dict.fromkeys(name for case in cases for name in case.groups):
        breakdowns[grouping] = _break_down(cases, grouping, {n: metrics[n] for n in scores})
    return Evaluation(subject, scores, breakdowns, [case.error for case in cases if case.error])


def total(cases: Iterable[Case]) -> Counts:
    counts: dict[Any, float] = defaultdict(float)
    for case in cases:
        for key, count in case.counts.items():
            counts[key] += count
    return dict(counts)


def share(part: Any, whole: Any) -> Metric:
    """The metric that divides one count by another."""
    return lambda counts: counts.get(part, 0) / counts[whole] if counts.get(whole) else None


def harmonic_mean(precision: float | None, recall: float | None) -> float:
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0


def languages(codes: Iterable[str | None]) -> str:
    """The name of the group for a case in these languages, such as "en+es"."""
    return "+".join(sorted({code or "unknown" for code in codes}))


def _resample(cases: Sequence[Case], keys: Sequence[Any]) -> list[Counts]:
    table = np.array([[case.counts.get(key, 0) for key in keys] for case in cases], dtype=float)
    random = np.random.default_rng(_SEED)
    draws = (random.integers(len(cases), size=len(cases)) for _ in range(_RESAMPLES))
    return [dict(zip(keys, table[draw].sum(0).tolist(), strict=True)) for draw in draws if keys]


def _break_down(cases: Sequence[Case], grouping: str, metrics: Mapping[str, Metric]) -> Breakdown:
    groups = defaultdict(list)
    for case in cases:
        groups[case.groups[grouping]].append(case)
    breakdown: Breakdown = {}
    for group, members in sorted(groups.items()):
        counts = total(members)
        breakdown[group] = {"n": len(members)} | {
            n: metric(counts) for n, metric in metrics.items()
        }
    return breakdown
