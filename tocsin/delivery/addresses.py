"""Makes a receiver of a URL, and shows one without its secrets."""

from urllib.parse import urlsplit

from tocsin.errors import TocsinError
from tocsin.schemas.rules import Receiver

# These hand out https URLs too, but take only their own kind of JSON.
_CHAT_HOSTS = {"hooks.slack.com", "discord.com", "discordapp.com", "chat.googleapis.com"}


def make_receiver(name: str, url: str) -> Receiver:
    """No error here quotes the URL."""
    from tocsin.delivery import services, webhook

    if not url.isprintable():
        raise TocsinError("the URL holds a line break or a control character")
    if url.lower().startswith(("http://", "https://")) and _host(url) not in _CHAT_HOSTS:
        return Receiver(name=name, kind="webhook", url=url, signing_key=webhook.new_signing_key())
    if not services.is_known(url):
        raise TocsinError(
            "the URL is neither a webhook (https://…) nor a complete Apprise URL, "
            "such as slack://TOKEN_A/TOKEN_B/TOKEN_C or mailtos://USER:PASSWORD@HOST"
        )
    return Receiver(name=name, kind="apprise", url=url)


def public_address(receiver: Receiver) -> str:
    """A web address keeps its host. In an Apprise URL even that may be a token."""
    scheme = receiver.url.partition("://")[0].lower()
    return f"{scheme}://{_host(receiver.url)}/…" if scheme in ("http", "https") else f"{scheme}://…"


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.hostname and " " not in parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise TocsinError("the webhook's URL needs a valid host and port: https://example.org/alerts")
