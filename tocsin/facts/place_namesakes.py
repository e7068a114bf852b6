"""Choose among the places that share a name, or decide that it names none of them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tocsin.facts.gazetteer import Entry, Kind
from tocsin.facts.place_mentions import Mention, Sentence
from tocsin.facts.place_names import WORDS, is_devanagari
from tocsin.facts.place_roles import AT, ATTRIBUTE, NEARBY, TARGET, role_of

# Scores are on the scale of log10(population).
_WELL_KNOWN = 5.0  # needs no support from the rest of the article
_LARGE = 50_000  # a town that counts as a scene whatever else the article names
_GREAT = 500_000
_LINKS = (
    {",", "(", "/", "in", "en", "em", "no", "na"}
    | WORDS["of"]
    | WORDS["article"]
    | WORDS["direction"]
    | WORDS["modifier"]
    | WORDS["region"]
    | WORDS["town"]
)


class Use(NamedTuple):
    """A name in its sentence, with the readings that the sentence allows."""

    key: str
    entries: list[Entry]
    weight: float
    doubtful: bool
    embedded: bool
    guessed: bool
    distant: bool
    within: list[Entry]  # readings of the area around it, as in "Tripoli, northern Lebanon"
    regions: list[str | None]  # the first-level divisions of this name
    language: str


class Context:
    """The countries and regions that a stretch of text speaks of, and by which names."""

    def __init__(self, uses: Iterable[Use]) -> None:
        self._votes: dict[str | None, dict[str, float]] = defaultdict(dict)
        self.surnames = set()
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


def uses_in(sentence: Sentence, dateline: bool = False) -> list[Use]:
    uses: list[Use] = []
    for number, mention in enumerate(sentence.mentions):
        role = role_of(sentence, mention)
        wants = role.wants or (Kind.REGION if _qualifies(sentence, mention) else None)
        entries = _readings(mention, wants, insist=role.wants is not None)
        if sentence.language == "es" and sentence.key(mention.start - 1) in ("el", "la"):
            # Spanish gives an article to areas and to things, but to few towns.
            entries = [entry for entry in entries if entry.kind or entry.population >= 500_000]
        within = _enclosing(sentence, number)
        weight = AT if dateline else role.weight
        doubtful = mention.doubtful and role.wants is None
        flags = doubtful, mention.embedded, mention.guessed, role.distant
        if entries:
            regions = [e.region for e in mention.entries if e.kind is Kind.REGION and e.official]
            uses.append(
                Use(mention.key, entries, weight, *flags, within, regions, sentence.language)
            )
    return uses


def choose(use: Use, sentence: Context, article: Context) -> Entry | None:
    if not use.within and use.key in article.within:
        use = use._replace(within=article.within[use.key])

    names_country = any(entry.kind >= Kind.COUNTRY for entry in use.entries)
    speakers = WORDS.get(f"spoken_{use.language}", frozenset())

    def preference(entry: Entry) -> float:
        """What tells namesakes apart, but is no proof that a place is meant."""
        if names_country:
            return 0.0
        named = article.regions.get(entry.region, use.key) != use.key
        named &= entry.country != "US" or entry.population >= _LARGE  # every state has its copy
        return 1.5 * named + 0.5 * (entry.country.lower() in speakers)

    def support(entry: Entry) -> float:
        return _support(entry, use, sentence, article)

    entry = max(use.entries, key=lambda entry: _prior(entry) + support(entry) + preference(entry))
    if entry.kind >= Kind.COUNTRY:
        return entry
    prior, backing = _prior(entry), support(entry)
    if use.embedded or (use.key in article.surnames and use.weight < AT and prior < 5.5):
        return None
    if use.doubtful and use.weight < NEARBY and prior < 6:
        return None
    if use.guessed and backing < 0.5:
        return None
    if _fit(entry, use) <= 0 and _is_fragile(entry, use, article):
        return None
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
    if prior + backing < needed:
        return None
    if use.distant:
        return entry._replace(kind=Kind.COUNTRY, region=None, lat=None, lon=None)
    return entry


def is_by_size(entry: Entry, use: Use, sentence: Context, article: Context) -> bool:
    """Whether a large namesake elsewhere has as much support in the text as the chosen town."""
    backing = _support(entry, use, sentence, article)
    return entry.kind is Kind.TOWN and any(
        _support(other, use, sentence, article) >= backing
        for other in use.entries
        if other.kind is Kind.TOWN and other.official and other.population >= _LARGE
        if other.region != entry.region
    )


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


def _enclosing(sentence: Sentence, number: int) -> list[Entry]:
    """Readings of the area said to hold a name: the next name, or in Hindi the one before."""
    hindi = is_devanagari(sentence.mentions[number].key)
    pair = sentence.mentions[number - hindi : number - hindi + 2]
    if len(pair) < 2 or pair[1].start - pair[0].end > 7:
        return []
    between = sentence.keys(pair[0].end, pair[1].start)
    if (between != {"के"}) if hindi else (between - _LINKS):
        return []
    area = pair[0] if hindi else pair[1]
    return [entry for entry in area.entries if Kind.TOWN < entry.kind < Kind.DEMONYM]


def _qualifies(sentence: Sentence, mention: Mention) -> bool:
    """Whether the name is the second of "Kuru, Kano", and so more likely a region."""
    return (
        sentence.key(mention.start - 1) == ","
        and sentence.is_name(mention.start - 2)
        and sentence.key(mention.start - 2) not in WORDS["never"]
        and any(entry.kind is Kind.REGION and entry.official for entry in mention.entries)
        and all(entry.population < 1_000_000 for entry in mention.entries if not entry.kind)
    )


def _readings(mention: Mention, wants: Kind | None, insist: bool) -> list[Entry]:
    towns = [entry for entry in mention.entries if entry.kind is Kind.TOWN]
    areas = [entry for entry in mention.entries if entry.kind is not Kind.TOWN]
    if is_devanagari(mention.key):  # small foreign towns collide with loanwords
        towns = [town for town in towns if town.country == "IN" or town.population >= 50_000]
    if wants is Kind.REGION:
        divisions = [area for area in areas if area.kind <= Kind.REGION]
        if not insist:
            return areas
        # An unlisted district is usually named after its seat.
        around = [town._replace(kind=Kind.DISTRICT) for town in towns]
        return divisions + around + ([] if divisions else areas)
    towns = [_as_seat(town, areas) for town in towns]
    if wants is Kind.TOWN and towns:
        return towns + [area for area in areas if area.kind >= Kind.COUNTRY]
    if mention.key in WORDS["area_first"]:
        return areas or towns
    # "Delaware" is the state; its counties are always called counties.
    divided = {"US"} | {area.country for area in areas if area.kind is Kind.REGION}
    areas = [
        area
        for area in areas
        if not (area.kind is Kind.DISTRICT and area.country in divided)
        and not any(_is_seat(town, area) for town in towns)
    ]
    # GeoNames also lists a city under the names of its state and of its neighbours.
    taken = {area.region for area in areas if area.kind is Kind.REGION}
    taken |= {town.region for town in towns if town.official and town.population >= 100_000}
    return [town for town in towns if town.official or town.region not in taken] + areas


def _as_seat(town: Entry, areas: list[Entry]) -> Entry:
    """A town that shares its name with the area around it is as well known as that area."""
    names_region = any(area.kind is Kind.REGION for area in areas)
    for area in areas:
        if not area.official or area.region != town.region:
            continue
        if area.kind is Kind.REGION and town.official and _is_seat(town, area):
            return town._replace(population=max(town.population, 100_000))
        if not names_region and town.population >= area.population / 2:
            return town._replace(official=True)
    return town


def _is_seat(town: Entry, area: Entry) -> bool:
    """Whether a bare name means this town rather than the area that shares it."""
    if town.country != area.country:
        return False
    if area.official and not town.official:  # "Medina", but not "Ceará" for Fortaleza
        if area.region not in (None, town.region):
            return False
        return town.population >= max(100_000, 0.45 * area.population)
    if area.kind is Kind.DISTRICT:
        return area.region in (town.region, None) and area.population < 50 * max(
            town.population, 5_000
        )
    share = 0.3 if area.kind is Kind.COUNTRY else 0.06
    return town.population >= share * area.population
