"""The --format flag, and results that are files."""

import sys
from collections.abc import Callable, Iterable

import click

from tocsin.cli import Command
from tocsin.errors import TocsinError


def format_flag(*others: str, help: str | None = None) -> Callable[[Command], Command]:
    """Hand a command the keyword argument `form`: "table", or one of `others`."""
    forms = click.Choice(["table", *others], case_sensitive=False)
    return click.option("--format", "form", type=forms, default="table", help=help)


def write_file(pieces: Iterable[str]) -> None:
    """To standard output, as bytes, so that it is UTF-8 and keeps its line ends in any locale."""
    try:
        sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # as from `| head`, which click ends quietly
    except OSError as error:
        raise TocsinError(f"the output is cut short: {error.strerror}") from None
