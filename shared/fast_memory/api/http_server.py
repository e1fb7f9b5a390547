"""Puts a plain function behind HTTP. uvicorn speaks the protocol, and a pool of threads runs the function.

It is the local server, and on AWS it runs in the function that streams, behind Lambda Web Adapter.
"""

import asyncio
import json
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import uvicorn

from fast_memory.errors import ConfigurationError, TooLarge
from fast_memory.limits import MAX_CATALOG_BODY_BYTES
from fast_memory.openai_api.outlet import Outlet

_GRACE_SECONDS = 5
_SECONDS_TO_STORE = 2  # for the streams that a shutdown breaks
_MOST_WAITING = 500
_SECONDS_IN_A_PLACE = 30
_IDLE_SECONDS = 120  # longer than clients keep an idle connection, so that it is they who close it

Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]


class Request(NamedTuple):
    method: str
    path: str  # as sent, still percent-encoded
    query: str
    headers: dict[str, str]
    body: bytes
    outlet: Outlet | None = None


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
    """Serves in the background. On leaving, requests under way get a few seconds to finish.

    `threads` requests are worked on at once. One that streams or has run long waits for a model, and is not counted.
    """
    pool = ThreadPoolExecutor(threads + _MOST_WAITING, thread_name_prefix="request")
    application = _Application(respond, pool, asyncio.Semaphore(threads), most_body_bytes)
    config = uvicorn.Config(
        application,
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
        wait(application.streams.copy(), _SECONDS_TO_STORE)


class _Outlet:
    """Carries what a request's thread writes to the event loop: a Reply for the head, its pieces, and None."""

    def __init__(self) -> None:
        self.headers: dict[str, str] = {}
        self.is_closed = False
        self.written: asyncio.Queue[Reply | bytes | None] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()

    def begin(self, headers: Mapping[str, str]) -> None:
        self.write(Reply(200, self.headers | dict(headers), b""))

    def write(self, piece: Reply | bytes | None) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self.written.put_nowait, piece)

    async def close_on_disconnect(self, receive: Receive) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self.is_closed = True


@dataclass(frozen=True)
class _Application:
    respond: Callable[[Request], Reply]
    pool: ThreadPoolExecutor
    places: asyncio.Semaphore
    most_body_bytes: int
    streams: set[Future[Reply]] = field(default_factory=set)

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        headers: dict[str, str] = {}
        for raw_name, raw_value in scope["headers"]:
            name, value = raw_name.decode(), raw_value.decode(errors="replace")
            headers[name] = f"{headers[name]},{value}" if name in headers else value  # as API Gateway joins them

        is_catalog = (scope["method"], scope["path"]) == ("PUT", "/v1/knowledge")
        limit = MAX_CATALOG_BODY_BYTES if is_catalog else self.most_body_bytes
        body = bytearray()
        announced, more = int(headers.get("content-length", 0)), True
        while more and max(announced, len(body)) <= limit:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body += message["body"]
            more = message["more_body"]

        if max(announced, len(body)) > limit:
            await _send_whole(send, self._too_large(limit))  # uvicorn discards the rest, so the sender can read this
            return
        path, query, outlet = scope["raw_path"].decode(), scope["query_string"].decode(), _Outlet()
        watching = asyncio.create_task(outlet.close_on_disconnect(receive))
        try:
            await self._run(Request(scope["method"], path, query, headers, bytes(body), outlet), outlet, send)
        finally:
            outlet.is_closed = True
            watching.cancel()

    async def _run(self, request: Request, outlet: _Outlet, send: Send) -> None:
        async with self.places:
            work = self.pool.submit(self.respond, request)
            work.add_done_callback(lambda _: outlet.write(None))
            first = asyncio.create_task(outlet.written.get())
            await asyncio.wait([first], timeout=_SECONDS_IN_A_PLACE)
        if not isinstance(head := await first, Reply):
            await _send_whole(send, work.result())
            return
        self.streams.add(work)
        work.add_done_callback(self.streams.discard)
        await _send_head(send, head.status, head.headers)
        while (piece := await outlet.written.get()) is not None:
            await send({"type": "http.response.body", "body": piece, "more_body": True})
        await send({"type": "http.response.body", "body": b""})

    def _too_large(self, limit: int) -> Reply:
        message = f"the request body is over the limit of {limit / 1e6:g} MB"
        error = {"error": {"code": TooLarge.code, "message": message}}
        return Reply(TooLarge.status, {"content-type": "application/json"}, json.dumps(error).encode())


async def _send_head(send: Send, status: int, headers: Mapping[str, Any]) -> None:
    named = {name.lower().encode(): str(value).encode() for name, value in headers.items()}
    await send({"type": "http.response.start", "status": status, "headers": list(named.items())})


async def _send_whole(send: Send, reply: Reply) -> None:
    await _send_head(send, reply.status, {**reply.headers, "content-length": len(reply.body)})
    await send({"type": "http.response.body", "body": reply.body})
