"""What a worker tells Prometheus, and its health route."""

import json
import logging
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from prometheus_client import Counter, Gauge, Histogram, make_wsgi_app

from tocsin.errors import TocsinError
from tocsin.stages.protocols import EmbeddingCache

log = logging.getLogger(__name__)

_DEFAULT_ADDRESS = "127.0.0.1:9464"
_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

MESSAGES = Counter("tocsin_messages", "Messages dealt with.", ["role"])
DEAD_LETTERS = Counter("tocsin_dead_letters", "Messages set aside.", ["role"])
CACHE_LOOKUPS = Counter("tocsin_cache_lookups", "Embeddings sought in the cache.", ["outcome"])
LAG = Gauge("tocsin_lag_messages", "Messages that the role's workers have yet to do.", ["role"])
BATCH = Histogram("tocsin_batch_seconds", "The work on one batch.", ["role"], buckets=_SECONDS)
LATENCY = Histogram(
    "tocsin_latency_seconds", "From reaching the topic to being done.", ["role"], buckets=_SECONDS
)


class CountedCache:
    def __init__(self, cache: EmbeddingCache) -> None:
        self._cache = cache

    def get_vectors(self, keys: Collection[str]) -> dict[str, bytes]:
        found = self._cache.get_vectors(keys)
        CACHE_LOOKUPS.labels("hit").inc(len(found))
        CACHE_LOOKUPS.labels("miss").inc(len(keys) - len(found))
        return found

    def put_vectors(self, vectors: Mapping[str, bytes]) -> None:
        self._cache.put_vectors(vectors)


class Health:
    """What holds up each part of a worker. An outage is logged as it begins and as it ends."""

    def __init__(self) -> None:
        self.faults: dict[str, str] = {}
        self.starting = True

    def fail(self, part: str, error: object) -> None:
        if part not in self.faults:
            log.warning("%s is waiting: %s", part, error)
        self.faults[part] = str(error)

    def recover(self, part: str) -> None:
        if self.faults.pop(part, None) is not None:
            log.info("%s has resumed.", part)


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """A scrape every few seconds is not news."""


def serve_metrics(address: str | None, health: Health) -> str:
    """Serve in the background, and return where. If the default port is taken, any other does."""
    metrics = make_wsgi_app()

    def route(environ: dict[str, Any], respond: Callable[..., Any]) -> Iterable[bytes]:
        if environ["PATH_INFO"] == "/metrics":
            return list(metrics(environ, respond))
        if environ["PATH_INFO"] != "/health":
            respond("404 Not Found", [("Content-Type", "text/plain")])
            return [b"Try /metrics or /health.\n"]
        faults = dict(health.faults)
        state = "starting" if health.starting else "waiting" if faults else "ok"
        status = "200 OK" if state == "ok" else "503 Service Unavailable"
        respond(status, [("Content-Type", "application/json")])
        return [json.dumps({"state": state, "faults": faults}).encode()]

    host, _, port = (address or _DEFAULT_ADDRESS).rpartition(":")
    try:
        server = make_server(host, int(port), route, _Server, _QuietHandler)
    except (OSError, OverflowError) as error:
        if address:
            raise TocsinError(f"cannot serve metrics at {address}: {error}") from None
        server = make_server(host, 0, route, _Server, _QuietHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://{host}:{server.server_port}"
