"""Each function in a process of its own, with the template's memory and timeout, behind the client's methods."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from subprocess import Popen
from typing import Any
from urllib.parse import urlsplit

import click
import yaml

from benchmarks.harness.capped import COMMAND
from benchmarks.harness.handlers import checked_body
from benchmarks.harness.stack import ROOT, child, read_line
from fast_memory.api.events import as_http, event
from fast_memory.api.http_server import Reply, Request, listen, serving, url_of
from fast_memory.client import Client
from fast_memory.limits import MAX_BODY_BYTES
from fast_memory_cli.local.gateway import function_for


def limits_of(name: str) -> tuple[int, int]:
    """Megabytes and seconds. The command line, and a figure that depends on a parameter, get the template's default."""
    template = yaml.load((ROOT / "template.yaml").read_text(), yaml.BaseLoader)
    own = template["Resources"].get(f"{name.title()}Function", {}).get("Properties", {})
    limits = template["Globals"]["Function"] | {key: value for key, value in own.items() if isinstance(value, str)}
    return int(limits["MemorySize"]), int(limits["Timeout"])


class Lambdas(Client):
    def __init__(self, exits: ExitStack) -> None:
        super().__init__("http://lambdas")
        self.cpu_seconds = 0.0
        self.peaks: dict[str, float] = {}  # in MB, by function
        self._woken: dict[str, None] = {}
        self._processes: dict[str, Popen[str]] = {}
        self._exits = exits
        listener = exits.enter_context(listen("127.0.0.1", 0))
        exits.enter_context(serving(listener, self._respond, threads=1, most_body_bytes=MAX_BODY_BYTES))
        self._url_for_commands = url_of(listener)

    def invoke(self, name: str, payload: object) -> dict[str, Any]:
        if name not in self._processes:
            command = [sys.executable, "-m", "benchmarks.harness.capped", name, *map(str, limits_of(name))]
            self._processes[name] = self._exits.enter_context(child(command, cwd=ROOT))
        outcome: dict[str, Any] = json.loads(read_line(self._processes[name], after_sending=payload))
        self.cpu_seconds += outcome["cpu_seconds"]
        self.peaks[name] = max(self.peaks.get(name, 0), outcome["peak_mb"])
        self._woken |= dict.fromkeys(outcome["woken"])
        if "error" in outcome:
            raise click.ClickException(outcome["error"])
        return outcome

    def command(self, *arguments: object) -> None:
        self.invoke(COMMAND, [*map(str, arguments), "--url", self._url_for_commands])

    def drain(self) -> None:
        """Does the background work that has been asked for."""
        while self._woken:
            record = {"messageId": "1", "body": json.dumps({"user_id": self._woken.popitem()[0]})}
            if self.invoke("reflect", {"Records": [record]})["result"]["batchItemFailures"]:
                raise click.ClickException("background work failed")

    def drop_background_work(self) -> None:
        self._woken.clear()

    def stream(self, path: str, body: Mapping[str, Any], ending: str) -> None:
        request = event("POST", path, "", self._headers, json.dumps({**body, "stream": True}).encode())
        if ending not in self.invoke("answer", request)["streamed"]:
            raise click.ClickException(f"the stream of {path} lacks {ending}")

    def _respond(self, request: Request) -> Reply:
        method, path, query, headers, body, _ = request
        outcome = self.invoke(function_for(path), event(method, path, query, headers, body))
        return Reply(*as_http(outcome["result"]))

    def _send(self, method: str, url: str, payload: bytes | None, headers: Mapping[str, str]) -> Any:
        target = urlsplit(url)
        request = event(method, target.path, target.query, {**self._headers, **headers}, payload or b"")
        return checked_body(self.invoke(function_for(target.path), request)["result"], f"{method} {target.path}")


@contextmanager
def lambdas() -> Iterator[Lambdas]:
    with ExitStack() as exits:
        yield Lambdas(exits)
