"""What the rows of several tasks have in common."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import NonNegativeInt, StringConstraints, model_validator

from tocsin.errors import TocsinError
from tocsin.schemas.article import Article
from tocsin.sources.records import to_article

Toll = NonNegativeInt | Literal["vague"] | None
Country = Annotated[str, StringConstraints(pattern="^[A-Za-z]{2}$", to_upper=True)]


class ArticleRow(Article):
    """An article, read as `tocsin run` reads one, to which each task adds its labels."""

    @model_validator(mode="before")
    @classmethod
    def _read_article(cls, record: Any) -> Any:
        return to_article(record).model_dump() | {
            name: value for name, value in record.items() if name not in Article.model_fields
        }


def same_toll(expected: Toll, given: int | None) -> bool | None:
    """None if the toll is not to be scored."""
    return None if expected == "vague" else (expected or 0) == (given or 0)


def mistake(row: Article, expected: Any, given: Any) -> dict[str, Any]:
    """A line for the file of errors."""
    shown = row.model_dump(include={"id", "lang", "title", "text"}, exclude_defaults=True)
    return {"expected": expected, "given": given, **shown}


def check_ids(path: Path, articles: Sequence[Article]) -> None:
    """Events name their articles by id, so a missing or repeated one would spoil the score."""
    ids = Counter(None if article.id is None else str(article.id) for article in articles)
    if None in ids:
        raise TocsinError(f"{path}: every article needs an `id`, and {ids[None]} lack one")
    [(commonest, count)] = ids.most_common(1)
    if count > 1:
        raise TocsinError(f"{path}: {count} articles have the id {commonest!r}")
