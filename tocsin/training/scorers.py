"""Fits the small scorers, which choose one of several candidates or none."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from tocsin.models.checkpoint import Tensors
from tocsin.stages.scorers import Doubles, Evidence, Scorer


class Choice(NamedTuple):
    """With one candidate, this is a question of yes or no."""

    candidates: Sequence[Evidence]
    right: int | None
    weight: float = 1


def fit_scorer(
    choices: Sequence[Choice], *, shrinkage: float, hidden: int = 0, seed: int = 0
) -> Scorer:
    """Make the right choices likeliest, by a softmax in which choosing none scores zero."""
    choices = [choice for choice in choices if choice.candidates]
    rows = [row for choice in choices for row in choice.candidates]
    names = sorted({name for row in rows for name in row})
    table = np.array([[row.get(name, 0) for name in names] for row in rows], float)
    sizes = np.array([len(choice.candidates) for choice in choices])
    starts = sizes.cumsum() - sizes
    importance = np.array([choice.weight for choice in choices])
    wanted = np.zeros(len(rows))
    for start, choice in zip(starts, choices, strict=True):
        if choice.right is not None:
            wanted[start + choice.right] = choice.weight

    def unpack(values: Doubles) -> tuple[Doubles, Doubles]:
        weights, output = np.split(values, [len(values) - hidden])
        return weights.reshape(len(names), 1 + hidden), output

    def loss(values: Doubles) -> tuple[float, Doubles]:
        weights, output = unpack(values)
        sums = table @ weights
        units = np.tanh(sums[:, 1:])
        scores = sums[:, 0] + units @ output
        top = np.maximum(np.maximum.reduceat(scores, starts), 0)
        odds = np.exp(scores - top.repeat(sizes))
        totals = np.add.reduceat(odds, starts) + np.exp(-top)
        total = importance @ (np.log(totals) + top) - wanted @ scores
        error = odds * (importance / totals).repeat(sizes) - wanted
        by_sum = np.column_stack([error, error[:, None] * output * (1 - units**2)])
        slope = np.concatenate([(table.T @ by_sum).ravel(), error @ units])
        return total + shrinkage * values @ values, slope + 2 * shrinkage * values

    start = np.random.default_rng(seed).normal(0, 0.1, len(names) * (1 + hidden) + hidden)
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 300})
    return Scorer(names, *unpack(fitted.x))


def mean_of(scorers: Sequence[Scorer]) -> Scorer:
    """One scorer that gives the mean of these, which have the same names."""
    linear = np.mean([each.weights[:, :1] for each in scorers], axis=0)
    weights = np.hstack([linear, *(each.weights[:, 1:] for each in scorers)])
    output = np.concatenate([each.output for each in scorers]) / len(scorers)
    return Scorer(scorers[0].names, weights, output)


def tensors(scorers: Mapping[str, Scorer]) -> Tensors:
    return {
        key: np.asarray(values)
        for name, scorer in scorers.items()
        for key, values in scorer.tensors(name).items()
    }
