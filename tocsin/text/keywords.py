"""The words with which a report says what happened in it."""

from collections.abc import Sequence

from wordfreq import zipf_frequency

from tocsin.text.language import Language, guess_language
from tocsin.text.stems import word_stems

_EMPTY = 5.5  # on the Zipf scale; a commoner word says little


def is_content(word: str, language: Language) -> bool:
    return len(word) > 2 and zipf_frequency(word, language) < _EMPTY


def keyword_stems(keywords: Sequence[str], text: str) -> set[str]:
    """`text` is the report's, since a few words do not show their language."""
    language = guess_language(text)
    stems = word_stems(" ".join(keywords), language)
    return {key for key, word in stems.items() if is_content(word, language)}
