"""Words without their endings, so that "blocked" and "blocking" count as one."""

from functools import lru_cache

import regex
import snowballstemmer  # type: ignore[import-untyped]

from tocsin.text.language import Language
from tocsin.text.words import unaccented

_WORD = regex.compile(r"[\p{L}\p{M}]+")
# Snowball has no Ukrainian, most of whose endings the Russian rules take off.
_STEMMERS: dict[Language, str] = {
    "en": "english", "es": "spanish", "pt": "portuguese", "fr": "french", "hi": "hindi",
    "ar": "arabic", "ru": "russian", "uk": "russian",
}  # fmt: skip


@lru_cache(maxsize=200_000)
def stem(word: str, language: Language) -> str:
    """Of a word in lower case."""
    # A stemmer keeps state, so threads cannot share one.
    return unaccented(snowballstemmer.stemmer(_STEMMERS[language]).stemWord(word.replace("’", "'")))


def word_stems(text: str, language: Language) -> dict[str, str]:
    """The stems of a text, each with a word that has it."""
    return {stem(word, language): word for word in _WORD.findall(text.lower())}
