"""One request to the service: JSON in and out, errors as exceptions, and retries where they cannot do harm."""

import json
import os
import random
import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any, SupportsFloat
from urllib.parse import urlencode

import urllib3
from typing_extensions import Self
from urllib3.exceptions import ConnectTimeoutError, HTTPError

from fast_memory.errors import ConfigurationError, FastMemoryError

CONNECTIONS = 32
_TURNED_AWAY = {429, 503}
_OUTCOME_UNKNOWN = {502, 504}
_FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 10
_CONNECT_SECONDS = 5


class ServiceError(FastMemoryError):
    """The service refused a request. If no reply came at all, `status` is 503 and `code` is "unreachable"."""

    def __init__(self, message: str, status: int, code: str, retry_after: int | None = None) -> None:
        super().__init__(message, status, code, retry_after)
        self.message = message
        self.status = status
        self.code = code
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.message

    @property
    def is_outage(self) -> bool:
        """Nothing is wrong with the request, and it may succeed later."""
        return self.status >= 500 or self.status == 429


class Transport:
    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout: float = 35, retries: int = 2
    ) -> None:
        """`url` and `api_key` default to FAST_MEMORY_URL and FAST_MEMORY_API_KEY. The key may be an OIDC token.

        `timeout` is in seconds for each attempt; the default outlasts API Gateway's own.
        """
        self.url = _setting(url, "url").rstrip("/")
        if not self.url.lower().startswith(("http://", "https://")):
            raise ConfigurationError("the service's URL must start with http:// or https://")
        key = _setting(api_key, "api_key")
        if not (key.isascii() and key.isprintable()):
            raise ConfigurationError("the API key must be one line of ASCII")
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._retries = retries
        self._pool = urllib3.PoolManager(
            maxsize=CONNECTIONS,
            retries=False,
            timeout=urllib3.Timeout(connect=min(timeout, _CONNECT_SECONDS), read=timeout),
        )

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        repeatable: bool = False,
    ) -> Any:
        """Calls any route and returns its JSON.

        A request that never arrived or was turned away is tried again. One that may have been carried out is tried
        again only if it is a GET or `repeatable`.
        """
        url = self.url + path
        if parameters := given(query or {}):
            url += "?" + urlencode({name: _plain(v) if isinstance(v, date) else v for name, v in parameters.items()})
        payload = None if body is None else encode(body)
        repeatable = repeatable or method == "GET"

        attempt = 0
        while True:
            try:
                return self._send(method, url, payload, headers or {})
            except ServiceError as error:
                wait = error.retry_after or _FIRST_WAIT_SECONDS * 2**attempt
                if attempt >= self._retries or wait > _LONGEST_WAIT_SECONDS or not _may_retry(error, repeatable):
                    raise
                time.sleep(wait * random.uniform(1, 1.25))
                attempt += 1

    def close(self) -> None:
        self._pool.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, method: str, url: str, payload: bytes | None, headers: Mapping[str, str]) -> Any:
        try:
            reply = self._pool.request(method, url, body=payload, headers={**self._headers, **headers}, redirect=False)
        except HTTPError as error:
            cause = error.__cause__ or error
            raise ServiceError(f"no reply from {self.url}: {cause}", 503, "unreachable") from error
        try:
            data = json.loads(reply.data.decode())  # urllib3 1.26 has no `json()`
            if reply.status < 300:
                return data
            message, code = data["error"]["message"], data["error"]["code"]
        except (ValueError, LookupError, TypeError):
            message = f"{self.url} answered HTTP {reply.status}, and not in fast-memory's format"
            code = "unexpected_reply"
        retry_after = reply.headers.get("Retry-After", "")
        raise ServiceError(message, reply.status, code, int(retry_after) if retry_after.isdecimal() else None)


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def encode(body: Any) -> bytes:
    # UTF-8 is up to a third the size of JSON's escapes. Half an emoji has no UTF-8, so it alone goes as an escape.
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"), default=_plain).encode(errors="backslashreplace")


def in_batches(items: Iterable[Any], most_items: int, most_bytes: int) -> Iterator[list[Any]]:
    """Sizes are those of the JSON. An item that is too large goes alone."""
    batch: list[Any] = []
    size = 0
    for item in items:
        item_size = len(encode(item))
        if batch and (size + item_size > most_bytes or len(batch) == most_items):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += item_size
    if batch:
        yield batch


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, SupportsFloat):  # such as a Decimal
        return float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):  # such as a message that the OpenAI SDK returned
        return value.model_dump(mode="json", exclude_none=True)
    raise TypeError(f"{type(value).__name__} cannot be sent as JSON")


def _setting(value: str | None, name: str) -> str:
    variable = f"FAST_MEMORY_{name.upper()}"
    if found := (value or os.environ.get(variable, "")).strip():
        return found
    raise ConfigurationError(f"pass {name} or set {variable}")


def _may_retry(error: ServiceError, repeatable: bool) -> bool:
    if error.code == "unreachable":
        # urllib3 counts a refused connection and an unknown host as kinds of ConnectTimeoutError.
        return repeatable or isinstance(error.__cause__, ConnectTimeoutError)
    return error.status in _TURNED_AWAY or (repeatable and error.status in _OUTCOME_UNKNOWN)
