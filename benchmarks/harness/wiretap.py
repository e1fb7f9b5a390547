"""Counts round trips on the wire, where no adapter can hide one, and can make each take longer."""

import os
import select
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

from fast_memory_cli.local.environment import changed

DATABASE = "FAST_MEMORY_DATABASE_URL"
CACHE = "AWS_ENDPOINT_URL_DYNAMODB"
MODEL = "OPENAI_BASE_URL"


class Wiretap(ThreadingTCPServer):
    daemon_threads = True
    target: tuple[str, int]
    round_trips = 0
    delay = 0.0  # seconds that are added to each
    server_seconds = 0.0  # from each request's last byte to its reply's last


@contextmanager
def wiretap(variable: str) -> Iterator[Wiretap]:
    """Sends connections to the URL in that environment variable through a relay."""
    url = urlsplit(os.environ[variable])
    with Wiretap(("127.0.0.1", 0), _Relay) as tap:
        tap.target = (url.hostname or "", url.port or 5432)
        Thread(target=tap.serve_forever, args=(0.05,), daemon=True).start()
        login, at, _ = url.netloc.rpartition("@")
        try:
            with changed({variable: url._replace(netloc=f"{login}{at}127.0.0.1:{tap.server_address[1]}").geturl()}):
                yield tap
        finally:
            tap.shutdown()


class _Relay(BaseRequestHandler):
    server: Wiretap

    def handle(self) -> None:
        client = self.request
        with suppress(ConnectionError), socket.create_connection(self.server.target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            last_speaker, last_moment = server, time.perf_counter()
            while data := (speaker := select.select([client, server], [], [])[0][0]).recv(2**20):
                now = time.perf_counter()
                if speaker is server:
                    self.server.server_seconds += now - last_moment
                elif last_speaker is server:
                    self.server.round_trips += 1
                    time.sleep(self.server.delay)
                    now = time.perf_counter()
                last_speaker, last_moment = speaker, now
                (client if speaker is server else server).sendall(data)
