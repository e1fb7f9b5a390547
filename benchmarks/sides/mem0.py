"""Mem0's side. Its library calls are made, and timed, by mem0_process.py in Mem0's own environment."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.harness.model_stub import DIMENSIONS
from benchmarks.harness.stack import child, read_line
from benchmarks.sides.side import Timed, cold_start

INDEX_SETUPS = ("hnsw", "exact")


class Mem0Process:
    def __init__(self, process: subprocess.Popen[str], command: list[str], environment: dict[str, str]) -> None:
        self._process = process
        self.command = command
        self.environment = environment

    def call(self, method: str, *arguments: object) -> Any:
        return json.loads(read_line(self._process, after_sending=[method, *arguments]))


@contextmanager
def mem0_process(python: Path, folder: Path) -> Iterator[Mem0Process]:
    # -P keeps this folder off the path, where this file would stand in for Mem0.
    command = [str(python), "-P", str(Path(__file__).with_name("mem0_process.py"))]
    environment = os.environ | {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "DIMENSIONS": str(DIMENSIONS)}
    with child(command, env=environment) as process:
        yield Mem0Process(process, command, environment)


class Mem0:
    def __init__(self, process: Mem0Process, indexes: str) -> None:
        self._process = process
        self._indexes = indexes

    def ids(self, user: str, count: int) -> list[str]:
        return list(self._process.call("ids", self._indexes, user, count))

    def recall(self, user: str, query: str) -> Timed:
        return self._timed("recall", user, query)

    def remember(self, user: str, fact: str) -> Timed:
        return self.add_messages(user, [{"role": "user", "content": fact}])

    def add_messages(self, user: str, messages: Sequence[dict[str, str]]) -> Timed:
        return self._timed("add", user, messages)

    def forget(self, user: str, memory_id: str, *, cached: bool) -> Timed:
        return self._timed("forget", memory_id)

    def erase(self, user: str) -> Timed:
        return self._timed("erase", user)

    def first_recall(self, user: str, query: str) -> Timed:
        command = [*self._process.command, self._indexes, user, query]
        seconds, found, peak = cold_start(command, env=self._process.environment)
        return Timed(seconds, len(found), peak)

    def _timed(self, method: str, *arguments: object) -> Timed:
        return Timed(*self._process.call(method, self._indexes, *arguments))
