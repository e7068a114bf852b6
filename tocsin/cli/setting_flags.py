"""The flags of the settings, which every command takes."""

import functools
from collections.abc import Callable
from typing import Any, get_args

import click
from pydantic import SecretStr

from tocsin.cli import Command
from tocsin.settings import Settings


def setting_flags(*, hidden: bool = True) -> Callable[[Command], Command]:
    """Accept a flag for each setting. Only `tocsin --help` lists them."""

    def remember(context: click.Context, flag: click.Parameter, value: str | None) -> None:
        if value is not None:
            context.meta.setdefault("settings", {})[flag.name] = value

    def decorate(command: Command) -> Command:
        for name in reversed(Settings.model_fields):
            command = click.option(
                f"--{name.replace('_', '-')}",
                metavar="VALUE",
                help=_help(name),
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


def secret_advice(variable: str) -> str:
    return f"Prefer {variable}: other users can see flags in the list of processes."


def _help(name: str) -> str | None:
    field = Settings.model_fields[name]
    if SecretStr not in get_args(field.annotation):
        return field.description
    return f"{field.description} {secret_advice(f'TOCSIN_{name.upper()}')}"
