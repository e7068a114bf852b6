"""Runs a training task and saves its result."""

import logging
import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import transformers

from tocsin.checkpoints import ModelRecord
from tocsin.errors import TocsinError
from tocsin.models.checkpoint import Checkpoint
from tocsin.models.hub import fetch
from tocsin.models.pretrained import load_tokenizer
from tocsin.settings import Settings
from tocsin.training import (
    added,
    causes,
    classifier,
    everyday,
    gate,
    grouping,
    kinds,
    linker,
    reader,
)
from tocsin.training.loop import Options
from tocsin.training.reader_refining import refine
from tocsin.training.rows import OWN_DATA
from tocsin.training.trained import Trained

log = logging.getLogger(__name__)

_TRAINERS = {
    "classifier": classifier.train,
    "gate": gate.train,
    "causes": causes.train,
    "reader": reader.train,
    "kinds": kinds.train,
}
_FITTERS = {
    "linker": linker.train,
    "grouping": grouping.train,
    "added": added.train,
    "everyday": everyday.train,
}


def train(task: str, data: Sequence[Path], out: Path, options: Options) -> ModelRecord:
    paths = [_locate(path) for path in data]
    _check_out(out)
    options = replace(options, base_model=_check_base_model(options.base_model))
    trainer = refine if options.refines and task == "reader" else _TRAINERS[task]
    trained = trainer(paths, options)
    names = [path.name for path in paths]
    flags = ["--base-model", options.base_model, "--epochs", str(options.epochs)]
    command = shlex.join(["tocsin", "train", task, *names, *flags, "--seed", str(options.seed)])
    if options.start:
        earlier = options.start.record
        command = f"{earlier.command} && {command} --start-from tocsin-{earlier.task}"
        names = list(dict.fromkeys([*earlier.data, *names]))
    return _save(
        trained, out, task=task, base_model=options.base_model, data=names, command=command
    )


def fit(task: str, data: Sequence[Path], out: Path, settings: Settings, seed: int) -> ModelRecord:
    """Fit scorers to what the models of these settings say of the data."""
    paths = [_locate(path) for path in data]
    _check_out(out)
    trained = _FITTERS[task](paths, settings, seed)
    names = [path.name for path in paths]
    command = shlex.join(["tocsin", "train", task, *names, "--seed", str(seed)])
    return _save(trained, out, task=task, base_model=settings.encoder, data=names, command=command)


def _save(
    trained: Trained, out: Path, *, task: str, base_model: str, data: list[str], command: str
) -> ModelRecord:
    record = ModelRecord(
        task=task,
        base_model=base_model,
        encoder=trained.encoder,
        labels=trained.labels,
        passages=trained.passages,
        data=data,
        command=command,
        validation={name: round(value, 3) for name, value in trained.validation.items()},
    )
    try:
        Checkpoint(record, trained.tensors).save(out)
    except OSError as error:
        raise TocsinError(f"cannot write {out}: {error}") from error
    return record


def _locate(path: Path) -> Path:
    """A record's command gives bare names, some of which are of Tocsin's own files."""
    if path.exists():
        return path
    shipped = {each.name: each for each in [*OWN_DATA.glob("*.jsonl*"), *OWN_DATA.glob("desks/*")]}
    if str(path) in shipped:
        log.info("Using Tocsin's own %s.", path)
        return shipped[str(path)]
    own = ", ".join(sorted(shipped))
    raise TocsinError(f"there is no file {path}. The files that come with Tocsin are {own}.")


def _check_out(out: Path) -> None:
    """Find out before the training, rather than after it, that its result cannot be kept."""
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise TocsinError(f"cannot write {out}: {nearest} is not a folder that you can write to")


def _check_base_model(model: str) -> str:
    """Return the name to record, which must find the model from any working folder."""
    try:
        transformers.AutoConfig.from_pretrained(fetch(model))
        load_tokenizer(model)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise TocsinError(f"{model} is not a transformer with its tokenizer: {reason}") from error
    return str(Path(model).resolve()) if Path(model).is_dir() else model
