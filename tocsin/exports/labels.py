"""The words in which events and their sources are shown, and countries are asked for."""

import re
from collections.abc import Iterable
from functools import cache

import pycountry
from anyascii import anyascii

from tocsin.schemas.event import Citation, Event
from tocsin.schemas.names import country_names, place_name, type_label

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
    return place_name(event.place, event.country)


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


def source_names(articles: Iterable[Citation]) -> str:
    return "; ".join(dict.fromkeys(filter(None, map(outlet, articles))))


def source_urls(articles: Iterable[Citation]) -> str:
    return " ".join(filter(None, (link(article.url) for article in articles)))


def source_titles(articles: Iterable[Citation]) -> str:
    return "\n".join(article.title for article in articles if article.title)
