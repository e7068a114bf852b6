from tocsin.errors import TocsinError


class OutageError(TocsinError):
    """A server cannot serve just now. No message is to blame, so a worker waits and tries again."""
