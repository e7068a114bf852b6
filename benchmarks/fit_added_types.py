"""Fits the weights in tocsin/stages/analyse/added_types.py, and prints them.

    python -m benchmarks.fit_added_types LABELLED.jsonl

The rows are those of LABELLED that training set aside, and the model-written incidents of
emerging_kinds.jsonl. The types are the crisis pack's, with and without their examples, and those
further kinds, by two phrases each. The weights make each row's own type likeliest.
"""

import argparse
import json
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.no_cache import NoCache
from tocsin.models.suite import TransformerModels
from tocsin.schemas.registry import EventType
from tocsin.schemas.vector import unpack
from tocsin.settings import Settings
from tocsin.sources.packs import read_pack
from tocsin.stages.analyse.added_types import PHRASES_ALONE, WITH_EXAMPLES, AddedType
from tocsin.stages.analyse.embedding import Embedder
from tocsin.stages.analyse.sentences import join, split_text
from tocsin.stages.analyse.typer import unscored
from tocsin.training.rows import is_validation

HERE = Path(__file__).parent
SHOWN_EXAMPLES = 3


def read(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


class Rows:
    def __init__(self, labelled: Sequence[tuple[str, str]]) -> None:
        self.models = TransformerModels(Settings.load())
        self.embedder = Embedder(self.models, NoCache())
        self.texts, self.labels = zip(*labelled, strict=True)
        self.typings = [unscored(reading) for reading in self.models.read(self.texts)]
        self.vectors = [unpack(v) for v in self.embedder.kinds([*map(split_text, self.texts)])]

    def evidence(self, kind: EventType, terms: Sequence[str]) -> list[tuple[list[float], bool]]:
        """For each row that would be put to the NLI model, its terms and the right answer."""
        added = AddedType(kind, self.models, self.embedder)
        found = []
        for text, label, typing, vector in zip(
            self.texts, self.labels, self.typings, self.vectors, strict=True
        ):
            if text not in kind.examples and added.is_worth_putting(typing, vector):
                pairs = [(text, phrase) for phrase in added.closest_phrases(vector)]
                values = added.evidence(typing, vector, max(self.models.entail(pairs)))
                found.append(([values[term] for term in terms], label == kind.name))
        return found


def fit(rows: Rows, kinds: Sequence[EventType], terms: Sequence[str]) -> None:
    table, right = zip(
        *(pair for kind in kinds for pair in rows.evidence(kind, terms)), strict=True
    )
    model = LogisticRegression(C=100, fit_intercept=False, max_iter=2000).fit(table, right)
    given = model.predict(np.array(table))
    names = {kind.name for kind in kinds}
    examples = {text for kind in kinds for text in kind.examples}
    wanted = sum(
        n in names and t not in examples for t, n in zip(rows.texts, rows.labels, strict=True)
    )
    hits = int((given & np.array(right)).sum())
    print(f"# precision {hits / given.sum():.2f}, recall {hits / wanted:.2f}, of {wanted} rows")
    print(dict(zip(terms, model.coef_[0].round(2).tolist(), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    held = [row for row in read(parser.parse_args().labelled) if is_validation(row["id"])]
    written = [
        (join([row["title"], row["text"]]), row["kind"])
        for row in read(HERE / "emerging_kinds.jsonl")
    ]
    phrases = tomllib.loads((HERE / "emerging_kinds.toml").read_text("utf-8"))
    crisis, further = (
        read_pack("crisis"),
        [EventType(name=n, phrases=p) for n, p in phrases.items()],
    )
    shown = [
        kind.model_copy(
            update={"examples": [text for text, n in written if n == kind.name][:SHOWN_EXAMPLES]}
        )
        for kind in further
    ]
    bare = [kind.model_copy(update={"examples": ()}) for kind in crisis]
    rows = Rows([(row["text"], row["label"]) for row in held] + written)
    fit(rows, bare + further, list(PHRASES_ALONE))
    fit(rows, crisis + shown, list(WITH_EXAMPLES))


if __name__ == "__main__":
    main()
