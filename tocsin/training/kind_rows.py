"""Reports that are labelled with their kinds, for the kind model.

A row has a `text` and an optional `title`, or the `id` of a row that has them and an `end`. Then:

sort      notable, everyday (an accident or a common crime) or none (no new incident)
phrases   some descriptions that are true of it, the first of which names its kind
tags      all the tags that are true of it, so that the others are known to be false
keywords  the words of its text that best name its kind

A row with a `tag` and `phrases` gives the wordings of that tag. Other rows are not trained on.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from tocsin.errors import TocsinError
from tocsin.text.sentences import join, opening_size, split_body, split_headline
from tocsin.training.excerpts import Excerpt, Sources
from tocsin.training.rows import is_validation, read_rows

Wordings = Mapping[str, Sequence[str]]  # by tag


class NewsRow(Excerpt):
    lang: str | None = None
    source: str | None = None


class _Row(NewsRow):
    sort: Literal["notable", "everyday", "none"] | None = None
    tag: str | None = None
    phrases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check_phrases(self) -> Self:
        if (self.sort or self.tag) and not (self.phrases and all(map(str.strip, self.phrases))):
            raise ValueError(
                "a row with a `sort` or a `tag` needs `phrases`, and none that is blank"
            )
        return self


class KindExample(NamedTuple):
    text: str
    sort: str
    phrases: Sequence[str]
    tags: Sequence[str]
    keywords: Sequence[str]
    validation: bool


def opening(row: NewsRow, sources: Sources) -> str:
    """Cleaned as the summary of a report is."""
    title, body = sources.quote(row)
    sentences = [*split_headline(title, row.source or ""), *split_body(body, row.lang)]
    texts = [sentence.text for sentence in sentences]
    return join(texts[: opening_size(texts)] if row.end is None else texts)


def read_kinds(paths: Sequence[Path]) -> tuple[list[KindExample], Wordings]:
    """The labelled reports, and the wordings of each tag."""
    rows = read_rows(paths, _Row)
    sources, examples = Sources(rows), []
    wordings = {row.tag: row.phrases for row in rows if row.tag}
    for row in rows:
        if not row.sort:
            continue
        if unknown := set(row.tags) - wordings.keys():
            raise TocsinError(f"no row gives the phrases of the tag {min(unknown)!r}")
        if not (text := opening(row, sources)):
            raise TocsinError(f"a row of the sort {row.sort} (id {row.id!r}) has an empty text")
        held = is_validation(row.id or text)
        examples.append(KindExample(text, row.sort, row.phrases, row.tags, row.keywords, held))
    if not examples:
        raise TocsinError("no row in the given files has a `sort`: see kind_labels.jsonl.gz")
    return examples, wordings
