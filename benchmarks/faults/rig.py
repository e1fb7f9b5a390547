"""A real `fast-memory serve`, the parts that it depends on, and a way to break each of them."""

import os
import secrets
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from benchmarks.faults.model import reply_to
from benchmarks.harness.stack import CLI, execute
from fast_memory.adapters.postgres_connect import Address, connect
from fast_memory_cli.local.dynamodb import local_dynamodb
from fast_memory_cli.local.environment import changed, without
from fast_memory_cli.local.postgres import EmbeddedPostgres
from tests.promises.network import Relay
from tests.promises.residue import extract_my_facts
from tests.support.fake_model import FakeModel, Raw

FAULT_SECONDS = 3
GATEWAY_SECONDS = 30
MODEL_KINDS = ("answer", "extraction", "summary", "embedding")


class Rig:
    """The service and its parts. Each fault returns once the part is back."""

    def __init__(self, exits: ExitStack) -> None:
        self._folder = Path(exits.enter_context(tempfile.TemporaryDirectory(prefix="fast-memory-faults-")))
        self._postgres = exits.enter_context(EmbeddedPostgres(self._folder / "postgres"))
        cache = exits.enter_context(local_dynamodb())
        self._cache = exits.enter_context(Relay(cache["AWS_ENDPOINT_URL_DYNAMODB"]))
        self._model = FakeModel()
        self._model._server.handle_error = lambda *_: None  # a killed service resets its connections
        self._mend_model()
        exits.callback(self._model.close)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port, self.key = probe.getsockname()[1], secrets.token_hex(24)
        settings = {
            "AWS_ENDPOINT_URL_DYNAMODB": self._cache.url,
            "FAST_MEMORY_HOME": str(self._folder / "home"),
            "FAST_MEMORY_API_KEY": self.key,
            "FAST_MEMORY_DATABASE_URL": self._postgres.url,
            "FAST_MEMORY_EMBEDDING_MODEL": "fake",
            "FAST_MEMORY_MODEL_CALLS_PER_HOUR": "1000000",
            "OPENAI_BASE_URL": self._model.url,
            "no_proxy": "127.0.0.1",
        }
        exits.enter_context(changed(without("FAST_MEMORY_", "OPENAI_", "OPENROUTER_", "AWS_") | cache | settings))
        self._start_service()
        exits.callback(self._kill_service)

    def faults(self) -> dict[str, Callable[[], object]]:
        return {
            "kill -9 of the service": self._restart_service,
            "Postgres restarted": self._restart_postgres,
            "Postgres crashed": self._crash_postgres,
            "connections killed": self._kill_connections,
            "cache down": partial(self._break_cache, "down"),
            "cache throttling": partial(self._break_cache, "throttling"),
            "model gives 429": partial(self._break_model, Raw(429)),
            "model gives 500": partial(self._break_model, Raw(500)),
            "model gives garbage": partial(self._break_model, Raw(200, b'{"choices": [<html>')),
            "model cuts its streams": self._cut_streams,
            "model silent": self._silence_model,
        }

    def _start_service(self) -> None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._service = subprocess.Popen([*CLI, "serve", "--port", str(self.port)], cwd=self._folder, **quiet)

    def _kill_service(self) -> None:
        self._service.kill()
        if self._service.wait() != -signal.SIGKILL:
            raise click.ClickException(f"the service had ended by itself, with status {self._service.returncode}")

    def _restart_service(self) -> None:
        self._kill_service()
        self._start_service()

    def _restart_postgres(self) -> None:
        self._postgres.stop()
        time.sleep(1)
        self._postgres.start()

    def _crash_postgres(self) -> None:
        """When one of its processes is killed, Postgres drops its memory and recovers from the write-ahead log."""
        connection = connect(Address.parse(self._postgres.url))
        os.kill(connection.announced_pid, signal.SIGKILL)
        connection.discard()
        time.sleep(FAULT_SECONDS)

    def _kill_connections(self) -> None:
        others = "FROM pg_stat_activity WHERE application_name = 'fast-memory' AND pid <> pg_backend_pid()"
        for _ in range(10):
            execute(f"SELECT pg_terminate_backend(pid) {others}")
            time.sleep(FAULT_SECONDS / 10)

    def _break_cache(self, state: str) -> None:
        self._cache.state = state
        time.sleep(FAULT_SECONDS)
        self._cache.state = "up"

    def _break_model(self, reply: object, seconds: float = FAULT_SECONDS) -> None:
        self._model.always = dict.fromkeys(MODEL_KINDS, reply)
        time.sleep(seconds)
        self._mend_model()

    def _cut_streams(self) -> None:
        self._model.always["answer"] = partial(reply_to, cut=True)
        time.sleep(FAULT_SECONDS)
        self._mend_model()

    def _silence_model(self) -> None:
        over = threading.Event()
        self._break_model(lambda _: over.wait() and Raw(504), GATEWAY_SECONDS + FAULT_SECONDS)
        over.set()

    def _mend_model(self) -> None:
        self._model.requests.clear()  # or they would fill the memory
        self._model.always = {"extraction": extract_my_facts, "answer": reply_to}
