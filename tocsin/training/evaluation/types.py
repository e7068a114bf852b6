"""Scores `annotate`'s type, which is forced among the active types."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tocsin.errors import TocsinError
from tocsin.settings import Settings
from tocsin.training.evaluation import pipeline
from tocsin.training.evaluation.confusion import by_class, macro_f1, weighted_f1
from tocsin.training.evaluation.forms import ArticleRow, mistake
from tocsin.training.evaluation.scoring import Case, Evaluation, languages, summarise, total
from tocsin.training.rows import read_rows

log = logging.getLogger(__name__)


class TypeRow(ArticleRow):
    label: str


def evaluate(settings: Settings, path: Path) -> Evaluation:
    rows = read_rows([path], TypeRow)
    types = pipeline.active_types(settings)
    kept = [row for row in rows if row.label in types]
    others = ", ".join(sorted({row.label for row in rows} - types))
    if not kept:
        raise TocsinError(f"{path}: no label is an active type ({others}). See `tocsin types`.")
    if others:
        log.warning("Left out %d rows of no active type: %s.", len(rows) - len(kept), others)
    given = [annotation.type for annotation in pipeline.annotate(settings, kept)]
    return score(kept, given, len(types))


def score(rows: Sequence[TypeRow], given: Sequence[str], choices: int) -> Evaluation:
    cases = [
        Case(
            {(row.label, answer): 1},
            {"language": languages([row.lang])},
            None if answer == row.label else mistake(row, row.label, answer),
        )
        for row, answer in zip(rows, given, strict=True)
    ]
    metrics = {"weighted_f1": weighted_f1, "macro_f1": macro_f1}
    return summarise(f"{len(rows)} rows, {choices} types", cases, metrics, by_class(total(cases)))
