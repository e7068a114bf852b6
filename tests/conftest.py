from contextlib import closing

import pytest
from click.testing import CliRunner

from tests.link.builders import Pipeline
from tocsin.cli.main import main
from tocsin.stores.sqlite import SqliteStore


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Some tests restart the servers, so one process takes all the tests that use them."""
    for item in items:
        group = "servers" if item.get_closest_marker("servers") else "local"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path / "tocsin.db")) as store:
        yield store


@pytest.fixture
def pipeline(store):
    return Pipeline(store)


@pytest.fixture
def tocsin(tmp_path):
    """Runs a command on the file of `store`."""
    env = {f"TOCSIN_{name}": None for name in ("KAFKA", "REDIS", "ELASTICSEARCH")}
    env["TOCSIN_DB"] = str(tmp_path / "tocsin.db")

    def run(*words, stdin=None):
        return CliRunner(env=env).invoke(main, words, stdin, catch_exceptions=False)

    return run
