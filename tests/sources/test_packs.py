import json

import pytest

from tocsin.errors import TocsinError
from tocsin.sources.packs import read_examples


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([{"text": "Homes razed."}]),
        json.dumps(["Homes razed."], indent=2),
        json.dumps({"text": "Homes razed."}, indent=2),
    ],
)
def test_a_json_document_of_examples_is_named_as_such_and_not_called_invalid(tmp_path, content):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(TocsinError, match="is one JSON document: give one example on each line"):
        read_examples(tmp_path / "a.json")
