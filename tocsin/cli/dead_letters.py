import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from tocsin.cli.console import err
from tocsin.cli.setting_flags import pass_settings, setting_flags
from tocsin.errors import TocsinError
from tocsin.schemas.deployment import DeadLetter
from tocsin.settings import Settings

if TYPE_CHECKING:
    from tocsin.streams.kafka.broker import Broker

_PREVIEW_BYTES = 500


@contextmanager
def _chosen(
    settings: Settings, ids: tuple[str, ...]
) -> Iterator[tuple["Broker", list[DeadLetter]]]:
    from tocsin.streams.kafka.broker import open_broker
    from tocsin.streams.kafka.dead_letters import waiting

    with closing(open_broker(settings)) as broker:
        letters = {letter.id: letter for letter in waiting(broker)}
        if unknown := [each for each in ids if each not in letters]:
            raise TocsinError(f"there is no dead letter {unknown[0]}: see `tocsin dead-letters`")
        yield broker, [letters[each] for each in dict.fromkeys(ids) or letters]


@click.group("dead-letters", invoke_without_command=True)
@setting_flags()
@click.pass_context
def dead_letters(context: click.Context) -> None:
    """List, replay or drop the messages that a deployment could not use.

    \b
    tocsin dead-letters
    tocsin dead-letters replay
    """
    if not context.invoked_subcommand:
        context.invoke(list_letters)


@dead_letters.command("list")
@click.argument("ids", nargs=-1)
@click.option("--raw", is_flag=True, help="Print the messages alone, byte for byte, to mend them.")
@pass_settings
def list_letters(settings: Settings, ids: tuple[str, ...] | None, raw: bool) -> None:
    """Print JSON lines with each one's id, position, reason and opening.

    \b
    tocsin dead-letters list --raw > to-mend.jsonl
    """
    with _chosen(settings, ids or ()) as (_, letters):
        for letter in letters:
            if raw:
                click.echo(letter.raw.rstrip(b"\r\n"))
                continue
            line = letter.model_dump(mode="json", include={"id", "position", "reason", "time"})
            opening = letter.raw[:_PREVIEW_BYTES].decode(errors="backslashreplace")
            click.echo(json.dumps(line | {"opening": opening}))


@dead_letters.command()
@click.argument("ids", nargs=-1)
@pass_settings
def replay(settings: Settings, ids: tuple[str, ...]) -> None:
    """Send them again: all, unless some are named. One that fails again comes back.

    \b
    tocsin dead-letters replay
    """
    from tocsin.streams.kafka.dead_letters import replay as send_again

    with _chosen(settings, ids) as (broker, letters):
        whole = [letter for letter in letters if not letter.truncated]
        send_again(broker, whole)
    err.print(f"{len(whole):,} replayed.")
    if len(whole) < len(letters):
        err.print(f"{len(letters) - len(whole):,} were too large to keep whole, and are left.")


@dead_letters.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Drop every one.")
@pass_settings
def drop(settings: Settings, ids: tuple[str, ...], everything: bool) -> None:
    """Forget them for good.

    \b
    tocsin dead-letters drop --all
    """
    from tocsin.streams.kafka.dead_letters import drop as forget

    if bool(ids) == everything:
        raise click.UsageError("name the dead letters to drop, or give --all")
    with _chosen(settings, ids) as (broker, letters):
        forget(broker, letters)
    err.print(f"{len(letters):,} dropped.")
