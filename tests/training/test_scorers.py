import itertools

import numpy as np
import pytest
from safetensors.numpy import save_file

from tocsin.checkpoints import ModelRecord
from tocsin.stages.scorers import Scorer, load_scorers
from tocsin.training.scorers import Choice, fit_scorer, mean_of, tensors

EITHER = [
    Choice([{"bias": 1, "one": one, "other": other}], 0 if one != other else None, 20)
    for one, other in itertools.product((0, 1), repeat=2)
]


def accuracy(scorer, choices):
    def choose(choice):
        scores = [scorer(row) for row in choice.candidates]
        return scores.index(max(scores)) if max(scores, default=0) > 0 else None

    return sum(choose(choice) == choice.right for choice in choices) / len(choices)


def test_only_a_hidden_layer_learns_evidence_that_counts_in_company():
    assert accuracy(fit_scorer(EITHER, shrinkage=0.01), EITHER) < 1
    assert accuracy(fit_scorer(EITHER, shrinkage=0.01, hidden=4), EITHER) == 1


def test_a_scorer_learns_to_choose_the_best_candidate_or_none():
    far, near = ({"bias": 1, "likeness": value} for value in (0.2, 0.9))
    choices = [Choice([far, near], 1), Choice([near, far, far], 0), Choice([far, far], None)]
    assert accuracy(fit_scorer(choices, shrinkage=0.01), choices) == 1


def test_a_saved_scorer_gives_the_same_scores(tmp_path):
    scorer = fit_scorer(EITHER, shrinkage=0.01, hidden=4)
    save_file(tensors({"pair": scorer}), tmp_path / "weights.safetensors")
    record = ModelRecord(task="grouping", base_model="any", encoder="e1", data=[], command="")
    (tmp_path / "record.json").write_text(record.model_dump_json())
    loaded = load_scorers("grouping", tmp_path)
    rows = [choice.candidates[0] for choice in EITHER]
    assert list(map(loaded.by_name["pair"], rows)) == list(map(scorer, rows))
    assert loaded.encoder == "e1"


def test_the_mean_of_scorers_gives_the_mean_of_their_scores():
    draw = np.random.default_rng(0)
    parts = [Scorer(["a", "b"], draw.normal(size=(2, 4)), draw.normal(size=3)) for _ in range(3)]
    evidence = {"a": 0.4, "b": -1}
    wanted = np.mean([each(evidence) for each in parts])
    assert mean_of(parts)(evidence) == pytest.approx(wanted, abs=0.002)
