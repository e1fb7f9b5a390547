"""The Lambda handlers in this process, behind the client's methods, with a queue that waits to be drained."""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from logging import StreamHandler
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

import click

from fast_memory import observability
from fast_memory.client import Client
from fast_memory.limits import MAX_ITEMS
from fast_memory.records.spaces import stored_id
from fast_memory.service import service
from fast_memory.store.migrate import migrate
from fast_memory_cli.local import gateway
from fast_memory_cli.local.environment import changed

# With this set, the handlers write their metrics, as they do on Lambda.
AS_ON_LAMBDA = {"AWS_LAMBDA_FUNCTION_NAME": "benchmark"}


class Handlers(Client):
    def __init__(self) -> None:
        super().__init__("http://handlers")
        self.seconds = 0.0  # spent inside the handlers, without the client's own encoding and decoding
        self.woken: list[str] = []
        self.queue_delay = 0.0  # seconds

    def wake(self, *user_ids: str) -> None:
        time.sleep(self.queue_delay)
        self.woken += user_ids

    def drain(self) -> None:
        """Does the background work that has been asked for."""
        while self.woken:
            event = {"Records": [{"messageId": "1", "body": json.dumps({"user_id": self.woken.pop()})}]}
            if gateway.function("reflect").handler(event, None)["batchItemFailures"]:
                raise click.ClickException("background work failed")

    def load(
        self,
        user_id: str | None,
        memories: Sequence[Any] = (),
        messages: Sequence[Any] = (),
        *,
        space_id: str | None = None,
    ) -> None:
        """Stores and embeds them. Each thousand messages are a conversation."""
        for start in range(0, len(memories), MAX_ITEMS):
            self.remember(user_id, memories[start : start + MAX_ITEMS], space_id=space_id)
        for start in range(0, len(messages), MAX_ITEMS):
            conversation = messages[start : start + MAX_ITEMS]
            self.remember(user_id, messages=conversation, session_id=str(start), extract="never", space_id=space_id)
        self.wake(user_id or stored_id(space_id or ""))  # a few would be left for the next recall
        self.drain()
        if (stats := self.stats(user_id, space_id=space_id))["pending"] or stats["failed"]:
            raise click.ClickException(f"{user_id or space_id} was not embedded: {stats}")

    def _send(self, method: str, url: str, payload: bytes | None, headers: Mapping[str, str]) -> Any:
        target = urlsplit(url)
        start = time.perf_counter()
        reply = gateway.call(method, target.path, target.query, {**self._headers, **headers}, payload or b"")
        self.seconds += time.perf_counter() - start
        return checked_body(reply, f"{method} {target.path}")


def checked_body(reply: Mapping[str, Any], request: str) -> Any:
    """A failure or a degraded reply is often quicker than the real work, so neither may be timed."""
    body = json.loads(reply["body"])
    if reply["statusCode"] != 200 or body.get("degraded"):
        raise click.ClickException(f"{request} gave {reply['statusCode']}: {reply['body'][-300:]}")
    return body


@contextmanager
def logs_discarded() -> Iterator[None]:
    """Logs and metrics are written, since that takes time, and thrown away."""
    with changed(AS_ON_LAMBDA), Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        log = cast("StreamHandler[Any]", observability.logger.registered_handler)
        earlier = log.setStream(nowhere)
        try:
            yield
        finally:
            log.setStream(earlier)


@contextmanager
def handlers() -> Iterator[Handlers]:
    with logs_discarded():
        service.cache_clear()
        migrate(service().database)
        service().queue = api = Handlers()
        try:
            yield api
        finally:
            service().close()
