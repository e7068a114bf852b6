"""Cleans an article and splits it into sentences that still point into the text as given."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import sentencex

from tocsin.facts.place_datelines import dateline_end
from tocsin.schemas.article import Article
from tocsin.schemas.readings import Extent
from tocsin.schemas.spans import Field, Quote, Span

_LONGEST_SENTENCE = 600
_OPENING_LENGTH = 440
_BLOCK_TAGS = "p|div|br|li|ul|ol|tr|td|table|h[1-6]|blockquote|figure|figcaption|article|section"
_INLINE_TAGS = "a|b|i|u|em|strong|span|img|font|small|sup|sub|html|body"
_NOISE = re.compile(
    rf"(?P<block></?(?:{_BLOCK_TAGS})\b[^<>]*>)"
    rf"|(?P<nothing></?(?:{_INLINE_TAGS})\b[^<>]*>|\[\+\d+ chars\]|[\u00ad\u200b\ufeff\x00])"
    r"|(?P<entity>&#?\w{1,8};)"
    r"|(?P<space>\s{2,}|[^\S ])",
    re.IGNORECASE,
)
_PIECE = re.compile(rf"\S(?:.{{0,{_LONGEST_SENTENCE}}}(?=\s|$)|.{{1,{_LONGEST_SENTENCE}}})")
_CLOSED = re.compile(r"[.!?।…:;][\"'”’»)]*$")


@dataclass(frozen=True)
class Sentence:
    """`text` is clean; `origins` has the offset in `source` of each character, and of the end."""

    text: str
    field: Field
    source: str
    origins: Sequence[int]

    def span(self, extent: Extent | None = None) -> Span:
        """The user's own characters behind a part of this sentence, or all of it."""
        first, last = extent or (0, len(self.text))
        start, end = self.origins[first], self.origins[last]
        return Span(start=start, end=end, text=self.source[start:end])


def split(article: Article) -> list[Sentence]:
    """The headline, whole, and then the sentences of the body. A dateline stays with the first."""
    title, origins = _clean(article.title)
    headline = _pieces(title.replace("\n", " "), 0, len(title))
    sentences = [
        Sentence(title[start:end], "title", article.title, origins[start : end + 1])
        for start, end in headline
    ]
    text, origins = _clean(article.text)
    body = [
        piece
        for bounds in sentencex.get_sentence_boundaries(article.lang or "en", text)
        for piece in _pieces(text, bounds["start_index"], bounds["end_index"])
    ]
    if len(body) > 1 and dateline_end(text[body[0][0] : body[1][1]]) >= body[0][1] - body[0][0]:
        body[:2] = [(body[0][0], body[1][1])]
    return sentences + [
        Sentence(text[start:end].replace("\n", " "), "text", article.text, origins[start : end + 1])
        for start, end in body
    ]


def split_text(text: str) -> list[str]:
    """The sentences of a bare text. One with no words is its own only sentence."""
    sentences = split(Article(text=text)) if text.strip() else []
    return [sentence.text for sentence in sentences] or [text]


def clean(quoted: str) -> str:
    """A sentence as the models read it, from the user's own characters."""
    return " ".join(_clean(quoted)[0].split())


def from_quote(quote: Quote) -> Sentence:
    """A stored sentence, which still points into its article."""
    text, origins = _clean(quote.text)
    source = " " * quote.start + quote.text
    return Sentence(
        text.replace("\n", " "), quote.field, source, [quote.start + each for each in origins]
    )


def opening_size(texts: Sequence[str]) -> int:
    """How many of these sentences make an opening: about what fits one window of the models."""
    length = 0
    for count, text in enumerate(texts):
        length += len(text)
        if length > _OPENING_LENGTH and count > 1:
            return count
    return len(texts)


def join(texts: Iterable[str]) -> str:
    """Run texts together as prose, closing a headline with a full stop."""
    parts = [" ".join(text.split()) for text in texts if text.strip()]
    closed = [part if _CLOSED.search(part) else f"{part}." for part in parts[:-1]]
    return " ".join(closed + parts[-1:])


def _pieces(text: str, start: int, end: int) -> Iterator[Extent]:
    """Trim a sentence, and cut it up if it runs on, as a transcript with no punctuation does."""
    for match in _PIECE.finditer(text, start, end):
        if any(character.isalnum() for character in match[0]):
            yield match.start(), match.start() + len(match[0].rstrip())


def _clean(source: str) -> tuple[str, list[int]]:
    wrapped = _is_hard_wrapped(source)
    parts: list[str] = []
    origins: list[int] = []
    position = 0
    for match in _NOISE.finditer(source):
        replacement = _replacement(match, wrapped=wrapped)
        parts += [source[position : match.start()], replacement]
        origins += [*range(position, match.start()), *[match.start()] * len(replacement)]
        position = match.end()
    origins += range(position, len(source) + 1)
    return "".join(parts) + source[position:], origins


def _replacement(match: re.Match[str], *, wrapped: bool) -> str:
    if match["entity"]:
        return html.unescape(match[0]).replace("\xa0", " ")
    if match["nothing"]:
        return ""
    breaks = len(f"{match[0]}.".splitlines()) - 1
    runs_on = wrapped or match.string[match.end() : match.end() + 1].islower()
    return "\n\n" if match["block"] or breaks > runs_on else " "


def _is_hard_wrapped(text: str) -> bool:
    """Whether lines end where the margin fell, rather than where a paragraph did."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    broken = sum(len(line) > 40 and not _CLOSED.search(line) for line in lines[:-1])
    return len(lines) > 1 and max(map(len, lines)) <= 100 and broken >= (len(lines) - 1) / 2
