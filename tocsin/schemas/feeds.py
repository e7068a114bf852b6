"""What Tocsin remembers of each feed: how to resume it, and how it is faring."""

from datetime import datetime
from typing import ClassVar, Literal

from tocsin.schemas.base import Document, Format, Record


class Feed(Record):
    url: str  # with any password or key masked, so it is safe to show
    title: str = ""  # the publisher's own words: untrusted
    checked: datetime | None = None
    succeeded: datetime | None = None
    due: datetime | None = None  # when `--follow` will ask next
    failures: int = 0  # in a row
    error: str | None = None  # of the last check
    articles: int = 0  # taken from it so far
    newest: datetime | None = None  # when it last had something new

    etag: str | None = None
    last_modified: str | None = None
    resting_until: datetime | None = None  # the server asked to be left alone until then
    seen: tuple[str, ...] = ()  # digests of the items that it last listed

    @property
    def health(self) -> Literal["ok", "failing"]:
        return "failing" if self.failures else "ok"


class Feeds(Document):
    key: ClassVar[str] = "feeds"
    format: Format = 1
    feeds: dict[str, Feed] = {}

    def listed(self) -> list[Feed]:
        """The failing ones first, then by address."""
        return sorted(self.feeds.values(), key=lambda feed: (not feed.failures, feed.url))
