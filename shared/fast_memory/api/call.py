"""One authenticated request, and the parsing of what it carries."""

import base64
import json
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar
from urllib.parse import parse_qsl

from pydantic import ValidationError

from fast_memory.api.auth import Credential
from fast_memory.errors import BadRequest, Invalid, TooLarge
from fast_memory.openai_api.outlet import Outlet
from fast_memory.records.caller import Caller
from fast_memory.records.fields import Input, Name, describe_problems, passes_a_limit
from fast_memory.records.requests import ForUser, WithSpaces
from fast_memory.records.roles import require
from fast_memory.replies import Action
from fast_memory.service import Service

M = TypeVar("M", bound=Input)


class _Named(Input):
    name: Name


@dataclass(frozen=True)
class Call:
    service: Service
    credential: Credential
    action: Action
    headers: dict[str, str]
    outlet: Outlet | None = None

    def caller(self, request: ForUser) -> Caller:
        if isinstance(request, WithSpaces):
            self.credential.check_spaces(request.spaces, "spaces")
        if request.space_id is not None:
            return self.credential.acting_in(request.space_id, self.action)
        return self.credential.acting_for(request.user_id)

    def as_action(self, action: Action) -> Self:
        """For a body that makes the request more than its route is."""
        require(self.credential.role, action)
        return replace(self, action=action)

    def header(self, name: str) -> str | None:
        """A header that holds an id."""
        value = self.headers.get(name.lower())
        return None if value is None else checked_name(name, value)


def checked_name(what: str, value: str) -> str:
    try:
        return _Named(name=value).name
    except ValidationError as error:
        raise _refusal(error, f"{what}: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None


def parse_body(event: dict[str, Any], model: type[M]) -> M:
    """Any body is read as JSON, whatever its Content-Type: curl calls it a form unless it is told otherwise."""
    text = event.get("body") or ""
    try:
        body = base64.b64decode(text) if event.get("isBase64Encoded") else text.encode(errors="surrogatepass")
        if len(body) > model.most_bytes:
            raise TooLarge(f"the body is over the limit of {model.most_bytes:,} bytes")
        fields = model.read_json(body)
    except RecursionError:
        raise BadRequest("the body is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise BadRequest(f"the body is not JSON: {error.msg} at character {error.pos}") from None
    except ValueError:
        raise BadRequest("the body is not JSON in UTF-8, or holds a number of thousands of digits") from None
    if not isinstance(fields, dict):
        raise BadRequest("the body must be a JSON object")
    return _validate(model, fields)


def parse_headers(headers: dict[str, str], model: type[M]) -> M:
    """The aliases of the model's fields are the headers' names."""
    names = (field.alias or name for name, field in model.model_fields.items())
    return _validate(model, {name: headers[name.lower()] for name in names if name.lower() in headers})


def parse_query(event: dict[str, Any], model: type[M]) -> M:
    try:
        pairs = parse_qsl(event.get("rawQueryString") or "", keep_blank_values=True, errors="strict")
    except ValueError:
        raise BadRequest("the query string is not UTF-8") from None
    fields = dict(pairs) or event.get("queryStringParameters") or {}
    if len(fields) < len(pairs):
        raise BadRequest("the query string gives a parameter twice")
    return _validate(model, fields)


def _validate(model: type[M], fields: dict[str, Any]) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise _refusal(error, describe_problems(error)) from None


def _refusal(error: ValidationError, message: str) -> TooLarge | Invalid:
    return TooLarge(message) if passes_a_limit(error) else Invalid(message)
