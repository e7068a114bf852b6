"""Metrics for labels. Their counts are keyed by (expected label, given label)."""

from collections import defaultdict
from typing import NamedTuple

from tocsin.training.evaluation.scoring import Breakdown, Counts, Metric, harmonic_mean


class _ClassScore(NamedTuple):
    n: int
    precision: float | None
    recall: float | None
    f1: float


def weighted_f1(counts: Counts) -> float | None:
    classes = _classes(counts).values()
    return sum(c.n * c.f1 for c in classes) / sum(c.n for c in classes) if classes else None


def macro_f1(counts: Counts) -> float | None:
    classes = _classes(counts).values()
    return sum(c.f1 for c in classes) / len(classes) if classes else None


def class_f1(label: str) -> Metric:
    return lambda counts: found.f1 if (found := _classes(counts).get(label)) else None


def by_class(counts: Counts) -> Breakdown:
    return {label: score._asdict() for label, score in sorted(_classes(counts).items())}


def _classes(counts: Counts) -> dict[str, _ClassScore]:
    """Each label that was expected or given at least once."""
    expected: dict[str, float] = defaultdict(float)
    given: dict[str, float] = defaultdict(float)
    for key, count in counts.items():
        if isinstance(key, tuple) and count:
            expected[key[0]] += count
            given[key[1]] += count
    classes = {}
    for label in expected | given:
        hits = counts.get((label, label), 0)
        precision = hits / given[label] if given[label] else None
        recall = hits / expected[label] if expected[label] else None
        f1 = harmonic_mean(precision, recall)
        classes[label] = _ClassScore(int(expected[label]), precision, recall, f1)
    return classes
