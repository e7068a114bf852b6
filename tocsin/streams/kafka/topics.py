"""The topics, who reads them, and a message as the roles see it. Names lack the prefix."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

ARTICLES = "articles"
REPORTS = "reports"
EVENTS = "events"
ALERTS = "alerts"
DEAD_LETTERS = "dead-letters"

READS = {"analyse": [ARTICLES], "link": [REPORTS], "publish": [EVENTS, ALERTS]}

MAX_MESSAGE_BYTES = 16_000_000
MAX_REQUEST_BYTES = MAX_MESSAGE_BYTES + 1_000_000
KEEP_ALL_HEADER = ("tocsin-keep-all", b"true")


class Layout(NamedTuple):
    partitions: int | None  # None for as many as the operator chooses
    config: dict[str, str]


_LATEST_OF_EACH = {"cleanup.policy": "compact"}
LAYOUTS = {
    # The broker's clock says when an article arrived, the same at every reading of it.
    ARTICLES: Layout(None, {"message.timestamp.type": "LogAppendTime"}),
    # Events are a function of this one ordered log, so all of it is kept.
    REPORTS: Layout(1, {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}),
    EVENTS: Layout(None, _LATEST_OF_EACH),
    ALERTS: Layout(1, _LATEST_OF_EACH),
    DEAD_LETTERS: Layout(1, _LATEST_OF_EACH),
}


class Outgoing(NamedTuple):
    topic: str
    value: bytes | None  # None deletes the key
    key: bytes | None = None
    partition: int | None = None
    keep_all: bool = False


class Message(NamedTuple):
    topic: str
    partition: int
    offset: int
    time: datetime
    key: bytes | None
    value: bytes
    keep_all: bool

    @property
    def position(self) -> str:
        return f"{self.topic}:{self.partition}:{self.offset}"


def wants_all(headers: Iterable[tuple[str, bytes]] | None) -> bool:
    return KEEP_ALL_HEADER in (headers or ())


def time_of(seconds: float | None) -> datetime:
    """A message's own time, unless its producer gave none that could be true."""
    now = datetime.now(UTC)
    return datetime.fromtimestamp(seconds, UTC) if seconds and 0 < seconds < 2**33 else now
