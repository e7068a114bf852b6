from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
Format = Literal["json", "csv", "xlsx", "feed", "opml", "urls", "html", "text"]


@dataclass(frozen=True)
class SourceOptions:
    """How to read sources. Each field is also a flag."""

    input_format: Format | None = None
    encoding: str = "utf-8"
    columns: Mapping[str, str] = field(default_factory=dict)  # an article's field to its column
    date_order: DateOrder | None = None

    follow: bool = False
    interval: float = 300
    timeout: float = 20
    full_text: bool = False
    allow_private: bool = False
    reread: bool = False
