"""Finds files, opens them, and hands each to the reader of its format."""

import gzip
import io
import logging
import os
import sys
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Any

from tocsin.errors import TocsinError
from tocsin.schemas.article import Article, Rejection
from tocsin.sources.csv_files import read_csv
from tocsin.sources.feed_lists import read_addresses, read_opml
from tocsin.sources.feeds import read_feed
from tocsin.sources.formats import find_format, format_by_name
from tocsin.sources.json_files import read_json
from tocsin.sources.limits import MAX_FILE, MAX_PAGE, UnreadableError
from tocsin.sources.options import Format, SourceOptions
from tocsin.sources.rows import Row, RowConverter, oldest_first, reject
from tocsin.sources.text import INVALID_BYTES, decode, has_invalid_bytes, read_whole, split_lines

log = logging.getLogger(__name__)

STDIN = "-"
_CHUNK = 65_536


def files_in(folder: Path, options: SourceOptions) -> list[str]:
    """Those of a known format, at any depth, in the order of their names."""

    def fail(error: OSError) -> None:
        raise TocsinError(f"cannot list {error.filename}: {error.strerror}")

    paths = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        # A browser saves a page's scripts and adverts in a folder beside it.
        clutter = {"__MACOSX"} | {
            f"{Path(name).stem}_files" for name in names if format_by_name(name) == "html"
        }
        folders[:] = [name for name in folders if not name.startswith(".") and name not in clutter]
        paths += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    known = sorted(path for path in paths if options.input_format or format_by_name(path.name))
    if not paths:
        log.warning("The folder %s is empty", folder)
    elif others := sorted(set(paths) - set(known)):
        log.warning("Skipped %d files of no known format, such as %s", len(others), others[0])
    return [str(path) for path in known]


def read_file(
    source: str, options: SourceOptions, on_feeds: Callable[[list[str]], None]
) -> Iterator[Article | Rejection]:
    """A list of feeds gives no items: its addresses go to `on_feeds`."""
    name = "standard input" if source == STDIN else source
    with closing(_read_chunks(source)) as rest:
        head = next(rest, b"")
        if not head:
            log.warning("Nothing was read from %s, which is empty", name)
            return
        form = options.input_format or find_format(name, head, options)
        chunks = chain([head], rest)
        if form == "opml":
            on_feeds(read_opml(name, read_whole(chunks, MAX_PAGE)))
        elif form == "urls":
            on_feeds(read_addresses(name, _read_text(chunks, options)))
        elif form == "feed":
            _, items = read_feed(name, read_whole(chunks, MAX_PAGE))
            yield from oldest_first(RowConverter(options.date_order, "undated").convert_all(items))
        else:
            converter = RowConverter(options.date_order, "reject" if form == "json" else "stop")
            # Looking ahead would stall a stream that is still being written.
            live = form == "json" and not Path(source).is_file()
            yield from converter.convert_all(
                _rows(name, form, chunks, options), look_ahead=not live
            )


def _rows(
    name: str, form: Format, chunks: Iterator[bytes], options: SourceOptions
) -> Iterator[Row | Rejection]:
    lines = split_lines(decode(chunks, options.encoding))
    if form == "json":
        yield from _noting_absent_keys(name, read_json(name, lines, options.columns), options)
    elif form == "csv":
        yield from read_csv(name, lines, options.columns)
    elif form == "xlsx":
        from tocsin.sources.workbooks import read_workbook  # slow to import

        yield from read_workbook(name, read_whole(chunks, MAX_FILE), options.columns)
    elif form == "html":
        yield _page_row(name, read_whole(chunks, MAX_PAGE), options)
    else:
        text = _read_text(chunks, options)
        if has_invalid_bytes(text) or "\0" in text:
            yield reject(name, INVALID_BYTES, text)
        else:
            yield Row(name, {"id": Path(name).name, "text": text}, text)


def _page_row(name: str, data: bytes, options: SourceOptions) -> Row:
    from tocsin.sources.pages import read_page  # slow to import

    fields = read_page(data, encoding=options.encoding)
    if not fields.keys() & {"title", "text"}:
        raise UnreadableError("no article was found in the page")
    if any("\ufffd" in value for value in fields.values()):
        log.warning("Some letters of %s could not be read: see --encoding", name)
    named = {} if "url" in fields else {"id": Path(name).name}
    return Row(name, named | fields, data.decode(errors="surrogateescape"))


def _noting_absent_keys(
    name: str, rows: Iterator[Row | Rejection], options: SourceOptions
) -> Iterator[Row | Rejection]:
    """JSON has no header against which a mistyped --column could be checked."""
    absent = set(options.columns)
    for row in rows:
        if isinstance(row, Row):
            absent -= row.fields.keys()
        yield row
    for field in sorted(absent):
        log.warning("No article in %s has the key %r", name, options.columns[field])


def _read_text(chunks: Iterator[bytes], options: SourceOptions) -> str:
    return "".join(decode([read_whole(chunks, MAX_PAGE)], options.encoding))


def _read_chunks(source: str) -> Generator[bytes, None, None]:
    """Each as soon as it arrives, unzipped if need be."""
    try:
        with ExitStack() as stack:
            if source == STDIN:
                # Python aborts at exit if a thread is still waiting on its own buffer for stdin.
                raw: Any = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
                file = io.BufferedReader(raw)
                stack.callback(file.detach)
            else:
                file = stack.enter_context(Path(source).open("rb"))
            stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
            while chunk := stream.read1(_CHUNK):
                yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UnreadableError("its gzip data is cut short or damaged") from error
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error
