"""Puts a plain function behind HTTP. uvicorn speaks the protocol, and a pool of threads runs the function."""

import asyncio
import json
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import uvicorn

from fast_memory.errors import ConfigurationError, TooLarge

_GRACE_SECONDS = 5
_IDLE_SECONDS = 120  # longer than clients keep an idle connection, so that it is they who close it


class Request(NamedTuple):
    method: str
    path: str  # as sent, still percent-encoded
    query: str
    headers: dict[str, str]
    body: bytes


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, Any]
    body: bytes


def listen(host: str, port: int) -> socket.socket:
    """Claims the port. Callers who connect before `serving` begins wait their turn."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise ConfigurationError(f"cannot listen on {host} port {port}: {cause}. Change --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # accepted connections inherit it
    return listener


def url_of(listener: socket.socket) -> str:
    """Where a client on this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving(
    listener: socket.socket, respond: Callable[[Request], Reply], *, threads: int, most_body_bytes: int
) -> Iterator[None]:
    """Serves in the background. On leaving, requests under way get a few seconds to finish."""
    pool = ThreadPoolExecutor(threads, thread_name_prefix="request")
    config = uvicorn.Config(
        _Application(respond, pool, most_body_bytes),
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    config.load()
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
        pool.shutdown(wait=False, cancel_futures=True)


@dataclass(frozen=True)
class _Application:
    respond: Callable[[Request], Reply]
    pool: ThreadPoolExecutor
    most_body_bytes: int

    async def __call__(
        self, scope: Any, receive: Callable[[], Awaitable[Any]], send: Callable[[Any], Awaitable[None]]
    ) -> None:
        headers: dict[str, str] = {}
        for raw_name, raw_value in scope["headers"]:
            name, value = raw_name.decode(), raw_value.decode(errors="replace")
            headers[name] = f"{headers[name]},{value}" if name in headers else value  # as API Gateway joins them

        body = bytearray()
        announced, more = int(headers.get("content-length", 0)), True
        while more and max(announced, len(body)) <= self.most_body_bytes:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body += message["body"]
            more = message["more_body"]

        if max(announced, len(body)) > self.most_body_bytes:
            reply = self._too_large()  # uvicorn discards the rest as it comes, so the sender gets to read this
        else:
            path, query = scope["raw_path"].decode(), scope["query_string"].decode()
            request = Request(scope["method"], path, query, headers, bytes(body))
            reply = await asyncio.get_running_loop().run_in_executor(self.pool, self.respond, request)

        named = {name.lower(): value for name, value in reply.headers.items()} | {"content-length": len(reply.body)}
        encoded = [(name.encode(), str(value).encode()) for name, value in named.items()]
        await send({"type": "http.response.start", "status": reply.status, "headers": encoded})
        await send({"type": "http.response.body", "body": reply.body})

    def _too_large(self) -> Reply:
        message = f"the request body is over the limit of {self.most_body_bytes / 1e6:g} MB"
        error = {"error": {"code": TooLarge.code, "message": message}}
        return Reply(TooLarge.status, {"content-type": "application/json"}, json.dumps(error).encode())
