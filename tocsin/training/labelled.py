"""Labelled texts, for the classifier and the gate.

A row with no `text` labels the row that has the same `id` in another file: an excerpt of it if it
gives `end`, else the whole, in place of any label that it had. The reader's passages serve too.

A row has a `text`, an optional `title`, and these:

label    a built-in type, no_event, or other_incident, which the crisis pack's names also mean. A
         row with no label, or with held_out, is not trained on
protest  optional: whether the text mentions a protest or political violence, even in passing
unsure   optional: the row counts for less

The classifier gives only the types that its rows have. It needs at least two, and no_event.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import field_validator, model_validator

from tocsin.errors import TocsinError
from tocsin.schemas.registry import builtin_types
from tocsin.text.sentences import join, opening_size
from tocsin.training.excerpts import Excerpt, Sources
from tocsin.training.passages import ACCIDENTS, LabelledPassage, read_passages
from tocsin.training.rows import is_validation, read_rows

_NOTHING = "no_event"
_HELD_OUT = "held_out"
_NO_CONFLICT = "no_conflict"  # nothing, or another kind of incident
# Pooled into one outcome, so that the models know none of them by name.
_OTHER_INCIDENTS = {
    "other_incident",
    "organized_crime",
    "natural_disaster",
    "man_made_disaster",
    "diplomatic_event",
    "attribution_of_responsibility",
}


class _Row(Excerpt):
    label: str | None = None
    protest: bool | None = None
    unsure: bool = False
    sentences: tuple[object, ...] = ()  # of a labelled passage

    @field_validator("label")
    @classmethod
    def _check_label(cls, label: str | None) -> str | None:
        """Any other label would be learnt as a conflict of a type that is never given."""
        known = {kind.name for kind in builtin_types()} | _OTHER_INCIDENTS | {_NOTHING, _HELD_OUT}
        if label is not None and label not in known:
            raise ValueError(
                f"{label!r} is not a built-in type, other_incident or no_event. "
                "A new type needs no training: see `tocsin types add`"
            )
        return label

    @model_validator(mode="after")
    def _check_text(self) -> Self:
        if self.text is None and not self.id and not self.sentences:
            raise ValueError("a row needs `text`, or the `id` of a row that has it")
        return self


class Example(NamedTuple):
    text: str
    label: str
    protest: bool | None
    unsure: bool
    validation: bool
    follows_up: bool = False

    @property
    def outcomes(self) -> tuple[str, ...]:
        """Those of the detector that may be right, the likeliest first."""
        if self.label == _NOTHING:
            return ("nothing",)
        if self.label == _NO_CONFLICT:
            return "nothing", "other"
        outcome = "other" if self.label in _OTHER_INCIDENTS else "conflict"
        return (outcome, "nothing") if self.follows_up else (outcome,)

    @property
    def outcome(self) -> str:
        return self.outcomes[0]


def read_examples(paths: Sequence[Path]) -> list[Example]:
    given = read_rows(paths, _Row)
    rows = [row for row in given if not row.sentences]
    sources = Sources(rows)
    relabelled = {row.id for row in rows if row.text is None and row.end is None}
    examples = []
    for row in rows:
        if row.label in (None, _HELD_OUT) or (row.text is not None and row.id in relabelled):
            continue
        text = join(sources.quote(row))
        if not text:
            raise TocsinError(f"a row labelled {row.label} (id {row.id!r}) has an empty text")
        held = is_validation(row.id or text)
        examples.append(Example(text, str(row.label), row.protest, row.unsure, held))
    if len(rows) < len(given):
        examples += [each for passage in read_passages(paths) for each in _of_passage(passage)]
    if not examples:
        raise TocsinError("no row in the given files has a label")
    return examples


def _of_passage(passage: LabelledPassage) -> Iterator[Example]:
    """The sentences of each recent incident, as a report has them, or else the opening."""

    def summary(indices: Sequence[int]) -> str:
        texts = [passage.sentences[index] for index in indices]
        return join(texts[: opening_size(texts)])

    for incident in passage.incidents:
        if incident.status != "background":
            protest = False if incident.type in ACCIDENTS else None
            text, follows_up = summary(incident.sentences), incident.status == "follow_up"
            yield Example(text, incident.type, protest, False, passage.validation, follows_up)
    if all(incident.status == "background" for incident in passage.incidents):
        opening = summary(range(len(passage.sentences)))
        yield Example(opening, _NO_CONFLICT, None, False, passage.validation)
