"""What the analyst has made of the emerging types."""

from typing import ClassVar, Literal

from pydantic import Field

from tocsin.schemas.base import Document, Format, Record

Outcome = Literal["accepted", "dismissed"]


class Decision(Record):
    outcome: Outcome
    # Events rather than a vector, so that the kind is still known after a change of encoder.
    events: tuple[str, ...]


class Decisions(Document):
    key: ClassVar[str] = "emerging"
    format: Format = 1
    by_alert: dict[str, Decision] = Field(default_factory=dict)
