"""The words in which types, countries and events are shown."""

import re
from functools import cache

import pycountry
from anyascii import anyascii
from babel import Locale

from tocsin.schemas.event import Citation, Event

# The names that an identifier cannot spell.
_TYPES = {
    "non_state_actor_overtakes_territory": "Non-state actor overtakes territory",
    "air_drone_strike": "Air/drone strike",
    "shelling_artillery_missile_attack": "Shelling/artillery/missile attack",
    "remote_explosive_landmine_ied": "Remote explosive/landmine/IED",
    "abduction_forced_disappearance": "Abduction/forced disappearance",
    "change_to_group_activity": "Change to group/activity",
    "looting_property_destruction": "Looting/property destruction",
    "non_violent_transfer_of_territory": "Non-violent transfer of territory",
}
# Where the locale's names are awkward. Kosovo's code is in common use, though not in the standard.
_COUNTRIES = {
    "CD": "Democratic Republic of the Congo",
    "CG": "Republic of the Congo",
    "HK": "Hong Kong",
    "MM": "Myanmar",
    "MO": "Macao",
    "PS": "Palestine",
    "XK": "Kosovo",
}
# What newsrooms write, and neither list has.
_ALSO_CALLED = {
    "Britain": "GB",
    "Burma": "MM",
    "DR Congo": "CD",
    "DRC": "CD",
    "East Timor": "TL",
    "Ivory Coast": "CI",
    "Swaziland": "SZ",
    "Turkey": "TR",
    "UAE": "AE",
    "UK": "GB",
}
_WEB_ADDRESS = re.compile(r"https?://([^\s/?#\\]+@)?(?P<host>[^\s/?#\\@]+)\S*", re.IGNORECASE)


def type_label(name: str) -> str:
    return _TYPES.get(name) or name.replace("_", " ").capitalize()


@cache
def country_names() -> dict[str, str]:
    """Everyday English names, by ISO alpha-2 code."""
    territories = Locale("en").territories
    codes = (country.alpha_2 for country in pycountry.countries)
    return {code: territories.get(code, code) for code in codes} | _COUNTRIES


def country_name(code: str | None) -> str:
    return country_names().get(code or "", code or "")


def country_code(given: str) -> str | None:
    """The alpha-2 code of a country, from any of its codes or English names."""
    if code := _codes_by_letters().get(_letters(given)):
        return code
    try:
        return str(pycountry.countries.lookup(given).alpha_2)
    except LookupError:
        return None


@cache
def _codes_by_letters() -> dict[str, str]:
    named = {name: code for code, each in country_names().items() for name in (code, each)}
    return {_letters(name): code for name, code in (named | _ALSO_CALLED).items()}


def _letters(name: str) -> str:
    return re.sub(r"\W", "", anyascii(name).lower())


def whereabouts(event: Event) -> str:
    return ", ".join(filter(None, [event.place, country_name(event.country)]))


def headline(event: Event) -> str:
    """What happened and where, in none of a publisher's words."""
    where = whereabouts(event)
    tolls = {"killed": event.killed, "injured": event.injured}
    toll = ", ".join(f"{count} {word}" for word, count in tolls.items() if count)
    return type_label(event.type) + (where and f" in {where}") + (toll and f": {toll}")


def link(url: str | None) -> str | None:
    """The address, if it is one that may become a link."""
    address = (url or "").strip().replace(" ", "%20")
    return address if address.isprintable() and _WEB_ADDRESS.fullmatch(address) else None


def outlet(article: Citation) -> str:
    """The name of an article's publisher, or else its host."""
    address = _WEB_ADDRESS.match(article.url or "")
    return article.source or (address["host"].removeprefix("www.") if address else "")
