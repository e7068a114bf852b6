"""Scores `annotate`'s `protest` where labels are 0 or 1, and its `event` where they are types."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from pydantic import field_validator

from tocsin.errors import TocsinError
from tocsin.schemas.event import Annotation
from tocsin.settings import Settings
from tocsin.training.evaluation import pipeline
from tocsin.training.evaluation.confusion import by_class, macro_f1
from tocsin.training.evaluation.forms import ArticleRow, mistake
from tocsin.training.evaluation.scoring import Case, Evaluation, languages, summarise, total
from tocsin.training.rows import read_rows


class DetectionRow(ArticleRow):
    label: bool | str
    unsure: bool = False

    @field_validator("label", mode="before")
    @classmethod
    def _unquote(cls, label: Any) -> Any:
        """A label of "1" is no type's name, and must not be scored as one."""
        quoted = {"0": False, "false": False, "1": True, "true": True}
        return quoted.get(label.strip().lower(), label) if isinstance(label, str) else label


def evaluate(settings: Settings, path: Path) -> Evaluation:
    rows = [row for row in read_rows([path], DetectionRow) if not row.unsure]
    if not rows:
        raise TocsinError(f"{path}: every row is marked `unsure`")
    if len({type(row.label) for row in rows}) > 1:
        raise TocsinError(f"{path}: labels must be all 0 or 1, or all names of types")
    return score(rows, pipeline.annotate(settings, rows), pipeline.active_types(settings))


def score(
    rows: Sequence[DetectionRow], annotations: Sequence[Annotation], types: Collection[str]
) -> Evaluation:
    field = "protest" if isinstance(rows[0].label, bool) else "event"
    names = {True: field, False: f"no {field}"}
    cases = []
    for row, annotation in zip(rows, annotations, strict=True):
        if isinstance(row.label, bool):
            expected, given = row.label, annotation.protest >= 0.5
        else:
            expected, given = row.label in types, annotation.event
        shown = annotation.model_dump(include={field, "type"})
        cases.append(
            Case(
                {(names[expected], names[given]): 1},
                {"language": languages([row.lang])},
                None if expected == given else mistake(row, row.label, shown),
            )
        )
    subject = f"{len(rows)} rows, on `{field}`"
    return summarise(subject, cases, {"macro_f1": macro_f1}, by_class(total(cases)))
