import hashlib
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

NEWER_FORMAT = "written by a newer Tocsin: upgrade to read it"


def _refuse_newer(version: object) -> object:
    if isinstance(version, int) and version > 1:
        raise ValueError(NEWER_FORMAT)
    return version


Format = Annotated[Literal[1], BeforeValidator(_refuse_newer)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Document(Record):
    """A record of which a store holds exactly one, under `key`. Every field has a default."""

    key: ClassVar[str]


def digest(*parts: str) -> str:
    """A short id that depends on `parts` alone, so that every worker and every replay agrees."""
    return hashlib.blake2b("\x1f".join(parts).encode(), digest_size=8).hexdigest()


def explain(error: ValidationError) -> str:
    """The first fault on one line, without the input, which may be long or secret."""
    fault = error.errors()[0]
    field = ".".join(str(part) for part in fault["loc"])
    message = fault["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message
