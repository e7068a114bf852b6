"""Tells a file's format from its name and its first bytes."""

import re
from pathlib import PurePath

from tocsin.sources.csv_files import find_layout
from tocsin.sources.feed_lists import is_addresses
from tocsin.sources.limits import UnreadableError
from tocsin.sources.options import Format, SourceOptions
from tocsin.sources.tables import HEADER_WITHIN
from tocsin.sources.text import preview

_SUFFIXES: dict[Format, str] = {
    "json": ".json .jsonl .ndjson",
    "csv": ".csv .tsv .tab",
    "xlsx": ".xlsx .xlsm",
    "feed": ".xml .rss .atom .rdf",
    "opml": ".opml",
    "html": ".html .htm .xhtml",
    "text": ".txt .text",
}
_BY_SUFFIX = {suffix: form for form, names in _SUFFIXES.items() for suffix in names.split()}
_ROOTS: dict[str, Format] = {
    "rss": "feed", "feed": "feed", "rdf": "feed", "opml": "opml", "html": "html",
}  # fmt: skip
_ROOT = re.compile(r"<(?:!doctype\s+|\w+:)?(rss|feed|rdf|opml|html)[\s>]", re.IGNORECASE)
_JSON = re.compile(r'\s*+(?:(?://|```).*+\s*+)*+(?:\[\s*)?\{\s*"')
_NEXIS = re.compile(r"^[ \t]*1 of [0-9]+ DOCUMENTS\s*$", re.MULTILINE)
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "it is an old or password-protected Office file: save it as .xlsx or CSV",
    b"%PDF-": "it is a PDF: save its text as .txt",
    b"{\\rtf": "it is in Rich Text Format: save it as .txt",
    b"WARC/1": "it is a WARC archive: extract its articles first, as news-please does",
    b"BZh91AY": "it is packed with bzip2: unpack it, or use gzip",
    b"\xfd7zXZ": "it is packed with xz: unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "it is packed with zstd: unpack it, or use gzip",
    b"PAR1": "it is a Parquet file: export it as JSON Lines or CSV",
}


def format_by_name(name: str) -> Format | None:
    return _BY_SUFFIX.get(PurePath(name.lower().removesuffix(".gz")).suffix)


def format_by_root(start: str) -> Format | None:
    root = _ROOT.search(start) if start.lstrip().startswith("<") else None
    return _ROOTS[root[1].lower()] if root else None


def find_format(name: str, head: bytes, options: SourceOptions) -> Format:
    for magic, advice in _FOREIGN.items():
        if head.startswith(magic):
            raise UnreadableError(advice)
    if head.startswith(b"PK\x03\x04"):
        return "xlsx"
    named = format_by_name(name)
    start = preview(head, options.encoding)
    rooted = format_by_root(start)
    if named == "json" and rooted == "html":
        raise UnreadableError("it is a web page, perhaps a service's error, and not JSON")
    if named not in (None, "feed", "text"):
        return named
    if rooted or named == "feed":
        return rooted or "feed"
    if _JSON.match(start):
        return "json"
    if _NEXIS.search(start):
        raise UnreadableError("it is a Nexis export of many articles: convert it to CSV")
    # Excel saves tab-separated tables as .txt, but one word alone on a line proves nothing there.
    layout = find_layout(start.splitlines()[:HEADER_WITHIN], options.columns)
    has_header = layout.score > 1 or (layout.score and not named and not layout.line)
    # A broken line of JSON can pass for a header, but for its braces.
    if has_header and not any("{" in cell for cell in layout.cells):
        return "csv"
    return "urls" if is_addresses(start) else named or "json"
