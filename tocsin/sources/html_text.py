"""HTML fragments as plain text."""

import re
from typing import Any, cast

from lxml import etree

_BLOCKS = frozenset("p div br li tr h1 h2 h3 h4 h5 h6 blockquote section article pre hr".split())
_UNSEEN = frozenset(["script", "style", "figcaption"])


def plain_text(html: str) -> str:
    """The words of a fragment, with an empty line between paragraphs."""
    reader = _Paragraphs()
    parser = etree.HTMLParser(target=cast(Any, reader), encoding="utf-8", huge_tree=True)
    parser.feed(b"<body>" + html.encode(errors="replace"))
    parser.close()
    paragraphs = (" ".join(part.split()) for part in re.split(r"\n[ \t\r]*\n", reader.close()))
    return "\n\n".join(filter(None, paragraphs))


class _Paragraphs:
    """A target for lxml's parser."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._hidden = 0

    def start(self, tag: str, attributes: object) -> None:
        self._hidden += tag in _UNSEEN
        self._separate(tag)

    def end(self, tag: str) -> None:
        self._hidden -= tag in _UNSEEN
        self._separate(tag)

    def data(self, text: str) -> None:
        if not self._hidden:
            self._parts.append(text)

    def close(self) -> str:
        return "".join(self._parts)

    def _separate(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._parts.append("\n\n")
        elif tag in ("td", "th"):
            self._parts.append(" ")
