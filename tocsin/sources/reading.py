"""The way in: files, folders, standard input and feeds, as one stream of items."""

import gzip
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from tocsin.errors import TocsinError
from tocsin.schemas.article import Item, Rejection
from tocsin.sources.options import SourceOptions
from tocsin.sources.protocols import DocumentStore
from tocsin.sources.records import parse_article


def read_sources(
    sources: Sequence[str], store: DocumentStore, options: SourceOptions
) -> Iterator[Item]:
    """A source that does not exist raises TocsinError at once, before anything is read."""
    names: list[str] = []
    for source in sources:
        if source != "-" and not Path(source).exists():
            raise TocsinError(f"there is no file or folder {source}")
        found = sorted(Path(source).rglob("*.json*")) if Path(source).is_dir() else [source]
        names += map(str, found)
    return (item for name in names for item in _read(name))


def _read(name: str) -> Iterator[Item]:
    opener = gzip.open if name.endswith(".gz") else open
    with sys.stdin.buffer if name == "-" else opener(name, "rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield parse_article(line)
            except ValueError as error:
                yield Rejection(position=f"{name}:{number}", reason=str(error), raw=line)
