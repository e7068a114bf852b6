"""Input past these limits is refused. docs/sources.md states them."""

from tocsin.errors import TocsinError

MAX_RECORD = 8_000_000  # a line or a row; roomy, as JSON escapes swell an article sixfold
MAX_FILE = 100_000_000  # a JSON document or an unpacked workbook, which are held whole
MAX_PAGE = 10_000_000  # a feed, an OPML list, a page, or anything downloaded
MAX_DEPTH = 100


class UnreadableError(TocsinError):
    """A whole file or download cannot be used. The caller adds its name."""


def too_large(limit: int) -> str:
    return f"it is over the limit of {limit // 1_000_000} MB"


TOO_DEEP = f"it is nested past the limit of {MAX_DEPTH} levels"
