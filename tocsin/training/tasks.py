"""Runs a training task and saves its result."""

import importlib
import shlex
from collections.abc import Sequence
from pathlib import Path

from tocsin.models.checkpoint import Checkpoint, Record
from tocsin.training.loop import Options
from tocsin.training.trained import Trained


def train(task: str, data: Sequence[Path], out: Path, options: Options) -> Record:
    trained: Trained = importlib.import_module(f"tocsin.training.{task}").train(data, options)
    names = [path.name for path in data]
    flags = ["--base-model", options.base_model, "--epochs", str(options.epochs)]
    record = Record(
        task=task,
        base_model=options.base_model,
        labels=trained.labels,
        data=names,
        command=shlex.join(["tocsin", "train", task, *names, *flags, "--seed", str(options.seed)]),
        validation={name: round(value, 3) for name, value in trained.validation.items()},
    )
    Checkpoint(record, trained.tensors).save(out)
    return record
