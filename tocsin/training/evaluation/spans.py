"""Compares the spans of given causal relations with the expected ones."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product

from scipy.optimize import linear_sum_assignment

from tocsin.training.evaluation.scoring import Counts, Metric

# A relation is its spans, each a role with a start and an end.
Spans = list[tuple[str, int, int]]
ROLES = ("cause", "effect", "signal")

_TOKEN = re.compile(r"\w+|[^\w\s]")


def pair_at_best(
    expected: Sequence[Spans], given: Sequence[Spans], merit: Callable[[Spans, Spans], float]
) -> list[tuple[Spans, Spans]]:
    """Pair the n expected relations with the first n given, or with none if those run out."""
    first = [*given, *([] for _ in expected)][: len(expected)]
    merits = [[merit(gold, found) for found in first] for gold in expected]
    rows, columns = linear_sum_assignment(merits, maximize=True)
    return [(expected[row], first[column]) for row, column in zip(rows, columns, strict=True)]


def fair_counts(expected: Spans, given: Spans) -> Counter[str]:
    """FairEval: a near miss is one fault, half a false positive and half a false negative."""
    counts = Counter(f"{role} hits" for role, *_ in set(expected) & set(given))
    gold, found = sorted(set(expected) - set(given)), sorted(set(given) - set(expected))
    # Signals are a layer of their own, since they often lie inside a cause or an effect.
    near = [
        (one, other)
        for one, other in product(gold, found)
        if max(one[1], other[1]) < min(one[2], other[2])
        and (one[0] == "signal") == (other[0] == "signal")
    ]
    unmatched_gold, unmatched_found = set(gold), set(found)
    near.sort(key=lambda pair: (pair[0][1:] != pair[1][1:], pair[0][0] != pair[1][0]))
    # Spans are matched one to one first; a span left over may then share another's partner.
    for needed in (all, any):
        for one, other in near:
            if needed([one in unmatched_gold, other in unmatched_found]):
                counts[f"{one[0]} faults"] += 1
                unmatched_gold.discard(one)
                unmatched_found.discard(other)
    counts.update(f"{role} faults" for role, *_ in [*unmatched_gold, *unmatched_found])
    return counts


def fair_f1(*roles: str) -> Metric:
    def f1(counts: Counts) -> float | None:
        hits = sum(counts.get(f"{role} hits", 0) for role in roles)
        faults = sum(counts.get(f"{role} faults", 0) for role in roles)
        return 2 * hits / (2 * hits + faults) if hits + faults else None

    return f1


def exact_counts(expected: Sequence[Spans], given: Sequence[Spans]) -> dict[str, int]:
    """Twice the causes and effects that match, and all those on both sides: their ratio is F1."""
    gold, found = (
        Counter(span for spans in side for span in spans if span[0] != "signal")
        for side in (expected, given)
    )
    return {"exact hits": 2 * (gold & found).total(), "exact spans": gold.total() + found.total()}


def token_roles(text: str, spans: Spans) -> list[str]:
    """Cause, effect or neither, for each word and each mark of punctuation."""
    return [
        next(
            (role for role, start, end in spans if role != "signal" and start <= at < end),
            "neither",
        )
        for at in (token.start() for token in _TOKEN.finditer(text))
    ]
