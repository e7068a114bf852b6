"""Slack, e-mail and the other services that Apprise knows."""

import logging
import re
import time
from urllib.parse import unquote

import apprise

from tocsin.delivery.failure import TIMEOUT_SECONDS, DeliveryError, SilenceError
from tocsin.schemas.rules import Receiver

# Apprise's own log may quote a URL.
logging.getLogger(apprise.LOGGER_NAME).propagate = False


def is_known(url: str) -> bool:
    return apprise.Apprise.instantiate(url) is not None


def notify(receiver: Receiver, title: str, body: str) -> None:
    service = apprise.Apprise.instantiate(receiver.url)
    if service is None:
        raise DeliveryError("Apprise no longer accepts this URL: add the receiver again")
    began = time.monotonic()
    result = apprise.Apprise(service).notify(
        body, title, body_format=apprise.NotifyFormat.TEXT, timeout=TIMEOUT_SECONDS
    )
    if not result:
        reason = next((entry.message for entry in result.logs()), "the service gave no reason")
        # Apprise words a timeout as it does a refused connection.
        slow = time.monotonic() - began >= min(*service.request_timeout, TIMEOUT_SECONDS)
        failure = SilenceError if slow else DeliveryError
        raise failure(_without_url(reason, receiver.url)[:200])


def _without_url(text: str, url: str) -> str:
    """Any part of an Apprise URL but its scheme may be a token."""
    parts = re.findall(r"[^/:@?&=#,]+", url.partition("://")[2])
    for part in sorted({*parts, *map(unquote, parts)}, key=len, reverse=True):
        # A short part would otherwise be found inside ordinary words.
        pattern = re.escape(part) if len(part) > 5 else rf"(?<!\w){re.escape(part)}(?!\w)"
        text = re.sub(pattern, "…", text, flags=re.IGNORECASE)
    return text
