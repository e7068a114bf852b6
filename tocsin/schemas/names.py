"""Types and places as a reader would write them."""

from functools import cache

import pycountry
from babel import Locale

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


def place_name(town: str | None, country: str | None) -> str:
    return ", ".join(filter(None, [town, country_name(country)]))
