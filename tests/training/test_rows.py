import gzip

import pytest
from pydantic import BaseModel

from tocsin.errors import TocsinError
from tocsin.training.rows import read_rows

LINES = '{"text": "Tibú"}\r\n\r\n{"text": "पटना"}'


class Row(BaseModel):
    text: str


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.jsonl", LINES.encode()),
        ("rows.jsonl", LINES.encode("utf-8-sig")),
        ("rows.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
    ],
)
def test_rows_are_read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [row.text for row in read_rows([tmp_path / name], Row)] == ["Tibú", "पटना"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rows.jsonl", b'{"text": "a"}\n\n{"text":', "line 3: .*one JSON object"),
        ("rows.jsonl", b'{"text": "a"}\n{"text": "b",}\n', "line 2: .*trailing comma at column 14"),
        ("rows.jsonl", LINES.encode("utf-16"), "save it as UTF-8"),
        ("rows.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)[:-12], "cannot read"),
        ("rows.jsonl", b"\n", "rows.jsonl has no rows"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TocsinError, match=message):
        read_rows([tmp_path / name], Row)
