"""What every command shares: the settings' flags, and the two consoles."""

import functools
from collections.abc import Callable
from typing import Any

import click
from rich.console import Console

from tocsin.settings import Settings

# Markup stays off, because users' text is printed.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)

Command = Callable[..., Any]


def setting_flags(*, hidden: bool = True) -> Callable[[Command], Command]:
    """Accept a flag for each setting. Only `tocsin --help` lists them."""

    def remember(context: click.Context, flag: click.Parameter, value: str | None) -> None:
        if value is not None:
            context.meta.setdefault("settings", {})[flag.name] = value

    def decorate(command: Command) -> Command:
        for name, field in reversed(Settings.model_fields.items()):
            command = click.option(
                f"--{name.replace('_', '-')}",
                metavar="VALUE",
                help=field.description,
                hidden=hidden,
                expose_value=False,
                callback=remember,
            )(command)
        return command

    return decorate


def pass_settings(command: Command) -> Command:
    """Hand a command its Settings, from flags on either side of its name or the environment."""

    @setting_flags()
    @functools.wraps(command)
    def with_settings(*args: Any, **kwargs: Any) -> Any:
        flags = click.get_current_context().meta.get("settings", {})
        return command(Settings.load(**flags), *args, **kwargs)

    return with_settings


def printable(text: str) -> str:
    """Text on one line, with nothing that a terminal would obey."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)
