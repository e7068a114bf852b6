"""Learns from a sample of articles what is usual in the news, and so is no emerging type.

The rows need no labels. If some only point to others, by `id` and `end`, those are the sample.
"""

import random
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tocsin.alerts.everyday import WORD_SLOTS, word_slots
from tocsin.errors import TocsinError
from tocsin.models.suite import TransformerModels
from tocsin.schemas.readings import KindReading
from tocsin.schemas.registry import builtin_types
from tocsin.schemas.vector import Floats, unit
from tocsin.settings import Settings
from tocsin.text.keywords import keyword_stems
from tocsin.text.language import guess_language
from tocsin.training.excerpts import Sources
from tocsin.training.kind_rows import NewsRow, opening
from tocsin.training.rows import OWN_DATA, read_rows
from tocsin.training.trained import Trained

_MOST_READ = 15_000
_LEAST_INCIDENTS = 500
_INCIDENT = 0.4
_AXES = 96
_LIKE_THE_WRITTEN = 0.65  # a cosine
_WRITTEN_WEIGHT = 10  # of a kind's written texts together, in real ones


def train(paths: Sequence[Path], settings: Settings, seed: int) -> Trained:
    rows = read_rows(paths, NewsRow)
    sources, sample = (
        Sources(rows),
        [row for row in rows if row.text is None and row.end is not None] or rows,
    )
    sample = random.Random(seed).sample(sample, min(_MOST_READ, len(sample)))
    texts = list(filter(None, (opening(row, sources) for row in sample)))
    models = TransformerModels(settings)
    read = zip(texts, models.read_kinds(texts), strict=True)
    usual = {text: kind for text, kind in read if kind.incident >= _INCIDENT}
    if len(usual) < _LEAST_INCIDENTS:
        raise TocsinError(
            f"only {len(usual)} of these articles tell of an incident, and it takes at least "
            f"{_LEAST_INCIDENTS} to tell a rare kind from a usual one"
        )
    incidents = np.stack([kind.vector for kind in usual.values()])
    lists = tomllib.loads((OWN_DATA / "everyday_kinds.toml").read_text("utf-8"))
    known = [*lists["incidents"].values(), *lists["routine"].values()]
    known += [kind.phrases for kind in builtin_types()]
    written = [unit(np.sum([each.vector for each in models.read_kinds(own)], 0)) for own in known]
    kinds = _refined(np.array(written), incidents)
    axes = np.linalg.svd(incidents, full_matrices=False).Vh[:_AXES]
    tensors = {"kinds": kinds, "axes": axes, "incidents": incidents @ axes.T}
    return Trained(
        tensors | {"words": _word_shares(usual)},
        list(lists["incidents"]),
        {},
        encoder=models.kind_model,
    )


def _refined(kinds: Floats, real: Floats) -> Floats:
    """Each kind, drawn towards the real reports that are nearest to it."""
    likeness = real @ kinds.T
    nearest = np.where(likeness.max(1) >= _LIKE_THE_WRITTEN, likeness.argmax(1), -1)
    return np.array(
        [unit(_WRITTEN_WEIGHT * kind + real[nearest == n].sum(0)) for n, kind in enumerate(kinds)]
    )


def _word_shares(usual: dict[str, KindReading]) -> Floats:
    languages = {text: guess_language(text) for text in usual}
    totals = Counter(languages.values())
    counts = Counter(
        (languages[text], stem)
        for text, kind in usual.items()
        for stem in keyword_stems(kind.keywords, text)
    )
    shares = np.zeros(WORD_SLOTS, np.float32)
    for (language, stem), count in counts.items():
        # One use in a language that has few rows does not make a word usual.
        np.maximum.at(shares, word_slots(stem), (count - 1) / totals[language])
    return shares
