"""Tell place names from ordinary words, by the built-in gazetteer alone."""

from functools import lru_cache

from tocsin.places.gazetteer import world

ORDINARY = 2.0  # the `word_frequency` above which a name is also an ordinary word


@lru_cache(maxsize=50_000)
def word_frequency(key: str, language: str) -> float:
    """Occurrences per million words as an ordinary word; 0 if it is rare or unknown."""
    sql = "SELECT frequency FROM words WHERE key = ? AND language = ?"
    rows = world().query(sql, key, language)
    return float(rows[0][0]) if rows else 0.0
