from collections.abc import Sequence
from pathlib import Path

import click

from tocsin.cli.console import err, printable
from tocsin.cli.output import format_flag
from tocsin.cli.setting_flags import pass_settings
from tocsin.errors import TocsinError
from tocsin.monitor import Monitor
from tocsin.schemas.event import Move
from tocsin.settings import Settings

_SHOWN = 5
_dry_run = click.option("--dry-run", is_flag=True, help="Only show the events that would move.")


@click.group()
def types() -> None:
    """List, add and remove event types, and see the kinds that are emerging."""


@types.command("list")
@format_flag("jsonl")
@pass_settings
def list_types(settings: Settings, form: str) -> None:
    """List the active types and their phrases."""
    with Monitor(**dict(settings)) as monitor:
        kinds = monitor.types()
    width = max(len(kind.name) for kind in kinds)
    for kind in kinds:
        origin = "built in" if kind.builtin else "added   "
        row = f"{kind.name:{width}}  {origin}  {'; '.join(kind.phrases)}"
        click.echo(kind.model_dump_json() if form == "jsonl" else printable(row))


@types.command()
@click.argument("name", required=False)
@click.option("--phrase", "phrases", multiple=True, help="A short noun phrase. Give several.")
@click.option("--examples", type=Path, help="Texts of this type: one a line, or articles.")
@click.option("--pack", help="`crisis`, or a TOML file of several types.")
@_dry_run
@pass_settings
def add(
    settings: Settings,
    name: str | None,
    phrases: tuple[str, ...],
    examples: Path | None,
    pack: str | None,
    dry_run: bool,
) -> None:
    """Track a new type, with no training. Stored events that fit it are retyped and listed.

    \b
    tocsin types add prison_break --phrase "a prison break" --phrase "inmates escaping"
    tocsin types add --pack crisis
    """
    from tocsin.sources.packs import read_examples

    with Monitor(**dict(settings)) as monitor:
        if pack is not None and name is None and not phrases and not examples:
            moves = monitor.add_pack(pack, dry_run=dry_run)
        elif pack is None and name is not None:
            texts = read_examples(examples) if examples else []
            moves = monitor.add_type(name, phrases, texts, dry_run=dry_run)
        else:
            raise TocsinError("give either a NAME with --phrase, or --pack alone")
    _report(settings, moves, f"Added {name or pack}.", dry_run)


@types.command()
@click.argument("name")
@_dry_run
@pass_settings
def remove(settings: Settings, name: str, dry_run: bool) -> None:
    """Stop tracking a type. Its events keep their ids and take their next best type."""
    with Monitor(**dict(settings)) as monitor:
        moves = monitor.remove_type(name, dry_run=dry_run)
    _report(settings, moves, f"Removed {name}.", dry_run)


@types.command()
@format_flag("jsonl")
@pass_settings
def emerging(settings: Settings, form: str) -> None:
    """List the kinds of incident that have begun to recur and fit no type."""
    with Monitor(**dict(settings)) as monitor:
        candidates = monitor.emerging_types()
    for alert in candidates:
        if form == "jsonl":
            click.echo(alert.model_dump_json())
            continue
        click.echo(printable(f"{alert.id}  {alert.date}  {alert.suggested_name}: {alert.reason}"))
        click.echo(printable(f"  phrases: {'; '.join(alert.suggested_phrases)}"))
        for article in alert.articles[:_SHOWN]:
            click.echo(printable(f"  - {article.title or article.url or article.id}"))
    hint = "Track one with `tocsin types accept ID`, or drop it with `tocsin types dismiss ID`."
    err.print(hint if candidates else "No type is emerging.")


@types.command()
@click.argument("candidate")
@click.option("--name", help="In place of the suggested name.")
@click.option("--phrase", "phrases", multiple=True, help="In place of the suggested phrases.")
@_dry_run
@pass_settings
def accept(
    settings: Settings, candidate: str, name: str | None, phrases: tuple[str, ...], dry_run: bool
) -> None:
    """Track an emerging type, given by its id or its suggested name."""
    with Monitor(**dict(settings)) as monitor:
        moves = monitor.accept_type(candidate, name, phrases, dry_run=dry_run)
    _report(settings, moves, f"Accepted {candidate}.", dry_run)


@types.command()
@click.argument("candidate")
@pass_settings
def dismiss(settings: Settings, candidate: str) -> None:
    """Drop an emerging type for good."""
    with Monitor(**dict(settings)) as monitor:
        monitor.dismiss_type(candidate)
    err.print(printable(f"Dismissed {candidate}."))


def _report(settings: Settings, moves: Sequence[Move], done: str, dry_run: bool) -> None:
    for move in moves:
        event = move.event
        click.echo(
            printable(f"{event.id}  {event.date}  {move.was} -> {event.type}  {event.title}")
        )
    if dry_run:
        err.print(f"Events that would move: {len(moves)}. Nothing was changed.")
    elif settings.kafka:
        err.print(printable(f"{done} The workers will retype the stored events."))
    else:
        err.print(printable(f"{done} Events moved: {len(moves)}."))
