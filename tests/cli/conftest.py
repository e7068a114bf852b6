import json

import pytest
from click.testing import CliRunner

from tests.fakes import FakeModels
from tocsin.cli.main import main
from tocsin.read.analyser import Analyser
from tocsin.read.caching import MemoryCache


@pytest.fixture(autouse=True)
def fake_models(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("DB", "KAFKA", "REDIS", "ELASTICSEARCH"):
        monkeypatch.delenv(f"TOCSIN_{name}", raising=False)
    monkeypatch.setattr(
        "tocsin.streams.analysis.open_analyser", lambda *_: Analyser(FakeModels(), MemoryCache())
    )


@pytest.fixture
def tocsin():
    def invoke(*arguments, texts=(), stdin=None, status=0):
        lines = [json.dumps({"text": text, "published": "2026-03-04T09:00:00Z"}) for text in texts]
        result = CliRunner().invoke(
            main, arguments, stdin or "\n".join(lines), catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def events(tocsin):
    def listed(*flags):
        lines = tocsin("events", "--format", "jsonl", *flags).stdout.splitlines()
        return [json.loads(line) for line in lines]

    return listed
