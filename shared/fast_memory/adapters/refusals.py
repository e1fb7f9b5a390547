"""Reads a provider's error reply. Its message may quote a user, so only its code and parameter are passed on."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

_REQUEST_WAS_BAD = (400, 404, 413, 422, 501)
_IDENTIFIER = re.compile(r"[A-Za-z][\w.\[\]]{0,63}", re.ASCII)
_NO_CREDIT = re.compile("quota|billing|credit|balance", re.IGNORECASE)
_TEXTS = ("messages", "input", "inputText", "texts", "singleEmbeddingParams")
_MOST_WAIT_SECONDS = 86_400


class Refusal(Exception):
    """Stays inside the adapters, which adapt the request or raise one of the service's own errors."""

    def __init__(self, status: int, headers: Mapping[str, str], body: bytes, request: Mapping[str, Any]) -> None:
        self.status = status
        self.wait = _wait(headers)
        self.text = body.decode(errors="replace")
        self._request = request
        fields = _fields(self.text)
        self.message = str(fields.get("message") or "")
        aws_code = headers.get("x-amzn-errortype", "").partition(":")[0]
        self._codes = [fields.get("code"), aws_code, fields.get("type"), fields.get("status")]
        self.parameter = self._parameter(fields.get("param"))

    @property
    def blames_the_request(self) -> bool:
        return self.status in _REQUEST_WAS_BAD and not self.needs_the_owner

    @property
    def needs_the_owner(self) -> bool:
        """No request will succeed until the owner has seen to the key or the bill."""
        return self._is_about_the_key or self._is_about_credit

    def describe(self, who: str) -> str:
        if self._is_about_credit:
            cause = f"the account with the {who}'s provider is out of quota or credit"
        elif self._is_about_the_key:
            cause = f"the {who}'s provider does not accept the key or the role"
        elif self.status == 429:
            cause = f"the {who}'s provider is limiting the rate of requests"
        else:
            cause = f"the {who} refused the request" if self.blames_the_request else f"the {who} failed"
        return f"{cause} ({self.details})"

    @property
    def details(self) -> str:
        known = {"status": self.status, "code": self._first_label(self._codes), "parameter": self.parameter}
        return ", ".join(f"{name} {value}" for name, value in known.items() if value)

    @property
    def _is_about_the_key(self) -> bool:
        return self.status in (401, 403) or '"API_KEY_INVALID"' in self.text  # Google's comes with a 400

    @property
    def _is_about_credit(self) -> bool:
        """A quota that comes with a time to wait is only a rate limit."""
        is_named = _NO_CREDIT.search(str(self._codes)) or self.message.startswith("Your credit balance")
        return self.status == 402 or bool(is_named and not self.wait)

    def _parameter(self, stated: object) -> str | None:
        """Where the provider has no field for it, it is the first of the request's options that the error names."""
        options = [name for name in self._request if name not in ("model", *_TEXTS)]
        if isinstance(stated, str) and stated in self._request:
            return stated
        quoted = (word for word in re.findall(r"""(?<=["'`])\w+(?=\\?["'`])|\w+_\w+""", self.text) if word in options)
        return self._first_label([stated]) or next(quoted, None)

    def _first_label(self, values: list[Any]) -> str | None:
        """The first value that is an identifier, and not an echo of what was sent."""
        sent = json.dumps([self._request.get(name) for name in _TEXTS])
        identifiers = (value for value in values if isinstance(value, str) and _IDENTIFIER.fullmatch(value))
        return next((identifier for identifier in identifiers if identifier not in sent), None)


def _fields(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    match body:
        case {"error": dict(fields)} | [{"error": dict(fields)}, *_]:
            return fields
        case {"error": str(message)}:
            return {"message": message, **body}
    return body if isinstance(body, dict) else {}


def _wait(headers: Mapping[str, str]) -> int | None:
    try:
        return min(max(1, math.ceil(_seconds_to_wait(headers))), _MOST_WAIT_SECONDS)
    except (ValueError, OverflowError):
        return None


def _seconds_to_wait(headers: Mapping[str, str]) -> float:
    if not (after := headers.get("retry-after")):
        return float(headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(after)
    return parsedate_to_datetime(after).timestamp() - time.time()
