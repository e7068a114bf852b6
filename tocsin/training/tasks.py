"""Runs a training task and saves its result."""

import logging
import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import transformers

from tocsin.errors import TocsinError
from tocsin.models.checkpoint import Checkpoint, Record
from tocsin.models.hub import fetch, load_tokenizer
from tocsin.training import causes, classifier, gate
from tocsin.training.loop import Options

log = logging.getLogger(__name__)

_TRAINERS = {"classifier": classifier.train, "gate": gate.train, "causes": causes.train}
_OWN_DATA = Path(__file__).with_name("data")


def train(task: str, data: Sequence[Path], out: Path, options: Options) -> Record:
    paths = [_locate(path) for path in data]
    _check_out(out)
    options = replace(options, base_model=_check_base_model(options.base_model))
    trained = _TRAINERS[task](paths, options)
    names = [path.name for path in paths]
    flags = ["--base-model", options.base_model, "--epochs", str(options.epochs)]
    record = Record(
        task=task,
        base_model=options.base_model,
        labels=trained.labels,
        passages=trained.passages,
        data=names,
        command=shlex.join(["tocsin", "train", task, *names, *flags, "--seed", str(options.seed)]),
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
    if path.parent == Path() and (_OWN_DATA / path).is_file():
        log.info("Using Tocsin's own %s.", path)
        return _OWN_DATA / path
    own = ", ".join(sorted(file.name for file in _OWN_DATA.glob("*.jsonl")))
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
