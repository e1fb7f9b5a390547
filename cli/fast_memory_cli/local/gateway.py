"""Stands in for API Gateway: turns a request into its event, and hands that to the function that has the route."""

import base64
import importlib.util
import threading
from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import Any

from fast_memory.bundled import bundled

_PREFIXES = {
    "answer": ("/v1/recall", "/v1/answer", "/v1/chat/", "/v1/models", "/v1/knowledge/", "/v1/tools"),
    "forget": ("/v1/forget",),
    "inspector": ("/ui", "/openapi.json"),
}
_loading = threading.Lock()


def function(name: str) -> ModuleType:
    """A Lambda's module. Each is called `app` in its own folder, so it is loaded by its path."""
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"{name}_function", bundled("functions") / name / "app.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def function_for(path: str) -> str:
    return next((name for name, prefixes in _PREFIXES.items() if path.startswith(prefixes)), "remember")


def event(
    method: str, path: str, query: str = "", headers: Mapping[str, str] | None = None, body: bytes = b""
) -> dict[str, Any]:
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "headers": {name.lower(): value for name, value in (headers or {}).items()},
        "requestContext": {"stage": "$default", "domainName": "localhost", "http": {"method": method, "path": path}},
        "body": body.decode() if body.isascii() else base64.b64encode(body).decode(),
        "isBase64Encoded": not body.isascii(),
    }


def call(
    method: str, path: str, query: str = "", headers: Mapping[str, str] | None = None, body: bytes = b""
) -> dict[str, Any]:
    reply: dict[str, Any] = function(function_for(path)).handler(event(method, path, query, headers, body), None)
    return reply
