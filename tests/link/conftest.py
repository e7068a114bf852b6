from contextlib import closing

import pytest

from tests.link.builders import Pipeline
from tocsin.stores.sqlite import SqliteStore


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path / "tocsin.db")) as store:
        yield store


@pytest.fixture
def pipeline(store):
    return Pipeline(store)
