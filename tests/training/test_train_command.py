import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.training.builders import write_rows
from tocsin.checkpoints import SHIPPED
from tocsin.cli.main import main
from tocsin.errors import TocsinError
from tocsin.models.suite import TransformerModels
from tocsin.settings import Settings
from tocsin.training import causes, classifier, gate, tasks
from tocsin.training.causal_rows import CausalRow
from tocsin.training.kind_rows import read_kinds
from tocsin.training.labelled import read_examples
from tocsin.training.loop import Options

TOWNS = ["Lyon", "Lima", "Pune", "Kano", "Cali", "Oran", "Gaya", "Faro"]
STORIES = {
    "peaceful_protest": "Teachers marched through {}.",
    "grenade": "A grenade was thrown at a bar in {}.",
    "no_event": "A bakery has opened in {}.",
}


def labelled(towns=TOWNS):
    return [
        {"text": story.format(town), "label": label}
        for town in towns
        for label, story in STORIES.items()
    ]


def causal(town):
    text = f"{town} struck because pay fell."
    cause, effect = (len(text) - 9, len(text) - 1), (0, len(town) + 7)
    spans = [{"start": start, "end": end} for start, end in (cause, effect)]
    return {"text": text, "cause": spans[0], "effect": spans[1]}


@pytest.fixture(autouse=True)
def _in_scratch_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def train(task, rows, *flags):
    write_rows(Path("rows.jsonl"), rows)
    result = CliRunner().invoke(main, ["train", task, "rows.jsonl", "--device=cpu", *flags])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.models
def test_a_classifier_learns_and_its_recorded_command_remakes_it():
    record = train("classifier", labelled(), "--epochs=8", "--seed=3", "--out=first")
    models = TransformerModels(Settings.load(classifier="first"))
    march, bakery = models.read(["Teachers marched through Riga.", "A bakery has opened in Riga."])
    assert march.types.keys() == {"peaceful_protest", "grenade"}
    assert march.types["peaceful_protest"] > 0.5
    assert march.conflict > 0.5 > bakery.conflict

    again = CliRunner().invoke(main, [*shlex.split(record["command"])[1:], "--device=cpu"])
    assert again.exit_code == 0, again.output
    weights = [Path(folder, "weights.safetensors") for folder in ("first", "tocsin-classifier")]
    assert weights[0].read_bytes() == weights[1].read_bytes()


@pytest.mark.models
def test_a_gate_learns():
    train("gate", labelled([f"{town} {n}" for town in TOWNS for n in range(4)]))
    models = TransformerModels(Settings.load(gate="tocsin-gate"))
    texts = ["Teachers marched, and a grenade was thrown.", "A bakery has opened in Riga."]
    assert models.passes_gate(texts) == [True, False]


@pytest.mark.models
def test_a_tagger_learns():
    plain = [{"text": f"A bakery has opened in {town}.", "label": 0} for town in TOWNS]
    train("causes", [*map(causal, TOWNS), *plain], "--epochs=12")
    models = TransformerModels(Settings.load(causes="tocsin-causes"))
    strike, bakery = models.tag([causal("Riga")["text"], "A bakery has opened in Riga."])
    assert (strike.cause, strike.effect, bakery) == ((20, 28), (0, 11), None)


def kind_rows():
    kinds = {
        "peaceful_protest": ("notable", "zorp", "marched"),
        "grenade": ("notable", "blick", "grenade"),
    }
    rows = [{"tag": word, "phrases": [f"a {word}"]} for word in ("zorp", "blick")]
    for row in labelled():
        sort, word, keyword = kinds.get(row["label"], ("none", None, None))
        own = {"tags": [word], "keywords": [keyword]} if word else {}
        rows.append({"text": row["text"], "sort": sort, "phrases": [word or "trade"], **own})
    return rows


@pytest.mark.models
def test_a_kind_model_learns_words_that_meant_nothing_to_it():
    train("kinds", kind_rows(), "--epochs=25")
    models = TransformerModels(Settings.load(kinds="tocsin-kinds"))
    march, grenade, bakery = models.read_kinds([each.format("Riga") for each in STORIES.values()])
    zorp, blick = (each.vector for each in models.read_kinds(["a zorp", "a blick"]))
    assert zorp @ march.vector > zorp @ grenade.vector + 0.2
    assert blick @ grenade.vector > blick @ march.vector + 0.2
    assert march.notable > 0.5 > bakery.incident
    assert (march.keywords, grenade.keywords) == (["marched"], ["grenade"])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": "Rain.", "sort": "none"}, "line 1: .* needs `phrases`"),
        ({"text": "Rain.", "sort": "odd", "phrases": ["rain"]}, "line 1: sort"),
        ({"text": "Rain.", "sort": "none", "phrases": ["rain"], "tags": ["wet"]}, "tag 'wet'"),
        ({"text": "…", "sort": "none", "phrases": ["rain"]}, "empty text"),
        ({"text": "Rain."}, "no row in the given files has a `sort`"),
    ],
)
def test_a_bad_row_for_the_kind_model_is_named(row, message):
    with pytest.raises(TocsinError, match=message):
        read_kinds([write_rows(Path("a"), [row])])


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*/record.json")), ids=lambda p: p.parent.name)
def test_each_shipped_command_is_one_that_train_takes(path, monkeypatch):
    record = json.loads(path.read_text())
    files = []

    def note(task, data, *rest):
        files.extend(each.name for each in data)
        raise TocsinError("noted")

    monkeypatch.setattr(tasks, "train", note)
    monkeypatch.setattr(tasks, "fit", note)
    for task in ("classifier", "reader", "kinds"):
        Path(f"tocsin-{task}").symlink_to(SHIPPED / task)
    for command in record["command"].split(" && "):
        assert "noted" in CliRunner().invoke(main, shlex.split(command)[1:]).stderr
    assert set(files) == set(record["data"])


def test_our_own_data_is_found_by_name_and_is_valid():
    assert len(read_examples([tasks._locate(Path("written.jsonl"))])) > 1000
    own = [tasks._locate(Path(name)) for name in ("written_kinds.jsonl.gz", "kind_tags.jsonl")]
    assert len(read_kinds(own)[0]) > 1000


def test_a_row_without_text_relabels_or_excerpts_another():
    texts = [{"id": 1, "text": "Rain fell. Crowds rioted.", "label": "no_event"}]
    texts += [{"id": 2, "title": "Flood", "text": "Homes were lost.", "label": "attack"}]
    labels = [{"id": 1, "start": 11, "end": 25, "label": "violent_demonstration"}]
    labels += [{"id": 2, "label": "other_incident"}]
    examples = read_examples([write_rows(Path("a"), texts), write_rows(Path("b"), labels)])
    assert [(example.text, example.outcome) for example in examples] == [
        ("Rain fell. Crowds rioted.", "nothing"),
        ("Crowds rioted.", "conflict"),
        ("Flood. Homes were lost.", "other"),
    ]


@pytest.mark.parametrize(
    ("texts", "end", "message"),
    [
        (["Rain fell.", "Crowds rioted."], None, "2 texts have that id"),
        (["Rain fell."], 25, "ends at 25, past that text's 10 characters"),
    ],
)
def test_a_label_is_never_put_on_the_wrong_text(texts, end, message):
    rows = [{"id": 1, "text": text} for text in texts] + [{"id": 1, "end": end, "label": "attack"}]
    with pytest.raises(TocsinError, match=message):
        read_examples([write_rows(Path("a"), rows)])


def test_a_tokenisers_spaces_are_undone_and_the_offsets_follow():
    row = CausalRow(
        text="Shops ( all ) shut , as pay fell .",
        cause={"start": 24, "end": 32},
        effect={"start": 0, "end": 18},
    )
    text, [relation], _ = causes.detokenise(row)
    assert text == "Shops (all) shut, as pay fell."
    assert [text[slice(*span)] for span in relation[:2]] == ["pay fell", "Shops (all) shut"]


@pytest.mark.parametrize(
    ("task", "rows", "message"),
    [
        (classifier, [{"text": "x", "label": "No event"}], "line 1: label: 'No event' is not"),
        (classifier, [{"body": "x", "label": "attack"}], "line 1: a row needs `text`"),
        (classifier, [{"id": "a", "label": "attack"}], "no given file has its text"),
        (classifier, [{"text": " ", "label": "attack"}], "has an empty text"),
        (classifier, [{"text": "x"}], "no row in the given files has a label"),
        (classifier, [{"text": "x", "label": "attack"}], "at least two built-in types"),
        (gate, labelled(TOWNS[:1]), "too few rows"),
        (gate, [{"text": "x", "label": "other_incident"}], "too few rows"),
        (causes, [causal("Lyon") | {"text": "Short."}], "line 1: the span from 20 to 28"),
        (causes, [causal("Lyon") | {"cause": {"start": 0, "end": 3, "text": "pay"}}], "not 'pay'"),
        (causes, [causal("Lyon") | {"effect": None}], "needs both"),
        (causes, [causal("Lyon") | {"label": 0}], "cannot have a cause"),
        (causes, [causal("Lyon") | {"split": "dev"}], "no training row marks a cause"),
        (causes, list(map(causal, TOWNS)), "every training row is causal"),
    ],
)
def test_bad_data_is_refused_before_any_model_is_loaded(task, rows, message):
    with pytest.raises(TocsinError, match=message):
        task.train([write_rows(Path("rows.jsonl"), rows)], Options("no model", 1, 0, "cpu"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("classifier absent.jsonl", "there is no file absent.jsonl"),
        ("classifier rows.jsonl --out rows.jsonl/model", "cannot write"),
        ("classifier rows.jsonl --base-model .", "is not a transformer"),
        ("classifier rows.jsonl --device abacus", "unknown device"),
        ("gate rows.jsonl --epochs 3", "one pass"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    write_rows(Path("rows.jsonl"), labelled())
    result = CliRunner().invoke(main, ["train", *arguments.split()])
    assert result.exit_code != 0
    assert message in result.stderr


@pytest.mark.parametrize(
    ("task", "data"),
    [
        ("gate", "reviewed/passages.jsonl"),
        ("grouping", "reviewed/passages.jsonl"),
        ("linker", "reviewed"),
    ],
)
def test_a_model_that_is_fitted_afresh_needs_more_than_a_review_export(task, data, monkeypatch):
    def note(*_):
        raise TocsinError("noted")

    monkeypatch.setattr(tasks, "train", note)
    monkeypatch.setattr(tasks, "fit", note)
    Path("reviewed").mkdir()
    write_rows(Path("reviewed/passages.jsonl"), [{"id": "p1", "reviewed": True}])
    assert "a review export alone" in CliRunner().invoke(main, ["train", task, data]).stderr
    assert "noted" in CliRunner().invoke(main, ["train", task, data, "written.jsonl"]).stderr
