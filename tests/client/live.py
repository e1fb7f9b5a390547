"""The real handlers behind a socket, with a network that can be told to fail."""

import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fast_memory import Client
from fast_memory_cli.local import gateway
from tests.support.harness import KEY

LOSE_REPLY = "lose the reply"


class Live(ThreadingHTTPServer):
    """Each of `faults` meets one request: None, LOSE_REPLY, or a (status, headers) that a proxy answers instead."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults = deque()
        self.paths = []


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, query = self.path.partition("?")
        self.server.paths.append(path)
        fault = self.server.faults.popleft() if self.server.faults else None
        if isinstance(fault, tuple):
            reply = {"statusCode": fault[0], "headers": fault[1], "body": "<html>a proxy's page</html>"}
        else:
            reply = gateway.call(self.command, path, query, dict(self.headers), body)
        if fault != LOSE_REPLY:
            self.send_response(reply["statusCode"])
            for name, value in reply["headers"].items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply["body"].encode())

    do_POST = do_PATCH = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def live(api, monkeypatch):
    with Live() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        monkeypatch.setenv("FAST_MEMORY_URL", server.url)
        yield server
        server.shutdown()


@pytest.fixture
def client(live):
    with Client(live.url, KEY) as connected:
        yield connected
