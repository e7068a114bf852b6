"""Fits the weights in tocsin/stages/link/matching.py, and prints them.

    python -m benchmarks.fit_linker LABELLED.jsonl [CLUSTERED.jsonl.gz ...]

It reads Tocsin's own invented weeks and fortnights; unrelated incidents from LABELLED, crowded
together as on a busy feed; and any files of articles with an `event` field, such as the training
parts of GVC and ECB+. Each report, in order, chooses between starting an event and joining one of
the right events so far. The weights make the right choices likeliest.
"""

import argparse
import datetime as dt
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.answer_keys import Keyed, invented
from tocsin.schemas.article import Article
from tocsin.schemas.report import Report
from tocsin.settings import Settings
from tocsin.stages.link.matching import WEIGHTS, evidence
from tocsin.stages.link.profile import Profile
from tocsin.training.evaluation import pipeline
from tocsin.training.rows import read_rows

NAMES = list(WEIGHTS)
# The weeks are small, but they alone have what users see: many types, places and languages.
WEEK_WEIGHT = 6
CROWD = 600
CROWD_WEIGHT = 2
# If an incident's first report joins another event, its later reports follow.
FIRST_REPORT_WEIGHT = 3
SHRINKAGE = 0.05
CANDIDATES = 20
# What the data is too thin to teach, such as edited articles and incidents told in the same words.
BOUNDS = {
    "in_passing": (0, 1.5),
    "other_type": (-2.5, -1.5),
    "same_article": (4, None),
    "same_round_up": (None, -1),
    "unknown": (0, 0),
    "other_town": (None, -1),
    "other_type_afresh": (None, -1.5),
    "other_sort_afresh": (None, -1.5),
    "same_town": (1.5, None),
    "same_day": (0.5, None),
    "just_after": (0, 0.5),
    "same_country": (0, None),
    "same_toll": (0.5, None),
    "other_day": (None, 0),
    "reported_before": (None, 0),
    "one_undated": (None, -3),
    "abroad": (None, -1.5),
    "elsewhere": (None, -3),
    "elsewhere_in_brief": (None, -8),
    "another_day": (None, -3),
    "another_day_in_brief": (None, -8),
}


class Clustered(Article):
    event: str


class Labelled(Article):
    label: str


class Choice(NamedTuple):
    evidence: np.ndarray  # a row for each event, after one of zeros for starting a new one
    right: int
    weight: float


def week(rows: Sequence[Keyed]) -> list[Choice]:
    return choices([(report, (incident or report).id) for report, incident in rows], WEEK_WEIGHT)


def corpus(path: Path) -> list[Choice]:
    rows = sorted(read_rows([path], Clustered), key=lambda r: str(r.published or dt.date.min))
    reports = pipeline.reports(Settings.load(), rows)
    labelled = [(each[0], row.event) for each, row in zip(reports, rows, strict=True) if each]
    return choices(labelled, 1)


def crowd(path: Path) -> list[Choice]:
    rows = [row for row in read_rows([path], Labelled) if row.label != "no_event"]
    start, step = dt.datetime(2026, 3, 1, tzinfo=dt.UTC), dt.timedelta(days=14) / CROWD
    articles = [
        Article(text=row.text, published=start + number * step)
        for number, row in enumerate(random.Random(0).sample(rows, CROWD))
    ]
    reports = [r for each in pipeline.reports(Settings.load(), articles, False) for r in each]
    return choices([(report, report.id) for report in reports], CROWD_WEIGHT, first_weight=1)


def choices(
    labelled: Sequence[tuple[Report, str]], weight: float, first_weight: float = FIRST_REPORT_WEIGHT
) -> list[Choice]:
    members: dict[str, list[Report]] = defaultdict(list)
    events: dict[str, Profile] = {}
    made = []
    for report, name in labelled:
        own = Profile([report])
        near = sorted(events, key=lambda other: -(events[other].centre @ own.centre))[:CANDIDATES]
        rows = [{}, *(evidence(own, events[other]) for other in near)]
        table = np.array([[row.get(term, 0) for term in NAMES] for row in rows], float)
        right = near.index(name) + 1 if name in near else 0
        made.append(Choice(table, right, weight * (1 if right else first_weight)))
        members[name].append(report)
        events[name] = Profile(members[name])
    return made


def fit(made: Sequence[Choice]) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
        for table, right, weight in made:
            chances = (scores := table @ weights) - logsumexp(scores)
            total -= weight * chances[right]
            slope = slope + weight * (np.exp(chances) @ table - table[right])
        return total, slope

    bounds = [BOUNDS.get(name, (None, None)) for name in NAMES]
    return minimize(loss, np.array(list(WEIGHTS.values())), jac=True, bounds=bounds).x


def accuracy(made: Sequence[Choice], weights: np.ndarray) -> float:
    return float(np.mean([(table @ weights).argmax() == right for table, right, _ in made]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("clustered", nargs="*", type=Path)
    given = parser.parse_args()
    sets = {name: week(rows) for name, rows in invented().items()}
    sets |= {path.name: corpus(path) for path in given.clustered}
    sets[given.labelled.name] = crowd(given.labelled)
    weights = fit([choice for made in sets.values() for choice in made])
    for name, made in sets.items():
        unseen = fit([choice for other in sets if other != name for choice in sets[other]])
        right = f"{accuracy(made, weights):.3f}, or {accuracy(made, unseen):.3f} if left out"
        print(f"# {name}: {len(made)} choices, right in {right}")
    for name, weight in zip(NAMES, weights, strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
