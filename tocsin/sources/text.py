"""Bytes to text and lines. Invalid bytes are carried along, so that they spoil one record only."""

import io
import re
from collections.abc import Iterable, Iterator

import webencodings

from tocsin.sources.limits import MAX_FILE, UnreadableError, too_large

INVALID_BYTES = (
    "it has bytes that are not valid text: "
    "save it as UTF-8, or name its encoding, as in --encoding windows-1252"
)
_PREVIEW = 65_536
_INVALID_BYTE = re.compile("[\udc80-\udcff]")
_OTHER_SURROGATE = re.compile("[\ud800-\udc7f\udd00-\udfff]")


def decode(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    try:
        yield from map(str, webencodings.iter_decode(chunks, encoding, "surrogateescape")[0])
    except UnicodeDecodeError:
        raise UnreadableError(INVALID_BYTES) from None


def preview(head: bytes, encoding: str) -> str:
    """Enough of a start to recognise it by."""
    return str(webencodings.decode(head[:_PREVIEW], encoding)[0])


def has_invalid_bytes(text: str) -> bool:
    return not text.isascii() and _INVALID_BYTE.search(text) is not None


def as_bytes(text: str) -> bytes:
    """UTF-8, with any invalid bytes as they came."""
    return _OTHER_SURROGATE.sub("\ufffd", text).encode(errors="surrogateescape")


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Lines with their endings, each as soon as it is whole. One over MAX_FILE is cut short."""
    whole_endings = io.IncrementalNewlineDecoder(None, translate=False)
    parts: list[str] = []
    size = 0
    for chunk in chunks:
        for part in io.StringIO(whole_endings.decode(chunk), newline=""):
            if size <= MAX_FILE:
                parts.append(part)
                size += len(part)
            if part.endswith(("\n", "\r")):
                yield "".join(parts)
                parts, size = [], 0
    if last := "".join(parts) + whole_endings.decode("", final=True):
        yield last


def read_whole(chunks: Iterable[bytes], limit: int) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > limit:
            raise UnreadableError(too_large(limit))
    return bytes(data)
