"""What a feed's address answered, as the articles that are new in it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tocsin.schemas.article import Article, Rejection
from tocsin.schemas.base import digest
from tocsin.sources.downloads import Download
from tocsin.sources.feeds import read_feed
from tocsin.sources.formats import format_by_root
from tocsin.sources.json_files import read_json
from tocsin.sources.limits import UnreadableError
from tocsin.sources.options import SourceOptions
from tocsin.sources.rows import Row, RowConverter, oldest_first
from tocsin.sources.text import decode, preview, split_lines


@dataclass(frozen=True)
class Answer:
    title: str
    listed: tuple[str, ...]  # a mark for each item, new or not
    new: list[Article | Rejection]


def read_answer(
    name: str, download: Download, seen: Collection[str], options: SourceOptions
) -> Answer:
    title, rows = _read_rows(name, download, options)
    # A feed's items are fresh, so the time of arrival serves better than a refusal would.
    converter = RowConverter(options.date_order, "undated")
    for row in rows:
        converter.learn(row)
    by_mark = {_mark(row): row for row in rows}
    new = (row for mark, row in by_mark.items() if mark not in seen)
    return Answer(title, tuple(by_mark), oldest_first(converter.convert_all(new)))


def _read_rows(
    name: str, download: Download, options: SourceOptions
) -> tuple[str, Sequence[Row | Rejection]]:
    start = preview(download.body, "utf-8")
    if start.lstrip().startswith(("{", "[")):
        if start.strip() == "{}":  # GDELT's empty result
            return "", []
        rows = list(read_json(name, split_lines(decode([download.body], "utf-8")), options.columns))
        # A lone refusal is of the answer as a whole, and not of an item in it.
        if len(rows) == 1 and isinstance(rows[0], Rejection) and rows[0].position == f"{name}:1":
            raise UnreadableError(rows[0].reason)
        return "", rows
    match format_by_root(start):
        case "html":
            raise UnreadableError("it is a web page, not a feed: give the address of its RSS")
        case "opml":
            raise UnreadableError("it is a list of feeds: download it, and give the file")
    return read_feed(name, download.body, base=download.url, charset=download.charset)


def _mark(row: Row | Rejection) -> str:
    """Leaves out the date, which some feeds set anew at every request."""
    if isinstance(row, Rejection):
        return digest(row.raw.hex())
    return digest(*(ascii(row.fields.get(field)) for field in ("id", "url", "title", "text")))
