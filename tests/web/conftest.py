import shutil

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from tests.fakes import FakeModels
from tests.web.serving import served
from tocsin.monitor import Monitor
from tocsin.places import borders
from tocsin.read.analyser import Analyser
from tocsin.read.caching import MemoryCache
from tocsin.settings import Settings
from tocsin.web.app import create_app
from tocsin.web.desk import Desk

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
_PATIENCE_MS = 60_000


@pytest.fixture(autouse=True)
def settings(monkeypatch, tmp_path):
    for name in ("KAFKA", "REDIS", "ELASTICSEARCH", "TOKEN"):
        monkeypatch.delenv(f"TOCSIN_{name}", raising=False)
    monkeypatch.setenv("TOCSIN_DB", str(tmp_path / "tocsin.db"))
    monkeypatch.setattr(
        "tocsin.streams.analysis.open_analyser", lambda *_: Analyser(FakeModels(), MemoryCache())
    )
    monkeypatch.setattr("tocsin.web.changes._POLL_SECONDS", 0.02)
    monkeypatch.setattr("tocsin.web.type_pages._PATIENCE_SECONDS", 60)
    return Settings.load()


@pytest.fixture
def monitor():
    with Monitor() as monitor:
        yield monitor


@pytest.fixture
def open_client(store, monitor):
    def opened(token=None):
        app = create_app(Desk(store, monitor, stopping=lambda: False), token)
        return TestClient(app, "http://localhost:8000")

    return opened


@pytest.fixture
def client(open_client):
    return open_client()


@pytest.fixture
def site(settings):
    """The address of a real server on the file of `store`."""
    with served(settings) as server:
        yield server.url.rstrip("/")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs `chromium` on the PATH: install it with your package manager")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def tab(browser, site):
    """It fails the test if a script breaks or another host is asked."""
    borders.prepared()
    faults, asked = [], []
    with browser.new_context(base_url=site) as context:
        context.set_default_timeout(_PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda request: asked.append(request.url))
        yield page
    assert not faults
    assert all(url.startswith(site) for url in asked)
