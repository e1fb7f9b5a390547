"""Stands in for API Gateway: turns a request into its event, and hands that to the function that has the route.

A Powertools resolver serves one request at a time. So, as in Lambda, requests that overlap each get an instance of the
function to themselves, and later requests use those instances again.
"""

import importlib.util
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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
_idle: dict[str, list[ModuleType]] = {}


def function(name: str) -> ModuleType:
    """A Lambda's first instance. Threads must reach an HTTP function through `call`, not through its `handler`."""
    with _loading:
        return _first_instance(name)


@cache
def _first_instance(name: str) -> ModuleType:
    module = _load(name)
    _idle[name] = [module]
    return module


@contextmanager
def _free_instance(name: str) -> Iterator[ModuleType]:
    with _loading:
        _first_instance(name)
        module = _idle[name].pop() if _idle[name] else _load(name)
    try:
        yield module
    finally:
        _idle[name].append(module)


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
    # Not at the top: Powertools is slow to load, and reads its settings from the environment as it does.
    from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2

    request = event(method, path, query, headers, body)
    context = StreamingContext(new_id(), time.time() + _MOST_SECONDS, outlet) if outlet else None
    with _free_instance(function_for(path)) as instance:
        # Powertools keeps the event on a class that all resolvers share, where one user would be answered from
        # another's event. An attribute of the resolver itself hides that one.
        instance.app.current_event = APIGatewayProxyEventV2(request)
        try:
            reply: dict[str, Any] = instance.handler(request, context)
        finally:
            del instance.app.current_event
    return reply
