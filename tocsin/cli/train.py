import shlex
from pathlib import Path

import click

from tocsin.cli.console import err, printable
from tocsin.cli.setting_flags import pass_settings
from tocsin.settings import MINILM, Settings

# Each task, with the passes that its shipped model had. The gate is fitted in one.
_EPOCHS = {"classifier": 4, "gate": 1, "causes": 4, "reader": 3, "kinds": 4}
_SCORERS = ("linker", "grouping", "added", "everyday")


@click.command()
@click.argument("task", type=click.Choice([*_EPOCHS, *_SCORERS]), metavar="TASK")
@click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path))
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
@click.option(
    "--start-from",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="A trained model to go on from, with its base model; or `shipped`, for Tocsin's own.",
)
@click.option(
    "--epochs",
    type=click.IntRange(min=1),
    help="Passes over the data (default: 4, or 3 for the reader).",
)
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
    start_from: Path | None,
    epochs: int | None,
    seed: int,
) -> None:
    """Train a model on labelled JSON Lines files, or on desks.

    TASK is reader, classifier (detection and types), gate, causes, linker, grouping, kinds (what
    happened in a report), added (types added at run time) or everyday (what is no emerging type).
    The setting of the same name puts the result to use.

    \b
    tocsin train classifier written.jsonl mine.jsonl --out my-classifier
    tocsin run articles.jsonl --classifier my-classifier
    """
    if task == "gate" and epochs not in (None, 1):
        raise click.UsageError("the gate is fitted in one pass: leave out --epochs")
    if task == "gate" and start_from:
        raise click.UsageError("the gate is always fitted afresh: leave out --start-from")
    if task in _SCORERS and (epochs or start_from or base_model != MINILM):
        raise click.UsageError(
            f"{task} is fitted afresh, to the models that the settings name: "
            "leave out --epochs, --start-from and --base-model"
        )
    from tocsin.checkpoints import SHIPPED
    from tocsin.models.checkpoint import Checkpoint
    from tocsin.models.device import pick_device
    from tocsin.training import tasks
    from tocsin.training.loop import Options
    from tocsin.training.refining import is_export

    out = out or Path(f"tocsin-{task}")
    # A review gives too few rows to make a model from, and enough to improve one.
    rows = [path / "passages.jsonl" if path.is_dir() else path for path in data]
    if task in ("gate", *_SCORERS) and is_export(rows):
        raise click.UsageError(
            f"{task} is fitted afresh, and a review export alone would give a worse model than "
            f"the shipped one: also name the data in {SHIPPED / task / 'record.json'}"
        )
    refines = task in ("reader", "classifier") and is_export(data)
    if refines and base_model == MINILM:
        start_from, epochs = start_from or Path("shipped"), epochs or 1
    start = None
    if start_from:
        given = None if start_from == Path("shipped") else start_from
        start = Checkpoint.load(task, given, also="classifier" if task == "reader" else None)
        base_model = start.record.base_model
    if task in _SCORERS:
        record = tasks.fit(task, data, out, settings, seed)
    else:
        device = pick_device(settings.device)
        refines = refines and start is not None and start.record.task == task
        options = Options(base_model, epochs or _EPOCHS[task], seed, device, start, refines)
        record = tasks.train(task, data, out, options)
    click.echo(record.model_dump_json(indent=2))
    folder = shlex.quote(str(out))
    err.print(printable(f"Saved. Use it with --{task} {folder} or TOCSIN_{task.upper()}={folder}"))
