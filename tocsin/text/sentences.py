"""Splits an article into clean sentences that still point into the text as given."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import sentencex

from tocsin.schemas.article import Article
from tocsin.schemas.readings import Extent
from tocsin.schemas.spans import Field, Span
from tocsin.text.cleaning import CLOSED, clean_with_origins
from tocsin.text.datelines import find_dateline
from tocsin.text.headlines import headline_end

_LONGEST_SENTENCE = 600
_OPENING_LENGTH = 440
# A sentence begins with a word or a quotation mark, and so without its bullet or emoji.
_PIECE = re.compile(
    rf"[\w\"'“‘«„(\[¿¡#@$€£₹](?:.{{0,{_LONGEST_SENTENCE}}}(?=\s|$)|.{{1,{_LONGEST_SENTENCE}}})"
)
_LEAD_PARAGRAPHS = 4  # standfirsts and bullets may come before the dateline
_PARAGRAPH = re.compile(r"\S.*")


@dataclass(frozen=True)
class Sentence:
    """`text` is clean; `origins` has the offset in `source` of each character, and of the end."""

    text: str
    field: Field
    source: str
    origins: Sequence[int]
    dateline: str = ""  # the place that stood before it

    def span(self, extent: Extent | None = None) -> Span:
        """The user's own characters behind a part of this sentence, or all of it."""
        first, last = extent or (0, len(self.text))
        start = self.origins[first]
        text = self.source[start : self.origins[last]].rstrip()
        return Span(start=start, end=start + len(text), text=text)


def split(article: Article) -> list[Sentence]:
    """The headline, whole, and then the sentences of the body."""
    outlet = f"{article.source or ''} {article.host}"
    return split_headline(article.title, outlet) + split_body(article.text, article.lang)


def split_headline(source: str, outlet: str = "") -> list[Sentence]:
    title, origins = clean_with_origins(source)
    title = title.replace("\n", " ")
    return [
        Sentence(title[start:end], "title", source, origins[start : end + 1])
        for start, end in _pieces(title, 0, headline_end(title, outlet))
    ]


def split_body(source: str, lang: str | None) -> list[Sentence]:
    text, origins = clean_with_origins(source)
    dateline, after = "", len(text)
    for _, paragraph in zip(range(_LEAD_PARAGRAPHS), _PARAGRAPH.finditer(text), strict=False):
        if found := find_dateline(paragraph[0]):
            dateline, after = found.place, paragraph.start() + found.end
            text = text[: paragraph.start()] + " " * found.end + text[after:]
            break
    sentences = []
    for bounds in sentencex.get_sentence_boundaries(lang or "en", text):
        for start, end in _pieces(text, bounds["start_index"], bounds["end_index"]):
            words, place = text[start:end].replace("\n", " "), dateline if start >= after else ""
            sentences.append(Sentence(words, "text", source, origins[start : end + 1], place))
            dateline = "" if place else dateline
    return sentences


def split_text(text: str) -> list[str]:
    """The sentences of a bare text. One with no words is its own only sentence."""
    return [sentence.text for sentence in split_body(text, None)] or [text]


def opening_size(texts: Sequence[str], most: int = _OPENING_LENGTH) -> int:
    """How many of these sentences make an opening: about what fits one window of the models."""
    length = 0
    for count, text in enumerate(texts):
        length += len(text)
        if length > most and count > 1:
            return count
    return len(texts)


def after_opening(texts: Sequence[str]) -> str:
    return join(texts[opening_size(texts) :])


def join(texts: Iterable[str]) -> str:
    """Run texts together as prose, closing a headline with a full stop."""
    parts = [" ".join(text.split()) for text in texts if text.strip()]
    closed = [part if CLOSED.search(part) else f"{part}." for part in parts[:-1]]
    return " ".join(closed + parts[-1:])


def _pieces(text: str, start: int, end: int) -> Iterator[Extent]:
    """Trim a sentence, and cut it up if it runs on, as a transcript with no punctuation does."""
    for match in _PIECE.finditer(text, start, end):
        if any(character.isalnum() for character in match[0]):
            yield match.start(), match.start() + len(match[0].rstrip())
