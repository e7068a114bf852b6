"""A publisher on loopback."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LOOPBACK = ["127.0.0.1", "localhost", "127.1", "2130706433"]


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: Message
    time: float


class Site:
    """`pages` maps a path to a body, a Reply, or a function of the request's handler.

    A list gives its members in turn, and then its last for ever.
    """

    def __init__(self, tls=None):
        self.pages = {}
        self.requests = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.address = self._server.server_address
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def url(self, path, host="127.0.0.1"):
        return f"http://{host}:{self.address[1]}{path}"

    def serve(self, path, page):
        self.pages[path] = page
        return self.url(path)

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def redirect(to):
    return Reply(status=302, headers={"Location": to})


def never_answer(handler):
    handler.server.site.closing.wait()


def endless(chunk, pause):
    def answer(handler):
        handler.send_response(200)
        handler.end_headers()
        while not handler.server.site.closing.wait(pause):
            handler.wfile.write(chunk)

    return answer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append(Request(self.path, self.headers, time.monotonic()))
        page = site.pages.get(self.path, Reply(status=404))
        if isinstance(page, list):
            page = page.pop(0) if len(page) > 1 else page[0]
        with suppress(ConnectionError):
            if callable(page):
                page(self)
            else:
                self._send(page if isinstance(page, Reply) else Reply(page))

    def _send(self, reply):
        body = reply.body if isinstance(reply.body, bytes) else reply.body.encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
