"""Stands in for API Gateway: turns a request into its event, and hands that to the function that has the route."""

import importlib.util
import threading
import time
from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import Any

from fast_memory.api.events import StreamingContext, event
from fast_memory.bundled import bundled
from fast_memory.openai_api.outlet import Outlet
from fast_memory.records.ids import new_id

_PREFIXES = {
    "answer": ("/v1/recall", "/v1/answer", "/v1/chat/", "/v1/responses", "/v1/models", "/v1/knowledge/", "/v1/tools"),
    "forget": ("/v1/forget",),
    "inspector": ("/ui", "/openapi.json"),
}
_MOST_SECONDS = 900  # as in Lambda
_loading = threading.Lock()


def function(name: str) -> ModuleType:
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> ModuleType:
    """Each Lambda's module is called `app` in its own folder, so it is loaded by its path."""
    spec = importlib.util.spec_from_file_location(f"{name}_function", bundled("functions") / name / "app.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def function_for(path: str) -> str:
    if path == "/":
        return "inspector"
    return next((name for name, prefixes in _PREFIXES.items() if path.startswith(prefixes)), "remember")


def call(
    method: str,
    path: str,
    query: str = "",
    headers: Mapping[str, str] | None = None,
    body: bytes = b"",
    outlet: Outlet | None = None,
) -> dict[str, Any]:
    context = StreamingContext(new_id(), time.time() + _MOST_SECONDS, outlet) if outlet else None
    reply: dict[str, Any] = function(function_for(path)).handler(event(method, path, query, headers, body), context)
    return reply
