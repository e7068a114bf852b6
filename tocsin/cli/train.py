import shlex
from pathlib import Path

import click

from tocsin.cli.console import err, printable
from tocsin.cli.setting_flags import pass_settings
from tocsin.settings import MINILM, Settings

# Each task, with the passes that its shipped model had. The gate is fitted in one.
_EPOCHS = {"classifier": 4, "gate": 1, "causes": 4}


@click.command()
@click.argument("task", type=click.Choice(list(_EPOCHS)), metavar="TASK")
@click.argument("data", nargs=-1, required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the model (default: tocsin-TASK).",
)
@click.option(
    "--base-model",
    default=MINILM,
    metavar="NAME",
    help="A hub name or a folder (default: the multilingual MiniLM).",
)
@click.option("--epochs", type=click.IntRange(min=1), help="Passes over the data (default: 4).")
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", show_default=True
)
@pass_settings
def train(
    settings: Settings,
    task: str,
    data: tuple[Path, ...],
    out: Path | None,
    base_model: str,
    epochs: int | None,
    seed: int,
) -> None:
    """Train a model on labelled JSON Lines files.

    TASK is classifier (detection and types), gate or causes. The setting of the same name
    puts the result to use.

    \b
    tocsin train classifier written.jsonl mine.jsonl --out my-classifier
    tocsin run articles.jsonl --classifier my-classifier
    """
    if task == "gate" and epochs not in (None, 1):
        raise click.UsageError("the gate is fitted in one pass: leave out --epochs")
    from tocsin.models.device import pick_device
    from tocsin.training import tasks
    from tocsin.training.loop import Options

    out = out or Path(f"tocsin-{task}")
    options = Options(base_model, epochs or _EPOCHS[task], seed, pick_device(settings.device))
    record = tasks.train(task, data, out, options)
    click.echo(record.model_dump_json(indent=2))
    folder = shlex.quote(str(out))
    err.print(printable(f"Saved. Use it with --{task} {folder} or TOCSIN_{task.upper()}={folder}"))
