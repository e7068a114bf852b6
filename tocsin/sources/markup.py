"""Checks on XML before a parser sees it, and HTML fragments as plain text."""

import re
from contextlib import suppress
from html.parser import HTMLParser
from xml.parsers import expat

from feedparser.encodings import convert_to_utf8

from tocsin.sources.limits import HAS_ENTITIES, MAX_DEPTH, TOO_DEEP, UnreadableError

_BLOCKS = frozenset("p div br li tr h1 h2 h3 h4 h5 h6 blockquote section article pre hr".split())
_UNSEEN = frozenset(["script", "style", "figcaption"])


def safe_xml(data: bytes, charset: str | None = None) -> bytes:
    """The document in UTF-8. It may be ill-formed, as many feeds are."""
    headers = {"content-type": f"application/xml; charset={charset}"} if charset else {}
    try:
        xml: bytes = convert_to_utf8(headers, data, {})
    except ValueError:
        raise UnreadableError("the encoding that it declares cannot be right") from None
    if b"<!ENTITY" in xml:
        raise UnreadableError(HAS_ENTITIES)
    depth = 0

    def step(levels: int) -> None:
        nonlocal depth
        depth += levels
        if depth > MAX_DEPTH:
            raise UnreadableError(TOO_DEEP)

    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler = lambda name, attributes: step(1)
    parser.EndElementHandler = lambda name: step(-1)
    with suppress(expat.ExpatError):
        parser.Parse(xml, True)
    return xml


def plain_text(html: str) -> str:
    """The words of a fragment, with an empty line between paragraphs."""
    reader = _Paragraphs()
    # HTMLParser fails on a marked section that it does not know.
    reader.feed(html.replace("<![", "<!"))
    reader.close()
    paragraphs = (" ".join("".join(parts).split()) for parts in reader.paragraphs)
    return "\n\n".join(filter(None, paragraphs))


class _Paragraphs(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[list[str]] = [[]]
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden |= tag in _UNSEEN
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        self._hidden &= tag not in _UNSEEN
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            first, *others = re.split(r"\n[ \t\r]*\n", data)
            self.paragraphs[-1].append(first)
            self.paragraphs += ([other] for other in others)

    def _separate(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.paragraphs.append([])
        elif tag in ("td", "th"):
            self.paragraphs[-1].append(" ")
