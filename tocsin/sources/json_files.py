"""JSON Lines, and JSON documents such as the answers of news services."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from tocsin.schemas.article import Rejection
from tocsin.sources.limits import MAX_FILE, TOO_DEEP, UnreadableError, too_large
from tocsin.sources.records import check_depth, parse_json, pick_fields
from tocsin.sources.rows import Row, reject
from tocsin.sources.text import INVALID_BYTES, has_invalid_bytes

_WRAPPERS = ("articles", "results", "items", "stories", "data", "news", "records", "response")
# Joining files, or editing them by hand, leaves these between values.
_BETWEEN = " \t\r\n,\ufeff\x1a"
_GAP = re.compile(f"[{_BETWEEN}]*")
_NO_DATA = re.compile(rf"[{_BETWEEN}]*+(?://.*+|```\w*+)?\s*")  # empty, a comment, or a code fence
_OPENS_LIST = re.compile(r"\[\s*(\{|$)")
_Line = tuple[int, str]


def read_json(
    name: str, lines: Iterable[str], columns: Mapping[str, str]
) -> Iterator[Row | Rejection]:
    """The content tells the two forms apart, because each is often saved under the other's name."""
    filled = (each for each in enumerate(lines, 1) if not _NO_DATA.fullmatch(each[1]))
    head, is_document = _read_head(filled)
    if is_document:
        return _to_rows(name, _document_records(head, columns), columns)
    return (
        row
        for number, line in chain(head, filled)
        for row in _read_line(f"{name}:{number}", line.rstrip("\r\n"), columns)
    )


def _read_head(lines: Iterator[_Line]) -> tuple[list[_Line], bool]:
    """Read until a line proves to be a record of its own, or else to the end of a document."""
    head: list[_Line] = []
    size = 0
    in_list = False
    for number, line in lines:
        head.append((number, line))
        if len(head) == 1:
            first = line.strip(_BETWEEN)
            if len(line) > MAX_FILE or not first.startswith(("{", "[")) or _is_whole(first):
                return head, False
            in_list = _OPENS_LIST.search(first) is not None
        elif not in_list and line.startswith("{") and _is_whole(line):
            return head, False
        size += len(line)
        if size > MAX_FILE:
            raise UnreadableError(f"{too_large(MAX_FILE)}: save it as JSON Lines")
    # A first line that broke off inside a list looks like the start of a document.
    unclosed = in_list and head[-1][1].startswith("{") and _is_whole(head[-1][1])
    return head, len(head) > 1 and not unclosed


def _is_whole(line: str) -> bool:
    try:
        parse_json(line)
    except ValueError:
        return False
    return True


def _read_line(position: str, line: str, columns: Mapping[str, str]) -> Iterator[Row | Rejection]:
    try:
        if len(line) > MAX_FILE:
            raise ValueError(too_large(MAX_FILE))
        value = parse_json(line.strip(_BETWEEN))
    except ValueError as error:
        yield reject(position, INVALID_BYTES if has_invalid_bytes(line) else error, line)
        return
    records = _unwrap(value, columns)
    if records is None:
        yield _to_row(position, value, line, columns)
    else:
        yield from _to_rows(position, records, columns)


def _document_records(lines: list[_Line], columns: Mapping[str, str]) -> Iterator[Any]:
    """Several values may follow each other, as jq prints them."""
    text = "".join(line for _, line in lines)
    decoder = json.JSONDecoder(strict=False)
    end = 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        try:
            value, end = decoder.raw_decode(text, gap.end())
            check_depth(value)
        except json.JSONDecodeError as error:
            number = lines[min(error.lineno, len(lines)) - 1][0]
            raise UnreadableError(f"it is not valid JSON at line {number}: {error.msg}") from None
        except RecursionError:
            raise UnreadableError(TOO_DEEP) from None
        except ValueError as error:
            raise UnreadableError(str(error)) from None
        records = _unwrap(value, columns)
        yield from [value] if records is None else records


def _unwrap(value: Any, columns: Mapping[str, str]) -> list[Any] | None:
    """The records in a list or in a service's envelope. None if the value is itself the record."""
    if isinstance(value, list):
        return value if not value or any(isinstance(each, dict) for each in value) else None
    if not isinstance(value, dict) or "text" in value:
        return None
    for key in _WRAPPERS:
        records = _unwrap(value.get(key), columns)
        if records is None:
            continue
        # An article may have an extra key of the same name.
        if not _has_content(value, columns) or any(_has_content(r, columns) for r in records):
            return records
        if "jsonfeed.org" in str(value.get("version")):
            return records
    return None


def _has_content(record: object, columns: Mapping[str, str]) -> bool:
    return isinstance(record, dict) and bool({"title", "text"} & set(pick_fields(record, columns)))


def _to_rows(
    position: str, records: Iterable[Any], columns: Mapping[str, str]
) -> Iterator[Row | Rejection]:
    for number, record in enumerate(records, 1):
        raw = json.dumps(record, ensure_ascii=False)
        yield _to_row(f"{position}, item {number}", record, raw, columns)


def _to_row(position: str, record: Any, raw: str, columns: Mapping[str, str]) -> Row | Rejection:
    if has_invalid_bytes(raw):
        return reject(position, INVALID_BYTES, raw)
    try:
        fields = pick_fields(record, columns)
    except ValueError as error:
        return reject(position, error, raw)
    if fields.get("title") == "[Removed]":
        return reject(position, "NewsAPI has withdrawn this article", raw)
    if "title" in fields or "text" in fields:
        return Row(position, fields, raw)
    if complaint := record.get("error") or (
        record.get("status") == "error" and record.get("message")
    ):
        return reject(position, f"it is a service's error, {complaint!r:.200}", raw)
    reason = "an article needs `text` or `title`; name another key with --column text=NAME"
    return reject(position, reason, raw)
