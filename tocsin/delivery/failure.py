"""How a delivery fails."""

from tocsin.errors import TocsinError

TIMEOUT_SECONDS = 10


class DeliveryError(TocsinError):
    """A receiver did not take a message. The text is stored and shown, so it holds no secret."""


class SilenceError(DeliveryError):
    """A receiver kept the sender waiting, and would do so for the next message too."""
