import pytest
from click.testing import CliRunner

from tocsin.cli.main import main
from tocsin.stores.sqlite import SqliteStore


@pytest.fixture
def store(tmp_path):
    store = SqliteStore(tmp_path / "tocsin.db")
    yield store
    store.close()


@pytest.fixture
def tocsin(tmp_path):
    """Runs a command on the file of `store`."""
    env = {f"TOCSIN_{name}": None for name in ("KAFKA", "REDIS", "ELASTICSEARCH")}
    env["TOCSIN_DB"] = str(tmp_path / "tocsin.db")
    return lambda *words: CliRunner(env=env).invoke(main, words, catch_exceptions=False)
