"""Between a plain HTTP request and a handler, which takes API Gateway's event and Lambda's context."""

import base64
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fast_memory.openai_api.outlet import Outlet


@dataclass(frozen=True)
class StreamingContext:
    """Lambda's context, for a request whose reply can be streamed."""

    aws_request_id: str
    ends_at: float  # in seconds since 1970
    outlet: Outlet

    def get_remaining_time_in_millis(self) -> float:
        return (self.ends_at - time.time()) * 1000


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


def as_http(result: Mapping[str, Any]) -> tuple[int, dict[str, Any], bytes]:
    """The status, the headers and the body of what a handler returned."""
    body = result.get("body") or ""
    decoded = base64.b64decode(body) if result.get("isBase64Encoded") else body.encode()
    return result["statusCode"], result.get("headers", {}), decoded
