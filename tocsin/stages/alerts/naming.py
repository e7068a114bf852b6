"""Types and places as an alert's reader would write them."""

import pycountry


def type_name(event_type: str) -> str:
    return event_type.replace("_", " ").capitalize()


def place_name(town: str | None, country: str | None) -> str:
    if country and (known := pycountry.countries.get(alpha_2=country)):
        country = getattr(known, "common_name", known.name)
    return ", ".join(filter(None, [town, country])) or "an unknown place"
