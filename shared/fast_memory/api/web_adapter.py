"""Runs a function's handler behind Lambda Web Adapter, which turns each invocation into an HTTP request."""

import json
import os
import signal
from collections.abc import Callable
from functools import partial
from threading import Event, Lock
from typing import Any

from fast_memory.api.events import StreamingContext, as_http, event
from fast_memory.api.http_server import Reply, Request, listen, serving
from fast_memory.limits import MAX_BODY_BYTES

Handler = Callable[[dict[str, Any], Any], dict[str, Any]]

_EXPOSED = "retry-after, x-should-retry, x-memory-ids, x-request-id"
_one_at_a_time = Lock()  # the request before may have lost its caller, and still be storing its turn


def serve(handler: Handler) -> None:
    stopping = Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    with (
        listen("127.0.0.1", int(os.environ["AWS_LWA_PORT"])) as listener,
        serving(listener, partial(respond, handler), threads=1, most_body_bytes=MAX_BODY_BYTES),
    ):
        stopping.wait()


def respond(handler: Handler, request: Request) -> Reply:
    assert request.outlet
    for_browsers = _cors_headers(request)
    if request.method == "OPTIONS":
        return Reply(200, for_browsers, b"{}")  # a stream with no body may never be delivered
    request.outlet.headers |= for_browsers
    invocation = json.loads(request.headers["x-amzn-lambda-context"])
    context = StreamingContext(invocation["request_id"], invocation["deadline"] / 1000, request.outlet)
    with _one_at_a_time:
        result = handler(event(request.method, request.path, request.query, request.headers, request.body), context)
    status, headers, body = as_http(result)
    return Reply(status, headers | for_browsers, body)


def _cors_headers(request: Request) -> dict[str, str]:
    """An HTTP API adds these itself. A REST API leaves them to the function."""
    allowed, origin = os.environ.get("BROWSER_ORIGINS", "").split(","), request.headers.get("origin")
    if not origin or not (origin in allowed or "*" in allowed):
        return {}
    headers = {"Access-Control-Allow-Origin": origin, "Access-Control-Expose-Headers": _EXPOSED, "Vary": "Origin"}
    if request.method != "OPTIONS":
        return headers
    return headers | {
        "Access-Control-Allow-Methods": "GET, POST",
        "Access-Control-Allow-Headers": "*, authorization",  # to a browser, the star does not cover Authorization
        "Access-Control-Max-Age": "3600",
    }
