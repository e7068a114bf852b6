"""Narrow each place name to the readings that its own sentence allows."""

from typing import NamedTuple

from tocsin.facts.gazetteer import Entry, Kind
from tocsin.facts.place_mentions import Mention, Sentence
from tocsin.facts.place_names import is_devanagari
from tocsin.facts.place_roles import AT, role_of
from tocsin.facts.place_words import WORDS

# What may stand between a name and the area that holds it.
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
    weight: float  # of its role
    doubtful: bool  # these three as in Mention
    embedded: bool
    guessed: bool
    distant: bool  # as in Role
    within: list[Entry]  # readings of the area around it, as in "Tripoli, northern Lebanon"
    regions: list[str | None]  # the first-level divisions of this name
    language: str


def uses_in(sentence: Sentence, dateline: bool = False) -> list[Use]:
    uses: list[Use] = []
    for number, mention in enumerate(sentence.mentions):
        role = role_of(sentence, mention)
        wants = role.wants or (Kind.REGION if _qualifies(sentence, mention) else None)
        entries = _readings(mention, wants, insist=role.wants is not None)
        if sentence.language == "es" and sentence.key(mention.start - 1) in ("el", "la"):
            # Spanish gives an article to areas and to things, but to few towns.
            entries = [e for e in entries if e.kind is not Kind.TOWN or e.population >= 500_000]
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
        and all(e.population < 1_000_000 for e in mention.entries if e.kind is Kind.TOWN)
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
