"""Breaks each part of a real `fast-memory serve` under load, then checks every write that it acknowledged.

Clients do what the docs ask: they repeat a failed request with its Idempotency-Key. Nothing else helps the service,
except that it is started again after a kill, as Lambda would do.
"""

import json
import os
import secrets
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count, cycle
from pathlib import Path
from typing import Any

import click
import urllib3

from benchmarks.harness.report import json_option, publish, verdict
from benchmarks.harness.stack import CLI, execute
from fast_memory.adapters.postgres_connect import Address, connect
from fast_memory_cli.local.dynamodb import local_dynamodb
from fast_memory_cli.local.environment import changed, without
from fast_memory_cli.local.postgres import EmbeddedPostgres
from tests.promises.network import Relay
from tests.promises.residue import extract_my_facts
from tests.support.fake_model import FakeModel, Raw

USERS = [f"user{number}" for number in range(6)]
WRITERS = 8
FAULT_SECONDS = 3
GATEWAY_SECONDS = 30
PATIENCE_SECONDS = 600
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
            "kill -9 of the service": lambda: (self._kill_service(), self._start_service()),
            "Postgres restarted": lambda: (self._postgres.stop(), time.sleep(1), self._postgres.start()),
            "Postgres crashed": self._crash_postgres,
            "connections killed": self._kill_connections,
            "cache down": partial(self._break_cache, "down"),
            "cache throttling": partial(self._break_cache, "throttling"),
            "model gives 429": partial(self._break_model, Raw(429)),
            "model gives 500": partial(self._break_model, Raw(500)),
            "model gives garbage": partial(self._break_model, Raw(200, b'{"choices": [<html>')),
            "model silent": self._silence_model,
        }

    def _start_service(self) -> None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._service = subprocess.Popen([*CLI, "serve", "--port", str(self.port)], cwd=self._folder, **quiet)

    def _kill_service(self) -> None:
        self._service.kill()
        if self._service.wait() != -signal.SIGKILL:
            raise click.ClickException(f"the service had ended by itself, with status {self._service.returncode}")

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

    def _silence_model(self) -> None:
        over = threading.Event()
        self._break_model(lambda _: over.wait() and Raw(504), GATEWAY_SECONDS + FAULT_SECONDS)
        over.set()

    def _mend_model(self) -> None:
        self._model.reset()
        self._model.always["extraction"] = extract_my_facts


class Load:
    """Clients, and the ledger of what they were told had been done. Each write holds a word of its own."""

    def __init__(self, rig: Rig) -> None:
        headers = {"Authorization": f"Bearer {rig.key}"}
        self._http = urllib3.HTTPConnectionPool("127.0.0.1", rig.port, maxsize=32, headers=headers, timeout=60)
        self._numbers, self._counting = count(), threading.Lock()
        self.stopping = threading.Event()
        self.written: list[tuple[str, str, str]] = []  # user, what it is stored as, content
        self.extractable: list[tuple[str, str, str]] = []
        self.forgotten: list[str] = []
        self.replies: Counter[str] = Counter()
        self.slowest = 0.0

    def call(self, route: str, user_id: str, body: Any = None, **query: str) -> Any:
        headers = {**self._http.headers, "Idempotency-Key": secrets.token_hex(8)}
        how = {"fields": {"user_id": user_id} | query} if body is None else {"json": {"user_id": user_id} | body}
        method, patience = "GET" if body is None else "POST", time.monotonic() + PATIENCE_SECONDS
        while (started := time.monotonic()) < patience:
            reply = None
            with suppress(urllib3.exceptions.HTTPError):
                reply = self._http.request(method, f"/v1/{route}", headers=headers, retries=False, **how)
            with self._counting:
                self.replies[str(reply.status) if reply else "no connection"] += 1
                self.slowest = max(self.slowest, time.monotonic() - started)
            if reply and reply.status == 200:
                return reply.json()
            time.sleep(0.2)
        raise click.ClickException(f"/v1/{route} did not recover")

    def write(self) -> None:
        while not self.stopping.is_set():
            number, user_id, word = self._next()
            if number % 50 == 0:
                (stored,) = self.call("remember", user_id, {"memories": [{"content": word}]})["results"]
                self.call("forget", user_id, {"ids": [stored["memory"]["id"]]})
                self.forgotten.append(word)
            elif number % 5 < 3:
                self.call("remember", user_id, {"memories": [{"content": word, "key": f"key{number % 97}"}]})
                self.written.append((user_id, "memory", word))
            else:
                said = {"role": "user", "content": f"My {word} is good"}
                self.call("remember", user_id, {"messages": [said], "session_id": "talk"})
                self.written.append((user_id, "message", said["content"]))
                self.extractable.append((user_id, "memory", f"Their {word} is good"))

    def ask(self) -> None:
        while not self.stopping.wait(0.2):
            _, user_id, word = self._next()
            self.call("answer", user_id, {"question": "What is new?"})
            self.call("answer", user_id, {"question": f"What of {word}?", "session_id": "questions"})
            self.written.append((user_id, "message", f"What of {word}?"))

    def _next(self) -> tuple[int, str, str]:
        number = next(self._numbers)
        return number, USERS[number % len(USERS)], f"w{number:07}w"

    def backlog(self, which: str) -> int:
        return sum(self.call("stats", user_id)[which] for user_id in USERS)

    def stored(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for user_id in USERS:
            page = {"next_cursor": ""}
            while (cursor := page["next_cursor"]) is not None:
                page = self.call("export", user_id, **({"cursor": cursor} if cursor else {}))
                yield from ((user_id, record) for record in page["records"] if "content" in record)


@contextmanager
def running(load: Load) -> Iterator[Callable[[int], None]]:
    """Yields a function that waits for so many more acknowledged writes."""
    with ThreadPoolExecutor(WRITERS + 2) as pool:
        clients = [pool.submit(work) for work in [load.write] * WRITERS + [load.ask] * 2]

        def wait_for(writes: int) -> None:
            goal = len(load.written) + writes
            while len(load.written) < goal:
                for client in clients:
                    if client.done():
                        client.result()
                time.sleep(0.05)

        try:
            yield wait_for
        finally:
            load.stopping.set()
    for client in clients:
        client.result()


def drain(load: Load) -> float:
    """Ends the conversations, which would otherwise wait to fall idle. Returns the seconds until nothing is pending."""
    started = time.monotonic()
    for user_id in USERS:
        for session_id in ("talk", "questions"):
            load.call("remember", user_id, {"session_id": session_id, "end_session": True})
    while load.backlog("pending") and time.monotonic() < started + PATIENCE_SECONDS:
        time.sleep(1)
    return time.monotonic() - started


def audit(load: Load) -> dict[str, int]:
    """Counts of what must not happen."""
    records = list(load.stored())
    found: Counter[tuple[str, str, str]] = Counter()
    for user_id, record in records:
        if record.get("role") != "assistant":
            found[user_id, record["type"], record["content"]] += record.get("times_observed", 1)
    current = Counter((user_id, r["key"]) for user_id, r in records if r.get("status") == "active" and r["key"])
    turns = Counter(record["role"] for _, record in records if record.get("session_id") == "questions")
    everything = json.dumps(records)
    return {
        "acknowledged writes lost": len(Counter(load.written) - found),
        "facts never extracted": len(Counter(load.extractable) - found),
        "doubled, or stored for the wrong user": len(found - Counter(load.written + load.extractable)),
        "turns without exactly one reply": abs(turns["user"] - turns["assistant"]),
        "keys with two current values": sum(values > 1 for values in current.values()),
        "forgotten values still stored": sum(word in everything for word in load.forgotten),
        "still pending": load.backlog("pending"),
        "background work given up on": load.backlog("failed"),
        "replies with status 500": load.replies["500"],
    }


@click.command(help=__doc__)
@click.option("--writes", type=click.IntRange(min=1), default=10_000, show_default=True, help="At least this many.")
@json_option
def main(writes: int, json_file: Path | None) -> None:
    with ExitStack() as exits:
        rig = Rig(exits)
        load, faults, injected = Load(rig), rig.faults(), Counter[str]()
        with running(load) as wait_for:
            for name in cycle(faults):
                wait_for(max(50, writes // (4 * len(faults))))
                if len(load.written) >= writes and len(injected) == len(faults):
                    break
                click.echo(f"{len(load.written):>7,} writes: {name}", err=True)
                faults[name]()
                injected[name] += 1
        seconds_to_drain = drain(load)
        problems = audit(load)
    counts = {
        "acknowledged writes": len(load.written),
        "acknowledged forgets": len(load.forgotten),
        **{f"replies: {status}": number for status, number in sorted(load.replies.items())},
        "slowest reply, s": load.slowest,
        "backlog drained in, s": seconds_to_drain,
    }
    problems[f"a reply took over {GATEWAY_SECONDS} s"] = int(load.slowest > GATEWAY_SECONDS)
    tables = {
        "Faults": [{"Fault": name, "Times": times} for name, times in injected.items()],
        "Load": [{"What": name, "Count": number} for name, number in counts.items()],
        "Must be zero": [{"What": name, "Count": n, "Verdict": verdict(n == 0)} for name, n in problems.items()],
    }
    publish(tables, json_file)
    raise SystemExit(any(problems.values()))


if __name__ == "__main__":
    main()
