"""Lists of feeds: OPML, or one address a line."""

import logging
from html.parser import HTMLParser

from tocsin.sources.addresses import feed_address, masked
from tocsin.sources.limits import UnreadableError
from tocsin.sources.markup import safe_xml

log = logging.getLogger(__name__)


def read_opml(name: str, data: bytes) -> list[str]:
    # Not an XML parser, as lists that were edited by hand have bare ampersands.
    reader = _Outlines()
    reader.feed(safe_xml(data).decode(errors="replace").replace("<![", "<!"))
    reader.close()
    return _usable(name, reader.links)


def read_addresses(name: str, text: str) -> list[str]:
    return _usable(name, _entries(text))


def is_addresses(text: str) -> bool:
    entries = _entries(text)
    return bool(entries) and all(" " not in entry and feed_address(entry) for entry in entries)


def _entries(text: str) -> list[str]:
    lines = (line.strip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _usable(name: str, links: list[str]) -> list[str]:
    addresses = []
    for link in links:
        if address := feed_address(link):
            addresses.append(address)
        else:
            log.warning("%s lists %.200r, which is no http or https address", name, masked(link))
    if not addresses:
        raise UnreadableError("it lists no feeds")
    return addresses


class _Outlines(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "outline" and (link := dict(attrs).get("xmlurl")):
            self.links.append(link)
