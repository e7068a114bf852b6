"""CSV in which a spreadsheet runs nothing."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

# A spreadsheet that is set to split at semicolons or tabs starts new cells inside ours.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[str]:
    """The header, and then one row at a time. A column that a row lacks is empty."""
    header = dict(zip(columns, columns, strict=True))
    line = io.StringIO()
    writer = csv.DictWriter(line, columns)
    for row in itertools.chain([header], rows):
        writer.writerow({column: _inert(value) for column, value in row.items()})
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _inert(value: object) -> object:
    """An apostrophe makes a spreadsheet show what it would have run."""
    return _FORMULA.sub(r"\1'", _CONTROL.sub(" ", value)) if isinstance(value, str) else value
