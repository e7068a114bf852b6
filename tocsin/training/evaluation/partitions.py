"""Metrics that compare two partitions of the same items."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import TypeVar

from scipy.optimize import linear_sum_assignment

from tocsin.training.evaluation.scoring import Counts, Metric, harmonic_mean, share

Item = TypeVar("Item")


def clusters_of(labels: Mapping[Item, Hashable]) -> list[set[Item]]:
    """The items of each label. An item whose label is None stands alone."""
    shared: dict[Hashable, set[Item]] = {}
    for item, label in labels.items():
        shared.setdefault(object() if label is None else label, set()).add(item)
    return list(shared.values())


def b_cubed_counts(
    expected: Sequence[Set[Item]], given: Iterable[Set[Item]], name: str = "b_cubed"
) -> dict[str, float]:
    """Counts for the items of `expected`, which may be only some of the clusters."""
    overlaps = [(len(gold & found) ** 2, gold, found) for found in given for gold in expected]
    items = sum(map(len, expected))
    precise = sum(overlap / len(found) for overlap, _, found in overlaps)
    recalled = sum(overlap / len(gold) for overlap, gold, _ in overlaps)
    return _counts(name, (precise, items), (recalled, items))


def conll_counts(
    expected: Sequence[Set[Item]], given: Sequence[Set[Item]], prefix: str = ""
) -> dict[str, float]:
    """Counts for MUC, B-cubed and CEAF-e. They add up over documents, as in the CoNLL scorer."""
    items = sum(map(len, expected))
    links = sum(len(gold & found) - 1 for gold in expected for found in given if gold & found)
    likeness = [[2 * len(g & f) / (len(g) + len(f)) for f in given] for g in expected]
    rows, columns = linear_sum_assignment(likeness, maximize=True)
    aligned = sum(likeness[row][column] for row, column in zip(rows, columns, strict=True))
    return (
        _counts(f"{prefix}muc", (links, items - len(given)), (links, items - len(expected)))
        | b_cubed_counts(expected, given, f"{prefix}b_cubed")
        | _counts(f"{prefix}ceaf_e", (aligned, len(given)), (aligned, len(expected)))
    )


def precision(name: str) -> Metric:
    return share(f"{name} precise", f"{name} given")


def recall(name: str) -> Metric:
    return share(f"{name} recalled", f"{name} expected")


def f1(name: str) -> Metric:
    return lambda counts: harmonic_mean(precision(name)(counts), recall(name)(counts))


def conll(prefix: str = "") -> Metric:
    def mean(counts: Counts) -> float:
        return sum(f1(prefix + name)(counts) or 0 for name in ("muc", "b_cubed", "ceaf_e")) / 3

    return mean


def _counts(
    name: str, precise: tuple[float, float], recalled: tuple[float, float]
) -> dict[str, float]:
    keys = [f"{name} {part}" for part in ("precise", "given", "recalled", "expected")]
    return dict(zip(keys, precise + recalled, strict=True))
