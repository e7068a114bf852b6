"""Rows that have a text of their own, or that point by `id` to another row's.

Third-party text cannot ship with Tocsin, so our labels for it stand apart.
"""

from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from tocsin.errors import TocsinError


class Excerpt(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    title: str | None = None
    text: str | None = None
    start: NonNegativeInt = 0
    end: NonNegativeInt | None = None


class Sources:
    def __init__(self, rows: Iterable[Excerpt]) -> None:
        self._by_id: dict[str | None, list[Excerpt]] = {}
        for row in rows:
            if row.text is not None:
                self._by_id.setdefault(row.id, []).append(row)

    def quote(self, row: Excerpt) -> tuple[str, str]:
        """The headline and the text that a row labels."""
        source = row if row.text is not None else self._source_of(row)
        title = source.title if row.start == 0 else None
        return title or "", (source.text or "")[row.start : row.end]

    def _source_of(self, label: Excerpt) -> Excerpt:
        same_id = self._by_id.get(label.id, [])
        texts = {row.text or "" for row in same_id}
        fault = f"a label refers to {label.id!r}, but"
        if not texts:
            raise TocsinError(f"{fault} no given file has its text")
        if len(texts) > 1:
            raise TocsinError(f"{fault} {len(texts)} texts have that id: give each its own")
        if (label.end or 0) > (length := len(texts.pop())):
            raise TocsinError(f"{fault} ends at {label.end}, past that text's {length} characters")
        return same_id[-1]
