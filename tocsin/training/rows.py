"""Reads training and evaluation files, and sets rows aside for validation."""

import gzip
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tocsin.errors import TocsinError
from tocsin.schemas.base import explain

Row = TypeVar("Row", bound=BaseModel)


def read_rows(paths: Iterable[Path], form: type[Row]) -> list[Row]:
    rows = []
    for path in paths:
        opener = gzip.open if path.suffix == ".gz" else open
        number = 0
        try:
            with opener(path, "rt", encoding="utf-8-sig") as lines:
                for number, line in enumerate(lines, 1):  # noqa: B007 (the error names it)
                    if line.strip():
                        rows.append(form.model_validate_json(line))
        except ValidationError as error:
            raise TocsinError(f"{path}, line {number}: {explain(error)}") from error
        except (OSError, EOFError, UnicodeError) as error:
            raise TocsinError(f"cannot read {path}: {error}") from error
    if not rows:
        raise TocsinError("the given files hold no rows")
    return rows


def is_validation(key: str) -> bool:
    """One row in sixteen, and the same ones whatever else is in the files."""
    return zlib.crc32(key.encode()) % 16 == 0
