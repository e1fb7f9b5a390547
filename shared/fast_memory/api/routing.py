"""Finds the function for a request, among those of one Lambda.

Powertools' resolver keeps the event on a class that all threads share, and takes a tenth of a short request.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from fast_memory.errors import NotFound


@dataclass(frozen=True)
class Response:
    status: int
    content_type: str | None
    body: str
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Route:
    """`path` has its parameters in angle brackets: `/v1/memories/<id>`."""

    method: str
    path: str
    function: Callable[..., Any]
    is_public: bool = False
    headers: tuple[str, ...] = ()
    streams: bool = False

    @cached_property
    def name(self) -> str:
        return f"{self.method} {self.path}"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(re.sub(r"<(\w+)>", r"(?P<\1>[^/]+)", re.escape(self.name)))


def find_route(routes: Mapping[str, Route], event: Mapping[str, Any]) -> tuple[Route, dict[str, str]]:
    """With its path parameters, decoded. `routes` are by name."""
    request = event["requestContext"]
    method = request["http"]["method"].upper()
    if parameters := event.get("pathParameters"):  # API Gateway has matched and decoded them
        path = event["routeKey"].partition(" ")[2].replace("{", "<").replace("}", ">")
        if route := routes.get(f"{method} {path}"):
            return route, parameters
        raise NotFound("there is no such route")
    asked = f"{method} {_without_the_stage(event['rawPath'], request.get('stage', '$default'))}"
    if "<" not in asked and asked in routes:
        return routes[asked], {}
    for route in routes.values():
        if match := route.pattern.fullmatch(asked):
            return route, {name: unquote(value) for name, value in match.groupdict().items()}
    raise NotFound("there is no such route")


def _without_the_stage(path: str, stage: str) -> str:
    return path.removeprefix(f"/{stage}") if stage != "$default" and path.startswith(f"/{stage}/") else path
