"""The two consoles, for text that a person reads."""

from rich.console import Console

# Markup stays off, because users' text is printed.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


def printable(text: str) -> str:
    """Text on one line, with nothing that a terminal would obey."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)
