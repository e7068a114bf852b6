"""Choose among the places that share a name, or decide that it names none of them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tocsin.facts.gazetteer import Entry, Kind
from tocsin.facts.place_names import is_devanagari
from tocsin.facts.place_roles import AT, ATTRIBUTE, NEARBY, TARGET
from tocsin.facts.place_uses import Use
from tocsin.facts.place_words import WORDS

# Scores are on the scale of log10(population).
_WELL_KNOWN = 5.0  # needs no support from the rest of the article
_LARGE = 50_000  # a town that counts as a scene whatever else the article names
_GREAT = 500_000  # a city whose neighbourhoods the news names without it


class Choice(NamedTuple):
    entry: Entry
    by_size: bool = False  # a large namesake elsewhere has as much support in the text


class Context:
    """The countries and regions that a stretch of text speaks of, and by which names."""

    def __init__(self, uses: Iterable[Use]) -> None:
        self._votes: dict[str | None, dict[str, float]] = defaultdict(dict)
        self.surnames: set[str] = set()
        self.cities: set[str | None] = set()  # the regions in which a great city is named
        self.regions: dict[str | None, str] = {}  # those named outright, and by which name
        self.within: dict[str, list[Entry]] = {}  # a name keeps the area once given for it
        for use in uses:
            entry = max(use.entries, key=lambda entry: _prior(entry) + _fit(entry, use))
            if use.within and _fit(entry, use) > 0:
                self.within.setdefault(use.key, use.within)
            if not use.embedded and not use.doubtful:
                self.regions |= dict.fromkeys(use.regions, use.key)
            if entry.kind is Kind.TOWN and entry.population >= _GREAT and not use.doubtful:
                self.cities.add(entry.region)
            if use.embedded and entry.kind < Kind.COUNTRY:
                self.surnames.add(use.key)
            elif (use.weight >= NEARBY or not use.doubtful) or entry.kind >= Kind.COUNTRY:
                vote = 1.0 if _prior(entry) + _fit(entry, use) >= _WELL_KNOWN else 0.0
                vote *= 1.0 if use.weight >= ATTRIBUTE else 0.6
                for area in (entry.country, entry.region):
                    if area and vote > self._votes[area].get(use.key, 0.0):
                        self._votes[area][use.key] = vote

    def support(self, area: str | None, key: str) -> float:
        """From 0 to 1, how much names other than `key` point to this country or region."""
        if not (votes := self._votes.get(area)):
            return 0.0
        return min(1.0, (sum(votes.values()) - votes.get(key, 0.0)) / 1.5)

    def points_away(self, country: str, key: str) -> bool:
        """Whether other names point to some places, and none of them to this country."""
        return not self.support(country, key) and any(
            other != key for votes in self._votes.values() for other in votes
        )


def choose(use: Use, sentence: Context, article: Context) -> Choice | None:
    """The place that a name means, or None if it likelier names no listed place."""
    support = own_support = {e: _support(e, use, sentence, article) for e in use.entries}
    if not use.within and use.key in article.within:
        # The area that the article gave for this name elsewhere helps to choose.
        use = use._replace(within=article.within[use.key])
        support = {e: _support(e, use, sentence, article) for e in use.entries}
    entry = max(use.entries, key=lambda e: _prior(e) + support[e] + _preference(e, use, article))
    if entry.kind >= Kind.COUNTRY:
        return Choice(entry)
    if not _is_meant(entry, support[entry], use, article):
        return None
    if use.distant:
        return Choice(entry._replace(kind=Kind.COUNTRY, region=None, lat=None, lon=None))
    by_size = entry.kind is Kind.TOWN and any(
        own_support[other] >= own_support[entry]
        for other in use.entries
        if other.kind is Kind.TOWN and other.official and other.population >= _LARGE
        if other.region != entry.region
    )
    return Choice(entry, by_size)


def _preference(entry: Entry, use: Use, article: Context) -> float:
    """What tells namesakes apart, but is no proof that a place is meant."""
    if any(other.kind >= Kind.COUNTRY for other in use.entries):
        return 0.0
    named = article.regions.get(entry.region, use.key) != use.key
    named &= entry.country != "US" or entry.population >= _LARGE  # every state has its copy
    speakers = WORDS.get(f"spoken_{use.language}", frozenset())
    return 1.5 * named + 0.5 * (entry.country.lower() in speakers)


def _is_meant(entry: Entry, backing: float, use: Use, article: Context) -> bool:
    """Whether the best reading is well enough known, or well enough backed, to be believed."""
    prior = _prior(entry)
    if use.embedded or (use.key in article.surnames and use.weight < AT and prior < 5.5):
        return False
    if use.doubtful and use.weight < NEARBY and prior < 6:
        return False
    if use.guessed and backing < 0.5:
        return False
    if _fit(entry, use) <= 0 and _is_fragile(entry, use, article):
        return False
    needed = _WELL_KNOWN
    if use.doubtful or use.weight < ATTRIBUTE:
        needed += 0.5
    elif backing >= 1.0:
        needed -= 1.5
    elif not article.points_away(entry.country, use.key):
        if use.weight >= NEARBY and entry.official:
            needed -= 1.5 if use.weight >= AT and len(use.entries) == 1 else 1.0
    elif use.weight >= TARGET and entry.official and entry.population >= _LARGE:
        needed -= 1.0
    elif use.weight <= NEARBY and len({other.country for other in use.entries}) > 2:
        needed += 0.5  # so common a name is likelier an unlisted place nearby
    return prior + backing >= needed


def _support(entry: Entry, use: Use, sentence: Context, article: Context) -> float:
    # News of any country mentions the United States, which has a namesake for most cities.
    national = 1.0 if entry.country == "US" else 2.0
    return _fit(entry, use) + sum(
        scale * context.support(area, use.key)
        for context in (sentence, article)
        for scale, area in ((national, entry.country), (0.75, entry.region))
    )


def _is_fragile(entry: Entry, use: Use, article: Context) -> bool:
    """Whether this is likelier to be a word, a person or a firm than so obscure a place."""
    nearby = article.support(entry.region, use.key) > 0
    if use.doubtful:
        return _prior(entry) < (4.3 if nearby else 4.7)
    if entry.country == "US" and _may_be_neighbourhood(entry, use, article):
        return True
    if not entry.official and not use.guessed:
        return entry.population < 50_000 and not nearby
    # The United States has a village for nearly every surname.
    unlikely = entry.country == "US" or use.weight < NEARBY
    return entry.population < 10_000 and unlikely and not nearby


def _may_be_neighbourhood(entry: Entry, use: Use, article: Context) -> bool:
    """The districts of American cities share their names with small towns far away."""
    if entry.kind is not Kind.TOWN or entry.population >= 100_000:
        return False
    if entry.region in article.cities:
        return entry.population < 5_000
    namesakes = sum(other.country == "US" and other.official for other in use.entries)
    return bool(article.cities) and namesakes > 2 and not article.support(entry.region, use.key)


def _prior(entry: Entry) -> float:
    size = math.log10(max(entry.population or 5_000, 500))  # 0 means unknown
    if entry.kind >= Kind.COUNTRY:
        return max(size, 6.0) + 1.0
    if entry.kind is Kind.REGION:
        size = max(size, _WELL_KNOWN)  # listed towns hold few of a rural region's people
    return size - (0.0 if entry.official else 0.8) - (0.5 if entry.kind is Kind.DISTRICT else 0.0)


def _fit(entry: Entry, use: Use) -> float:
    """A bonus for lying in the area said to hold it, and a penalty for lying outside it."""
    if entry.kind >= Kind.COUNTRY:
        return 0.0
    if not use.within:  # writing in Hindi is itself a sign of India
        return 1.5 if entry.country == "IN" and is_devanagari(use.key) else 0.0
    areas = [area for area in use.within if area.country == entry.country]
    if any(area.region == entry.region for area in areas):
        return 4.0
    if any(area.region is None for area in areas):
        return 3.0
    return -1.0 if any(area.kind >= Kind.REGION for area in use.within) else 0.0
