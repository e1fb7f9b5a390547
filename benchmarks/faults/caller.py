"""Calls the service as the docs ask: a request that fails is sent again, unchanged, until it succeeds."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

import click
import urllib3
from urllib3.exceptions import HTTPError

from benchmarks.faults.ledger import Ledger, Owner

PATIENCE_SECONDS = 600


class Stream(NamedTuple):
    status: int | None
    text: str = ""
    ending: str = "no last event"
    response_id: str | None = None


class Caller:
    def __init__(self, port: int, key: str, ledger: Ledger) -> None:
        self._http = urllib3.HTTPConnectionPool("127.0.0.1", port, maxsize=32, timeout=60, retries=False)
        self._headers = {"Authorization": f"Bearer {key}"}
        self._ledger = ledger

    def get(self, route: str, owner: Owner, **query: str) -> Any:
        return self._until_done("GET", route, fields=owner.as_fields() | query)

    def post(self, route: str, owner: Owner, **body: Any) -> Any:
        return self._until_done("POST", route, json=owner.as_fields() | body)

    def stream(self, route: str, body: dict[str, Any], headers: dict[str, str], *, hang_up: bool) -> Stream:
        """One attempt. With `hang_up`, the connection is closed after the first words."""
        how = {"json": body | {"stream": True}, "headers": self._headers | headers, "preload_content": False}
        stream = Stream(None)
        with suppress(HTTPError), closing(self._http.request("POST", f"/v1/{route}", **how)) as reply:
            stream = Stream(reply.status)
            for line in _lines(reply):
                if line.startswith("data: "):
                    stream = _after_event(stream, line.removeprefix("data: "))
                if hang_up and stream.text:
                    stream = stream._replace(ending="the caller hung up")
                    break
        self._ledger.count(f"replies: {stream.status or 'no connection'}")
        if stream.status == 200:
            self._ledger.count(f"streams: {stream.ending}")
        return stream

    def _until_done(self, method: str, route: str, **how: Any) -> Any:
        headers = self._headers | {"Idempotency-Key": secrets.token_hex(8)}
        for _ in attempts(route):
            started, reply = time.monotonic(), None
            with suppress(HTTPError):
                reply = self._http.request(method, f"/v1/{route}", headers=headers, **how)
            self._ledger.time(time.monotonic() - started)
            self._ledger.count(f"replies: {reply.status if reply else 'no connection'}")
            if reply and reply.status == 200:
                break
        return reply.json()


def attempts(route: str) -> Iterator[None]:
    patience = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < patience:
        yield
        time.sleep(0.2)
    raise click.ClickException(f"/v1/{route} did not recover")


def _lines(reply: urllib3.BaseHTTPResponse) -> Iterator[str]:
    """Whole lines, as soon as they arrive."""
    rest = b""
    for piece in reply.stream():
        *lines, rest = (rest + piece).split(b"\n")
        yield from (line.decode() for line in lines)


def _after_event(stream: Stream, data: str) -> Stream:
    """Reads the events of both routes."""
    match data if data == "[DONE]" else json.loads(data):
        case {"choices": [{"delta": {"content": text}}]} | {"type": "response.output_text.delta", "delta": text}:
            return stream._replace(text=stream.text + text)
        case "[DONE]":
            return stream._replace(ending="completed")
        case {"type": "response.completed", "response": {"id": response_id}}:
            return stream._replace(ending="completed", response_id=response_id)
        case {"error": {"code": code}}:
            return stream._replace(ending=code)
    return stream
