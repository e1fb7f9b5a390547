"""One function in a process of its own, with a cap on memory. It takes an event on each line, and says what it cost.

The cap is on the memory that the process may write to, used or not, which is stricter than Lambda's. Linux only.
"""

import json
import re
import resource
import signal
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmarks.harness.handlers import logs_discarded
from fast_memory.api.events import StreamingContext
from fast_memory.service import service
from fast_memory_cli.local import gateway

COMMAND = "command"  # no Lambda function, but the command line: its event is the arguments


class TimedOut(BaseException):
    """Lambda would have ended the invocation, so no handler may catch it."""


class Outbox:
    """Takes what leaves an invocation besides its result: whom it wakes, and the pieces of a stream."""

    is_closed = False

    def __init__(self) -> None:
        self.headers: dict[str, str] = {}
        self.woken: list[str] = []
        self.streamed = b""

    def wake(self, *user_ids: str) -> None:
        self.woken += user_ids

    def begin(self, headers: Mapping[str, str]) -> None:
        self.headers |= headers

    def write(self, piece: bytes) -> None:
        self.streamed += piece


def invoke(name: str, event: Any, seconds: int) -> dict[str, Any]:
    service().queue = outbox = Outbox()
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from what is held now
    began = time.process_time()
    outcome: dict[str, Any]
    signal.alarm(0 if name == COMMAND else seconds)
    try:
        outcome = {"result": _run(name, event, StreamingContext(name, time.time() + seconds, outbox))}
    except (Exception, TimedOut) as error:
        outcome = {"error": f"{type(error).__name__}: {error}"}
    signal.alarm(0)
    cost = {"cpu_seconds": time.process_time() - began, "peak_mb": _peak_mb()}
    return outcome | cost | {"woken": outbox.woken, "streamed": outbox.streamed.decode()}


def _run(name: str, event: Any, context: StreamingContext) -> Any:
    if name == COMMAND:
        from fast_memory_cli.main import main

        return main.main(event, standalone_mode=False)
    return gateway.function(name).handler(event, context)


def _peak_mb() -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def serve(name: str, megabytes: int, seconds: int) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20, megabytes * 2**20))

    def time_out(*_: object) -> None:
        raise TimedOut(f"{name} took more than {seconds} s")

    signal.signal(signal.SIGALRM, time_out)
    replies = sys.stdout
    with logs_discarded():
        for line in sys.stdin:
            print(json.dumps(invoke(name, json.loads(line), seconds)), file=replies, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
