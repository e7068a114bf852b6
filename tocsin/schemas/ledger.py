"""The records that the log comes to. `tables.py` says under what each is kept."""

import datetime as dt
import secrets
from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple, Self

from tocsin.schemas.base import Document, Format, Record, digest
from tocsin.schemas.event import Event, EventStatus, Location
from tocsin.schemas.report import Embedding, Report
from tocsin.schemas.review import Review


class EventReports(NamedTuple):
    """An event with the reports behind it. A merged or withdrawn event has none."""

    event: Event
    reports: list[Report]


class Published(Record):
    """An event as it is stored and published, with when its articles and corrections arrived."""

    format: Format = 1
    event: Event
    first_seen: dt.datetime | None = None
    last_seen: dt.datetime | None = None

    @property
    def changed(self) -> dt.datetime | None:
        """When an article or a person's correction last reached it."""
        return max(filter(None, [self.last_seen, self.event.reviewed]), default=None)

    @classmethod
    def of(cls, event: Event, reports: Sequence[Report]) -> Self:
        seen = [report.seen for report in reports]
        seen += [event.reviewed] if event.reviewed and seen else []
        return cls(
            event=event, first_seen=min(seen, default=None), last_seen=max(seen, default=None)
        )


class Members(Record):
    """Which reports make up an event."""

    format: Format = 1
    reports: list[str]
    born: int  # the version at which it began
    absorbed: list[str] = []  # the ids of the events merged into it
    content: str  # of the event as last published
    review: Review | None = None


def content_of(event: Event) -> str:
    """The same for two versions that say the same."""
    return digest(event.model_dump_json(exclude={"version"}))


class Assignment(Record):
    """A report's event, and how the report was scored."""

    format: Format = 1
    event: str
    scoring: str

    @property
    def registry(self) -> int:
        """The last version that the report was checked under. Its own may be an earlier one."""
        return int(self.scoring.partition(" ")[0])

    def under(self, registry: int) -> "Assignment":
        return Assignment(event=self.event, scoring=f"{registry} {self.scoring.partition(' ')[2]}")


class Scorings(Document):
    """How many reports each registry and encoder has scored: whether any is stale, at a glance."""

    key: ClassVar[str] = "scorings"
    format: Format = 1
    counts: dict[str, int] = {}


def scoring_of(report: Report) -> str:
    return f"{report.typing.registry} {report.embedding.models}"


def is_stale(scoring: str, registry: int, encoder: str | None) -> bool:
    version, _, own = scoring.partition(" ")
    return int(version) < registry or encoder not in (None, own)


class Receipt(Record):
    """What is known of one revision of an article, apart from its text."""

    format: Format = 1
    # "bare" has reports or was passed over, but the first release did not keep its text.
    state: Literal["kept", "bare", "replaced", "erased"] = "kept"
    key: str = ""
    id: str | int | None = None
    url: str | None = None
    source: str | None = None
    published: dt.datetime | None = None
    seen: dt.datetime
    keep_all: bool = False
    registry: int = 0
    read: int = 0  # the version at which it was last read
    reports: list[str] = []
    was_cited: bool = False  # then the receipt is kept for good

    @classmethod
    def bare(cls, report: Report, earlier: "Receipt | None") -> Self:
        return cls(
            state="bare",
            **report.article.model_dump(include={"key", "id", "url", "source", "published"}),
            seen=report.seen,
            reports=[*(earlier.reports if earlier else ()), report.id],
            was_cited=True,
        )

    @property
    def stands(self) -> bool:
        return self.state in ("kept", "bare")

    @property
    def can_expire(self) -> bool:
        """That of an erased article stays, or the same text would be read again."""
        if self.reports or self.state == "erased":
            return False
        return self.state == "kept" or not self.was_cited

    def covers(self, keep_all: bool, registry: int) -> bool:
        """Whether reading it like this is a repeat. If it gave nothing, new types may find more."""
        if not self.stands:
            return True
        has_had_its_turn = bool(self.reports) or self.registry >= registry
        return has_had_its_turn and (self.keep_all or not keep_all)


def bare_revision(report: Report) -> str:
    """Stands for the revision of an article whose text was not kept."""
    return digest("bare", report.article.model_dump_json(), report.seen.isoformat())


class Latest(Record):
    """The revision that an article's URL or id now names."""

    format: Format = 1
    revision: str


class Attempts(Record):
    """How often the reading of an article has begun and not ended."""

    format: Format = 1
    count: int


class Signature(Record):
    """The little that is kept in memory of each live event."""

    format: Format = 1
    id: str
    touched: int  # the version at its last new report
    type: str
    sureness: float  # of that type
    country: str | None
    day: dt.date | None  # None when no report has a credible date
    point: Location | None = None  # if it is known to the district or better
    published: dt.date | None = None  # the day of its first credible publication
    outlets: dict[str, dt.date] = {}  # of its first reports, and when each published
    embedding: Embedding
    status: EventStatus = "automatic"
    builtin_type: str | None = None  # the one that `type` narrows
    is_incident: bool = True  # some article is about it, and not about talk of it
    is_news: bool = True
    everyday: float = 0  # as in a report
    keywords: list[str] = []  # the stems of its reports'


class News(Record):
    """A newly read article's report has reached this event."""

    event: str
    seen: dt.datetime
    published: dt.datetime | None
    archived: bool = False


class Notice(Record):
    """What one commit of the linker did, for the alerts to read."""

    format: Format = 1
    version: int
    signatures: list[str] = []  # the events whose signatures have changed or gone
    news: list[News] = []
    read: list[dt.datetime] = []  # when articles arrived, whether or not they gave reports
    erased: list[str] = []  # articles' keys
    corrected: dict[str, dt.datetime] = {}  # the events whose main facts a person has changed


class Cursor(Record):
    format: Format = 1
    position: int


class Origin(Document):
    """Tells this store from one that has been rebuilt or restored in its place."""

    key: ClassVar[str] = "origin"
    format: Format = 1
    id: str = ""
    base: int = 0  # the version that it began with

    @classmethod
    def new(cls, base: int = 0) -> Self:
        return cls(id=secrets.token_hex(8), base=base)

    def version(self, cursor: int) -> int:
        return self.base + cursor + 1


class Upkeep(Document):
    key: ClassVar[str] = "upkeep"
    format: Format = 1
    expired_before: dt.datetime | None = None
    rereading: int | None = None  # the version at which an unfinished `tocsin reread` began
