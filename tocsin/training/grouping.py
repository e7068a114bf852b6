"""Fits the scorer by which an article's sentences are grouped."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from tocsin.errors import TocsinError
from tocsin.models.suite import TransformerModels
from tocsin.read.caching import NoCache
from tocsin.read.draft import Draft
from tocsin.read.embedding import Embedder
from tocsin.read.grouping import Grouping
from tocsin.read.resources import Resources
from tocsin.schemas.article import Arrival, Article
from tocsin.settings import Settings
from tocsin.stages.scorers import Scorer
from tocsin.text.passages import passage, window
from tocsin.training.evaluation import partitions
from tocsin.training.evaluation.scoring import Case, total
from tocsin.training.passages import LabelledPassage, read_passages
from tocsin.training.scorers import Choice, fit_scorer, tensors
from tocsin.training.trained import Trained

_FOLDS = 4
_SHRINKAGE = 0.3
_APART_WEIGHT = 1.5  # such pairs are few
_PUBLISHED = dt.datetime(2026, 3, 4, tzinfo=dt.UTC)  # passages keep no date of their own


class _Example(NamedTuple):
    grouping: Grouping
    incidents: dict[int, int]  # of each sentence that tells of just one


def train(paths: Sequence[Path], settings: Settings, seed: int) -> Trained:
    """On the passages that the reader set aside, since it is surer of those that it has learnt."""
    models = TransformerModels(settings)
    held = [each for each in read_passages(paths) if each.validation]
    examples = list(_examples(held, models, Resources.open(settings)))
    if sum(len(set(each.incidents.values())) > 1 for each in examples) < _FOLDS:
        raise TocsinError(
            "too few rows: one in sixteen is used, and some must tell of several incidents"
        )
    cases: dict[bool, list[Case]] = {True: [], False: []}
    for fold in range(_FOLDS):
        scorer = _fit([each for n, each in enumerate(examples) if n % _FOLDS != fold])
        for grouping, incidents in examples[fold::_FOLDS]:
            expected = partitions.clusters_of(incidents)
            given = [set(group) for group in grouping.clusters(list(incidents), scorer)]
            counts = partitions.conll_counts(expected, given)
            counts |= partitions.conll_counts(expected, [set(incidents)], "one group ")
            cases[len(expected) > 1].append(Case(counts, {}))
    scores: dict[str, float] = {}
    for name, own in (("several", cases[True]), ("all", cases[True] + cases[False])):
        scores[f"{name}_passages"] = len(own)
        scores[f"{name}_conll"] = partitions.conll()(total(own)) or 0
        scores[f"{name}_one_group_conll"] = partitions.conll("one group ")(total(own)) or 0
    return Trained(tensors({"pair": _fit(examples)}), [], scores, encoder=models.encoder)


def _fit(examples: Sequence[_Example]) -> Scorer:
    choices = [
        Choice([grouping.evidence(one, later)], *((0, 1) if same else (None, _APART_WEIGHT)))
        for grouping, incidents in examples
        for one, later in combinations(incidents, 2)
        for same in [incidents[one] == incidents[later]]
    ]
    return fit_scorer(choices, shrinkage=_SHRINKAGE)


def _examples(
    passages: Sequence[LabelledPassage], models: TransformerModels, resources: Resources
) -> Iterator[_Example]:
    embedder = Embedder(models, NoCache())
    for labelled in passages:
        recent = [each for each in labelled.incidents if each.status != "background"]
        told = {
            index: numbers[0]
            for index in range(len(labelled.sentences))
            if len(numbers := [n for n, each in enumerate(recent) if index in each.sentences]) == 1
        }
        title, *body = labelled.sentences
        article = Article(
            title=title, text="\n\n".join(body), published=_PUBLISHED, lang=labelled.lang
        )
        draft = Draft(Arrival(article=article, seen=_PUBLISHED), resources)
        if len(told) < 2 or len(draft.texts) != len(labelled.sentences):
            continue
        while len(draft.readings) < len(draft.texts):
            indices = window(draft.texts, len(draft.readings))
            [readings] = models.read_passages([passage(draft.texts, indices)])
            draft.readings = dict(zip(indices, readings, strict=True)) | draft.readings
        yield _Example(
            Grouping(draft, list(told), embedder.vectors(draft.texts_at(list(told)))), told
        )
