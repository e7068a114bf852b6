"""Find the words of a sentence that may name a place."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from tocsin.facts.gazetteer import ORDINARY, Entry, Kind, continues, lookup, word_frequency
from tocsin.facts.place_names import fold, is_devanagari, skeleton, sound
from tocsin.facts.place_words import WORDS

_LETTER = r"[\w\u0300-\u036f\u0900-\u0963\u200c\u200d]"
_TOKEN = re.compile(
    rf"(?:[A-Z]\.){{2,4}}|(?:St|Ft|Mt|EE|UU|Mr|Mrs|Ms|Dr|Gen)\.|J&K|['’]s\b|\d+(?:[.,]\d+)?"
    rf"|{_LETTER}+(?:['’‘`](?!s\b){_LETTER}+)*|(?<!\S)-|[^\w\s-]"
)
# Names of other things that would be read as a place.
_NOT_PLACES = re.compile(
    r"Islamic State (?:of|in) (?:Iraq and (?:Syria|the Levant)|West Africa)|Times of [A-Z]\w+"
    r"|Press Trust of India|(?:Latin|South|Central|North) America\w*|Voice of America"
    r"|Am[eé]rica (?:Latina|del Sur|do Sul|Central)|(?:South|East) China (?:Sea|Morning Post)"
    r"|Indian Ocean|Gulf of (?:Mexico|Guinea)|Lake Chad|Red Sea|Middle East"
    r"|White House|Casa B[lr]anca|Los Pinos|Central Park|Wall Street"
)
_LONGEST_NAME = 6
_GENERIC = WORDS["direction"] | WORDS["modifier"] | WORDS["town"] | WORDS["region"]
_NEVER = _GENERIC.union(*(WORDS[g] for g in ("never", "hindi_words", "at", "article", "venue")))
_BEFORE_NAME = _GENERIC | WORDS["at"] | WORDS["article"] | WORDS["target"] | {"anti", "pro"}
_AFTER_NAME = _GENERIC | WORDS["venue"] | WORDS["incident"] | WORDS["never"] | {"international"}
_HINDI_CUES = WORDS["hindi_at"] | WORDS["hindi_of"]


class Token(NamedTuple):
    text: str
    key: str  # folded; punctuation stands for itself


@dataclass(frozen=True)
class Mention:
    start: int  # token positions
    end: int
    key: str
    entries: tuple[Entry, ...]
    doubtful: bool = False  # also an ordinary word, or matched only by its sound
    embedded: bool = False  # part of a longer name, such as a person's or a newspaper's
    guessed: bool = False  # matched only by its consonants


class Sentence:
    """A sentence's tokens and the candidate place names among them."""

    def __init__(self, text: str, language: str) -> None:
        self.language = language
        words = _TOKEN.findall(_NOT_PLACES.sub("something", text))
        self.tokens = list(map(_token, words))
        self.title_case = is_title_case(word for word in words if word.isalpha())
        self.mentions = list(self._scan())

    def key(self, position: int) -> str:
        return self.tokens[position].key if 0 <= position < len(self.tokens) else ""

    def keys(self, start: int, end: int) -> set[str]:
        return {token.key for token in self.tokens[max(start, 0) : max(end, 0)]}

    def is_name(self, position: int) -> bool:
        """Whether the token looks like part of a proper name."""
        if not 0 <= position < len(self.tokens) or not self.tokens[position].text[0].isupper():
            return False
        if self.title_case or self.key(position - 1) in ("", '"', "“", ":", "-"):
            return word_frequency(self.key(position), self.language) < 0.2
        return True

    def _scan(self) -> Iterator[Mention]:
        position = 0
        previous = None
        while position < len(self.tokens):
            text, key = self.tokens[position]
            if self.language == "en" and text.islower() and key not in ("al", "el"):
                position += 1  # most words, so worth a short cut
                continue
            mention = self._abbreviation(position, previous) or self._longest(position, previous)
            if mention is None or mention.embedded:
                mention = self._respelt(position) or mention
            if mention:
                yield mention
                previous = mention
            position = mention.end if mention else position + 1

    def _abbreviation(self, position: int, previous: Mention | None) -> Mention | None:
        """The state in "Reno, Nev." or "Campinas (SP)", if it holds such a town."""
        if not previous or not self.keys(previous.end, position) <= {",", "(", "/"}:
            return None
        text, key = self.tokens[position]
        if not (text.isupper() or (text.istitle() and self.key(position + 1) == ".")):
            return None
        regions = {entry.region for entry in previous.entries}
        states = tuple(entry for entry in lookup(f"@{key}") if entry.region in regions)
        return Mention(position, position + 1, key, states) if states else None

    def _longest(self, start: int, previous: Mention | None) -> Mention | None:
        text, key = self.tokens[start]
        if is_devanagari(text):
            return self._hindi(start)
        if not text[0].isupper() and not (key in ("al", "el") and self.is_name(start + 1)):
            # Spanish and Portuguese write nationalities in lower case.
            if self.language == "en" or len(key) < 4 or not text.isalpha():
                return None
            people = tuple(entry for entry in lookup(key) if entry.kind is Kind.DEMONYM)
            return Mention(start, start + 1, key, people) if people else None
        if text.isupper() and key.isalpha() and (entries := lookup(key.upper())):
            return Mention(start, start + 1, key, entries)
        for end, name in self._spans(start):
            acronym = self.tokens[start].text.isupper() and len(name) < 5 and not self.title_case
            if name in _NEVER or len(name) < 3 or acronym or self.tokens[end - 1].text.islower():
                continue
            if entries := lookup(name):
                doubtful = all(word_frequency(w, self.language) > ORDINARY for w in name.split())
                doubtful &= end - start == 1 or self.title_case or key in WORDS["article"]
                embedded = self._is_embedded(start, end, previous)
                return Mention(start, end, name, entries, doubtful, embedded)
        return None

    def _respelt(self, start: int) -> Mention | None:
        """An unlisted spelling, such as "in Maaret al-Numan", of a name from another script."""
        if self.key(start - 1) not in ("in", "near", "of", "en", "em") or not self.is_name(start):
            return None
        end = start + 1
        while end < start + _LONGEST_NAME and self.key(end) not in _AFTER_NAME:
            if not self.is_name(end) and self.key(end) not in ("al", "el", "ez"):
                break
            end += 1
        name = " ".join(token.key for token in self.tokens[start:end])
        if len(skeleton(name)) < 5 or name in _NEVER or word_frequency(name, self.language):
            return None
        entries = tuple(
            entry
            for entry in lookup(skeleton(name))
            if SequenceMatcher(None, name, fold(entry.name)).ratio() >= 0.7
        )
        return Mention(start, end, name, entries, guessed=True) if entries else None

    def _hindi(self, start: int) -> Mention | None:
        for end, name in self._spans(start):
            if name not in _NEVER and (entries := lookup(name)):
                if any(entry.country == "IN" and entry.kind is Kind.TOWN for entry in entries):
                    entries += lookup(sound(name))  # namesakes that lack a Hindi spelling
                embedded = self.key(end) in WORDS["person"]
                return Mention(start, end, name, entries, len(name) < 4, embedded)
        key, after = self.key(start), self.key(start + 1)
        labelled = after in _GENERIC or (start == 0 and after in ("।", ":", ",", ".", "|"))
        if key not in _NEVER and (labelled or after in _HINDI_CUES):
            heard = sound(key)
            # Short sounds are shared with too many ordinary words.
            shortest = 4 if labelled else 5 if after == "में" else 7
            if len(heard) >= shortest and (entries := lookup(heard)):
                return Mention(start, start + 1, key, entries, doubtful=not labelled)
        return None

    def _spans(self, start: int) -> list[tuple[int, str]]:
        """The ends and keys of the phrases from `start` that could be names, longest first."""
        spans = [(start + 1, self.key(start))]
        for end in range(start + 2, min(start + _LONGEST_NAME, len(self.tokens)) + 1):
            name, word = spans[-1][1], self.key(end - 1)
            if word == "'s" and continues(f"{name}s"):  # "Cox's Bazar"
                spans.append((end, f"{name}s"))
            elif continues(name):
                spans.append((end, f"{name} {word}"))
            else:
                break
        return spans[::-1]

    def _is_embedded(self, start: int, end: int, previous: Mention | None) -> bool:
        before = self.key(start - 1)
        follows_place = previous is not None and previous.end == start and not previous.embedded
        if before in WORDS["person"]:
            return True
        if before == "." and len(self.key(start - 2)) == 1 and self.key(start - 2).isalpha():
            return True  # after an initial
        if self.key(end) in WORDS["region"]:
            return False
        if self.is_name(start - 1) and before not in _BEFORE_NAME and not follows_place:
            return True
        return self.is_name(end) and self.key(end) not in _AFTER_NAME


def is_title_case(words: Iterable[str]) -> bool:
    """Whether these are the words of a Title Case headline, whose capitals mark no names."""
    long_words = [word for word in words if len(word) > 3]
    return sum(word.islower() for word in long_words) * 6 < len(long_words)


def latin_language(text: str) -> str:
    """The Latin-script language whose ordinary words could be mistaken for names here."""
    words = text.lower().split()
    return max(("en", "es", "pt"), key=lambda code: sum(word in WORDS[code] for word in words))


@lru_cache(maxsize=50_000)
def _token(word: str) -> Token:
    return Token(word, _key(word))


def _key(word: str) -> str:
    if word in ("'s", "’s"):
        return "'s"
    if word[0].isdigit() or not (word[0].isalpha() or len(word) > 1):
        return word if word.isprintable() else "?"
    return fold(word) or "?"
