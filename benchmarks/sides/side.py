"""What the comparison asks of each side."""

import json
import re
import subprocess
import time
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import click

from benchmarks.harness.stack import child, read_line


class Timed(NamedTuple):
    seconds: float
    items: int  # found, stored or erased, to show that the call did its work
    peak_megabytes: float = 0


class Side(Protocol):
    def ids(self, user: str, count: int) -> list[str]: ...
    def recall(self, user: str, query: str) -> Timed: ...
    def remember(self, user: str, fact: str) -> Timed: ...
    def add_messages(self, user: str, messages: Sequence[dict[str, str]]) -> Timed: ...
    def forget(self, user: str, memory_id: str, *, cached: bool) -> Timed: ...
    def erase(self, user: str) -> Timed: ...
    def first_recall(self, user: str, query: str) -> Timed: ...


def cold_start(command: list[str], **options: Any) -> tuple[float, Any, float]:
    """The seconds until a new process prints its reply, that reply, and the process's peak memory in MB.

    The peak comes from /proc, because the one that `wait4` reports starts at the parent's.
    """
    start = time.perf_counter()
    with child(command, stderr=subprocess.PIPE, **options) as process:
        try:
            while "status" not in (printed := json.loads(read_line(process))):
                pass  # our metrics
        except click.ClickException:
            raise click.ClickException(process.communicate()[1]) from None
        seconds = time.perf_counter() - start
        process.communicate()
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", printed["status"])
    return seconds, printed["reply"], int(kilobytes) / 1024
