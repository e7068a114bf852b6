"""Fits the scorers of types that are added at run time.

Narrow types, such as a protest by lawyers, are labelled on the desks' articles. Broad ones are the
crisis pack's, on the labelled rows that the classifier set aside.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel
from sklearn.metrics import f1_score

from tocsin.errors import TocsinError
from tocsin.models.suite import TransformerModels
from tocsin.read.added_types import AddedType, Likeness, Subject
from tocsin.read.caching import MemoryCache
from tocsin.read.embedding import Embedder
from tocsin.read.entailment import entail
from tocsin.read.typer import unscored
from tocsin.schemas.registry import EventType
from tocsin.schemas.report import LEAST_FIT, Report
from tocsin.settings import Settings
from tocsin.sources.packs import read_pack
from tocsin.stages.scorers import Evidence, Scorer, Scorers
from tocsin.training.desks import read_desk
from tocsin.training.evaluation import pipeline
from tocsin.training.evaluation.forms import ArticleRow
from tocsin.training.labelled import read_examples
from tocsin.training.rows import OWN_DATA, read_rows
from tocsin.training.scorers import Choice, fit_scorer, tensors
from tocsin.training.trained import Trained

_SHRINKAGE = 0.05
_BROAD_WEIGHT = 0.25  # there are many more of these rows, and users add few such types
# A false event is seen in the preview and answered, while a missed one is not seen at all.
_MISS_WEIGHT = 2.2
_SET_ASIDE = 4  # one narrow type in this many


class _NarrowType(BaseModel):
    """`yes` and `unsure` are articles, as `DESK/ID`, by what their first reports tell of."""

    name: str
    phrases: tuple[str, ...]
    yes: set[str]
    unsure: set[str]


class _Labelled(NamedTuple):
    kind: EventType
    subjects: list[Subject]
    truth: list[bool]
    weight: float


def train(paths: Sequence[Path], settings: Settings, seed: int) -> Trained:
    """Folders are desks. Files hold their articles, or the classifier's rows."""
    files = [path for path in paths if not path.is_dir()]
    pool = {str(row.id): row for row in read_rows(files, ArticleRow)}
    reports = {
        f"{desk.name}/{own[0].article.id}": own[0]
        for desk in (read_desk(path, pool) for path in paths if path.is_dir())
        for own in pipeline.reports(settings, desk.articles, keep_all=False)
        if own
    }
    held = [(each.text, each.label) for each in read_examples(files) if each.validation]
    return fit(reports, held, TransformerModels(settings))


def fit(
    reports: Mapping[str, Report], held: Sequence[tuple[str, str]], models: TransformerModels
) -> Trained:
    cache = MemoryCache()
    embedder, ask = Embedder(models, cache), partial(entail, models=models, cache=cache)

    def added(each: _Labelled, scorers: dict[str, Scorer]) -> AddedType:
        return AddedType(each.kind, models, embedder, Scorers(scorers, None), ask)

    narrow = list(_narrow(reports))
    aside = narrow[::_SET_ASIDE]
    kept = [each for n, each in enumerate(narrow) if n % _SET_ASIDE]
    blank = dict.fromkeys(["quick", "full"], Scorer.blank())
    cases = [
        (kind, likeness, right, each.weight)
        for each in [*kept, *_broad(held, models, embedder)]
        for kind in [added(each, blank)]
        for likeness, right in _near(kind, each)
    ]
    if not any(right for _, _, right, _ in cases):
        raise TocsinError("no row is of a type to learn from: give Tocsin's own desks and pools")
    quick = fit_scorer(
        [_choice(likeness.evidence, right, weight) for _, likeness, right, weight in cases],
        shrinkage=_SHRINKAGE,
    )
    full = [
        _choice({**likeness.evidence, **answer}, right, weight)
        for kind, likeness, right, weight in cases
        for answer in kind.entailment([likeness], [quick(likeness.evidence)], [{}])
        if answer
    ]
    scorers = {"quick": quick, "full": fit_scorer(full, shrinkage=_SHRINKAGE)}
    scores = [_f1(added(each, scorers), each) for each in aside if any(each.truth)]
    validation = {"mean_f1": fmean(scores)} if scores else {}
    return Trained(tensors(scorers), [], validation, encoder=models.kind_model)


def _narrow(reports: Mapping[str, Report]) -> Iterator[_Labelled]:
    for row in read_rows([OWN_DATA / "added_types.jsonl"], _NarrowType):
        settled = [name for name in reports if name not in row.unsure]
        subjects = [Subject.of(reports[name]) for name in settled]
        kind = EventType(name=row.name, phrases=row.phrases)
        yield _Labelled(kind, subjects, [name in row.yes for name in settled], 1)


def _broad(
    held: Sequence[tuple[str, str]], models: TransformerModels, embedder: Embedder
) -> Iterator[_Labelled]:
    texts = [text for text, _ in held]
    vectors = (each.vector for each in embedder.kinds(texts))
    subjects = list(map(Subject, texts, vectors, map(unscored, models.read(texts))))
    for kind in read_pack("crisis"):
        truth = [label == kind.name for _, label in held]
        yield _Labelled(kind.model_copy(update={"examples": ()}), subjects, truth, _BROAD_WEIGHT)


def _near(kind: AddedType, labelled: _Labelled) -> Iterator[tuple[Likeness, bool]]:
    for subject, is_right in zip(labelled.subjects, labelled.truth, strict=True):
        if kind.is_near(subject):
            yield kind.likeness(subject), is_right


def _choice(evidence: Evidence, is_right: bool, weight: float) -> Choice:
    return (
        Choice([evidence], 0, weight * _MISS_WEIGHT)
        if is_right
        else Choice([evidence], None, weight)
    )


def _f1(kind: AddedType, labelled: _Labelled) -> float:
    chances = kind.chances(labelled.subjects, [{} for _ in labelled.subjects])
    return float(f1_score(labelled.truth, chances >= LEAST_FIT))
