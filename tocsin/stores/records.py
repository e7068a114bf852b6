"""Reads a record that a store holds."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from tocsin.errors import TocsinError
from tocsin.schemas.base import NEWER_FORMAT, Record, explain

R = TypeVar("R", bound=Record)


def read_record(form: type[R], stored: str | bytes | Mapping[str, Any]) -> R:
    """From JSON, or from an object that is already parsed."""
    try:
        if isinstance(stored, str | bytes):
            return form.model_validate_json(stored)
        return form.model_validate(stored)
    except ValidationError as error:
        what = f"a stored {form.__name__} record"
        if any(NEWER_FORMAT in fault["msg"] for fault in error.errors()):
            raise TocsinError(f"{what} was {NEWER_FORMAT}") from None
        # Without its cause, which would quote the record, and a receiver's holds secrets.
        raise TocsinError(f"{what} is damaged ({explain(error)}): restore a backup") from None
