"""Where an article says that something happened."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from anyascii import anyascii

from tocsin.facts.gazetteer import Entry, Kind, capital
from tocsin.facts.place_datelines import dateline_end, is_byline, is_place_heading
from tocsin.facts.place_mentions import Sentence, latin_language
from tocsin.facts.place_namesakes import Context, choose
from tocsin.facts.place_roles import ATTRIBUTE, BARE, NEARBY, points_home
from tocsin.facts.place_uses import Use, uses_in

_OPENING = 25  # sentences that serve as context for all the others
_DATELINE_WITHIN = 3  # a headline and a standfirst may come first
_UNDER_HEADING = 2
_LONGEST_SENTENCE = 2_000
# Named in passing, a smaller town is more often a person: "Warren", "Madison".
_FAMILIAR, _FAMILIAR_IN_US = 90_000, 300_000
_SENTENCE_DECAY = 0.7
_MENTION_DECAY = 0.85
_ROMANISED = re.compile("[āīūōĀĪŪŌḑḩḍḥṣṭẕḨḐ‘ʿ]")


@dataclass(frozen=True)
class Place:
    country: str  # ISO alpha-2
    region: str | None  # country and GeoNames first-level code, such as "NG.49"
    town: str | None
    lat: float | None  # of the town, or the centre of the area named
    lon: float | None
    by_size: bool = False  # only its size chose this town over a namesake


class _Clue(NamedTuple):
    entry: Entry
    weight: float  # of the name's role in its sentence
    rank: float  # the same, discounted for coming late
    sentence: int
    by_size: bool = False


class _Parsed(NamedTuple):
    sentence: Sentence
    uses: list[Use]
    dateline: list[Use]


class ArticlePlaces:
    """The places of one article, given all its sentences in order, headline first."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self._texts = sentences
        self._language = latin_language(" ".join(text[:400] for text in sentences[:6]))
        self._parsed: dict[int, _Parsed] = {}
        self._resolved: dict[int, list[_Clue]] = {}

    def scene(self, index: int) -> Place | None:
        """Where this sentence itself says that something happened."""
        uses = self._parse(index).uses
        if index not in self._headings and all(use.weight < ATTRIBUTE for use in uses):
            return None  # before reading the rest of the article to choose among namesakes
        best = _best_scene(self._clues(index))
        return _place(best.entry, best.by_size) if best else None

    def locate(self, indices: Sequence[int]) -> tuple[Place, int] | None:
        """The place of the incident that these sentences tell, and the sentence that says so."""
        if not indices:
            return None
        clues = self._gather(indices)
        best = _best_scene(clues)
        if best and best.entry.kind is Kind.TOWN:
            return _place(best.entry, best.by_size), best.sentence
        if aside := self._only_town(clues, indices, best):
            return _place(aside.entry, aside.by_size), aside.sentence
        guess = best or self._likely_country(clues)
        if guess is None:
            return None
        if best is None or best.entry.kind >= Kind.COUNTRY or self._home_is_in(best.entry):
            for index in indices[:_DATELINE_WITHIN]:
                if town := self._unnamed_town(index, guess.entry.country):
                    return _place(town), index
        if best:
            return _place(best.entry, best.by_size), best.sentence
        return Place(guess.entry.country, None, None, None, None), guess.sentence

    def _parse(self, index: int) -> _Parsed:
        if index not in self._parsed:
            text = self._texts[index][:_LONGEST_SENTENCE]
            signed = 0 < index < _DATELINE_WITHIN and is_byline(text)
            end = len(text) if signed else dateline_end(text)
            sentence = Sentence(text[end:], self._language)
            dateline = uses_in(Sentence(text[:end], self._language), dateline=True) if end else []
            self._parsed[index] = _Parsed(sentence, uses_in(sentence), dateline)
        return self._parsed[index]

    @cached_property
    def _opening(self) -> range:
        return range(min(len(self._texts), _OPENING))

    @cached_property
    def _context(self) -> Context:
        parsed = map(self._parse, self._opening)
        return Context(use for one in parsed for use in one.dateline + one.uses)

    @cached_property
    def _headings(self) -> dict[int, str]:
        """The town that heads each item of a round-up. A lone heading is only a dateline."""
        found = [index for index, text in enumerate(self._texts) if is_place_heading(text)]
        if len(found) < 2:
            return {}
        return {
            index: self._texts[heading]
            for heading in found
            for index in range(heading, heading + _UNDER_HEADING + 1)
        }

    @cached_property
    def _home(self) -> _Clue | None:
        """The dateline's place."""
        for index in self._opening[:_DATELINE_WITHIN]:
            uses = self._parse(index).dateline
            for use in uses:
                if choice := choose(use, Context(uses), self._context):
                    return _Clue(choice.entry, BARE, BARE, index)
        return None

    def _clues(self, index: int) -> list[_Clue]:
        if index not in self._resolved:
            _, uses, dateline = self._parse(index)
            if heading := self._headings.get(index):
                uses = uses_in(Sentence(heading, self._language), dateline=True) + uses
            local = Context(dateline + uses)
            clues = []
            discount = 1.0
            for use in uses:
                if choice := choose(use, local, self._context):
                    entry, by_size = choice
                    clues.append(_Clue(entry, use.weight, use.weight * discount, index, by_size))
                    discount *= _MENTION_DECAY if use.weight >= ATTRIBUTE else 1.0
            self._resolved[index] = clues
        return self._resolved[index]

    def _gather(self, indices: Iterable[int]) -> list[_Clue]:
        return [
            clue._replace(rank=clue.rank * math.pow(_SENTENCE_DECAY, min(order, 8)))
            for order, index in enumerate(indices)
            for clue in self._clues(index)
        ]

    def _only_town(
        self, clues: list[_Clue], indices: Sequence[int], area: _Clue | None
    ) -> _Clue | None:
        """The one town that the lead names in passing, as in "Accra families sleep rough"."""
        home = self._home.entry if self._home else None
        lead = [clue for clue in clues if clue.sentence in indices[:2]]
        if indices[0] < _DATELINE_WITHIN:
            lead += [clue for clue in self._clues(0) if clue.entry == home]
        towns = [clue for clue in lead if clue.entry.kind is Kind.TOWN and clue.weight >= BARE]
        if len({clue.entry for clue in towns}) != 1:
            return None
        town = towns[0].entry
        if area and (
            area.entry.country != town.country or area.entry.region not in (None, town.region)
        ):
            return None
        if home and home.country != town.country and not area:
            return None
        least = _FAMILIAR_IN_US if town.country == "US" else _FAMILIAR
        nations = {clue.entry.country for clue in lead if clue.entry.kind is Kind.COUNTRY}
        if town != home and (town.population < least or (nations and town.country not in nations)):
            return None
        # A capital named in passing usually stands for its government.
        seat = capital(town.country)
        is_capital = seat is not None and (seat.lat, seat.lon) == (town.lat, town.lon)
        is_local = town == home and all(clue.entry.country == town.country for clue in lead)
        return None if is_capital and not is_local else towns[0]

    def _likely_country(self, own: list[_Clue]) -> _Clue | None:
        """With no scene stated, weigh every other sign of the country."""
        clues = own + [c._replace(rank=c.rank / 4) for c in self._gather(self._opening)]
        if self._home:
            clues.append(self._home._replace(rank=2 * BARE))
        leading = _leading_country([_less_if_american(clue) for clue in clues])
        if len(leading) == 1 and (only := leading[0]).sentence not in {c.sentence for c in own}:
            is_aside = only.sentence >= _DATELINE_WITHIN and only.weight < ATTRIBUTE
            return None if is_aside else only
        return max(leading, key=lambda clue: clue.rank, default=None)

    def _home_is_in(self, area: Entry) -> bool:
        return self._home is not None and self._home.entry.region == area.region

    def _unnamed_town(self, index: int, country: str) -> Entry | None:
        word = points_home(self._parse(index).sentence)
        home = self._home.entry if self._home else None
        # A state has a capital too, so only a small place of writing yields to the nation's.
        least = 500_000 if word == "capital" else 0
        if word and home and home.kind is Kind.TOWN and home.country == country:
            return home if home.population >= least else capital(country)
        return capital(country) if word == "capital" else None


def _leading_country(clues: list[_Clue]) -> list[_Clue]:
    """The clues to the country that has most support."""
    by_country = defaultdict(list)
    for clue in clues:
        by_country[clue.entry.country].append(clue)

    def support(group: list[_Clue]) -> float:
        ranks = [clue.rank for clue in group]
        return max(ranks) + sum(ranks) / 2  # one clear statement outweighs several asides

    return max(by_country.values(), key=support, default=[])


def _less_if_american(clue: _Clue) -> _Clue:
    """News names the United States and its capital most when it tells of their doings abroad."""
    entry = clue.entry
    is_state = entry.country == "US" and (entry.kind >= Kind.COUNTRY or entry.region == "US.DC")
    return clue._replace(rank=clue.rank / 4) if is_state else clue


def _best_scene(clues: list[_Clue]) -> _Clue | None:
    """The most exact scene that agrees with the most prominent one."""
    scenes = _leading_country([clue for clue in clues if clue.weight >= ATTRIBUTE])
    scenes.sort(key=lambda clue: -clue.rank)
    inner = [clue for clue in scenes if clue.entry.kind < Kind.COUNTRY]
    if not inner or inner[0].rank < scenes[0].rank / 5:
        return next(iter(scenes), None)
    lead = inner[0]
    if lead.entry.kind is Kind.TOWN:
        return lead
    inside = [
        clue
        for clue in inner
        if lead.entry.region in (None, clue.entry.region)
        and clue.weight >= NEARBY
        and clue.rank >= lead.rank / 5
    ]
    return min([lead, *inside], key=lambda clue: clue.entry.kind)


def _place(entry: Entry, by_size: bool = False) -> Place:
    town = _as_printed(entry.name) if entry.kind is Kind.TOWN else None
    return Place(entry.country, entry.region, town, entry.lat, entry.lon, by_size)


def _as_printed(name: str) -> str:
    """Newspapers keep the accents of Córdoba, but not a scholar's marks, as in Herāt."""
    return anyascii(name).lstrip("'`") if _ROMANISED.search(name) else name
