"""Fold text to one plain spelling, so that word lists need not hold every variant."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Literal

Language = Literal["en", "es", "pt", "hi"]

# Latin accents, the nukta and joiners are all optional in practice.
_FOLD: dict[int, str | None] = {
    **dict.fromkeys([*range(0x300, 0x370), 0x93C, 0xAD, 0x200B, 0x200C, 0x200D]),
    **{0x966 + digit: str(digit) for digit in range(10)},
    0x901: "\u0902",
    0x2019: "'",
    0x2010: "-",
    0x2013: "-",
    0x2014: " - ",
    0x964: " . ",
    0x130: "I",
}
_TOKEN = re.compile(
    r"[0-9]+(?:[.,:/-][0-9]+)*(?:st|nd|rd|th|o)?(?![A-Za-z0-9])"
    r"|(?:[A-Za-z]\.){2,}|[A-Za-z0-9\u0900-\u0963]+|'s\b|[,;:.!?()$%\u20ac\u00a3\u20b9-]"
)
_DEVANAGARI = re.compile("[\u0900-\u0963]")


def fold(text: str) -> str:
    """Drop accents and spell digits in ASCII, keeping case."""
    return text if text.isascii() else unicodedata.normalize("NFKD", text).translate(_FOLD)


def split(text: str) -> list[str]:
    """The folded words, numbers and punctuation of a text."""
    return _TOKEN.findall(fold(text))


def phrases(listing: str) -> list[str]:
    """Fold a word list, in which spaces part the entries and `_` joins the words of one."""
    return [entry.replace("_", " ") for entry in fold(listing).split()]


def numbered(first: int, step: int, listing: str) -> dict[str, int]:
    """Number the entries of a word list in order. In an entry, `/` parts spellings."""
    return {
        spelling: first + step * position
        for position, entry in enumerate(phrases(listing))
        for spelling in entry.split("/")
    }


def valued(listings: Mapping[int, str]) -> dict[str, int]:
    """Give each entry of each word list the value under which its list stands."""
    return {entry: value for value, listing in listings.items() for entry in phrases(listing)}


def any_of(listing: str) -> str:
    """A word list, whose entries may be patterns, as a regular expression."""
    return "(?:" + "|".join(sorted(phrases(listing), key=len, reverse=True)) + ")"


_TELLTALES: dict[Language, frozenset[str]] = {
    "en": frozenset(phrases("the of and in on is are was were to with by at killed dead once")),
    "es": frozenset(
        phrases("""el la los las del y en un una con al de que por hace ayer hubo fue deja dejó
        dejan muerto muertos muertas mueren muere murieron herido heridos heridas personas días""")
    ),
    "pt": frozenset(
        phrases("""o os da das do e em um uma com na nas ao de que por há ontem não foi foram
        deixa deixou morto mortos mortas morrem morre ferido feridos feridas pessoas feira após""")
    ),
}


def guess_language(words: list[str]) -> Language:
    """Just enough to tell "once", "dos", "no" and "a" apart. The words are lower-case."""
    if _DEVANAGARI.search("".join(words)):
        return "hi"
    present = set(words)
    return max(_TELLTALES, key=lambda language: len(present & _TELLTALES[language]))
