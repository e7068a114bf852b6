"""Prints one method's score, and its gain over another on the same cases."""

from collections.abc import Sequence

from tocsin.training.evaluation.scoring import Case, Counts, Metric, summarise


def answers(expected: Sequence[object], given: Sequence[object]) -> list[Counts]:
    return [{pair: 1} for pair in zip(expected, given, strict=True)]


def compare(
    name: str, metric: Metric, method: Sequence[Counts], baseline: Sequence[Counts], note: str = ""
) -> None:
    """Both are scored on each resample, so the gain's 95% interval is narrower than a score's."""
    cases = [
        Case({(side, key): n for side, counts in enumerate(pair) for key, n in counts.items()}, {})
        for pair in zip(method, baseline, strict=True)
    ]

    def score(counts: Counts, wanted: int = 0) -> float:
        return metric({key: n for (side, key), n in counts.items() if side == wanted}) or 0

    metrics = {"score": score, "gain": lambda counts: score(counts) - score(counts, 1)}
    own, gain = summarise(name, cases, metrics).scores.values()
    interval = f"({gain.low:+.3f} to {gain.high:+.3f})"
    print(f"  {name:<46} {own.value:.3f}  {gain.value:+.3f} {interval}  {note}", flush=True)
