"""Types and places as an alert's reader would write them."""

from babel import Locale


def type_name(event_type: str) -> str:
    return event_type.replace("_", " ").capitalize()


def place_name(town: str | None, country: str | None) -> str:
    country_name = country and Locale("en").territories.get(country, country)
    return ", ".join(filter(None, [town, country_name])) or "an unknown place"
