"""The lists of words that bear on places."""

import tomllib
from pathlib import Path

from tocsin.facts.place_names import fold

DATA = Path(__file__).parent / "data"

WORDS: dict[str, frozenset[str]] = {
    group: frozenset(fold(word) for word in words.split())
    for group, words in tomllib.loads((DATA / "place_words.toml").read_text("utf-8")).items()
}
