"""Chat completions, from OpenAI or any server that speaks its API."""

import json
import logging
import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from fast_memory import deadline, observability
from fast_memory.adapters import credentials
from fast_memory.domain.fields import clean_json
from fast_memory.errors import ModelRefused, ModelUnavailable
from fast_memory.replies import Usage
from fast_memory.settings import OPENAI_URL, Settings

if TYPE_CHECKING:
    from openai import OpenAI

_MOST_SECONDS = 840
_SECONDS_TO_FINISH = 1.5  # kept back, to store the result and reply
_REQUEST_WAS_BAD = (400, 404, 413, 422)
_NAMES_STORE = re.compile(r"""["']store["']""")


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] = "{}"


class ToolCall(BaseModel):
    id: str
    function: _Function | None = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: dict[str, Any] | None = None


@dataclass(frozen=True)
class Completion:
    raw: dict[str, Any]
    text: str
    tool_calls: list[ToolCall]
    cut_off: bool
    usage: Usage


class _StoreRefused(ModelRefused):
    pass


def _in_older_api(request: dict[str, Any]) -> dict[str, Any]:
    renamed = {"max_completion_tokens": "max_tokens"}
    return {renamed.get(name, name): value for name, value in request.items() if name != "store"}


class Model:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._has_older_api = False

    def request(self, messages: list[dict[str, Any]], **options: Any) -> dict[str, Any]:
        """A request of our own, with the configured model and options."""
        settings = self._settings
        sampling = {} if settings.temperature is None else {"temperature": settings.temperature}
        limits = {"max_completion_tokens": settings.max_output_tokens, "store": False}
        return {"model": settings.model, "messages": messages} | limits | sampling | options

    def complete(self, request: dict[str, Any]) -> Completion:
        try:
            raw = clean_json(json.loads(self._ask(request)), 32)
            reply = _Reply.model_validate(raw)
        except (ValueError, RecursionError):
            raise ModelUnavailable("the model's reply is not a chat completion") from None
        choice, counts = reply.choices[0], reply.usage or {}
        prompt, completion = (
            n if isinstance(n := counts.get(f"{k}_tokens"), int) else 0 for k in ("prompt", "completion")
        )
        observability.count("TokensSpent", prompt + completion)
        return Completion(
            raw=raw,
            text=choice.message.content or choice.message.refusal or "",
            tool_calls=choice.message.tool_calls or [],
            cut_off=choice.finish_reason in ("length", "content_filter"),
            usage={"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion},
        )

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import OpenAI  # a third of a second, which a cached answer never pays

        logging.getLogger("openai").setLevel(logging.WARNING)  # its debug lines hold the prompt
        # No retries: the SDK's would wait past the deadline. Callers are told when to come back instead.
        return OpenAI(
            api_key=lambda: credentials.model_key(self._settings) or "none",
            base_url=self._settings.model_url or OPENAI_URL,
            max_retries=0,
        )

    def _ask(self, request: dict[str, Any]) -> bytes:
        """`store: false` keeps users' text off OpenAI's servers, behind a gateway too. Gemini and Mistral refuse it."""
        if not self._has_older_api:
            try:
                return self._post(request)
            except _StoreRefused:
                pass
        reply = self._post(_in_older_api(request))
        self._has_older_api = True
        return reply

    def _post(self, request: dict[str, Any]) -> bytes:
        import httpx2
        import openai

        body = bytearray()
        try:
            with (
                deadline.within(deadline.remaining() - _SECONDS_TO_FINISH),
                # As `extra_body`, the request goes out as it is, without the SDK walking through every message.
                self._client.chat.completions.with_streaming_response.create(
                    model=request["model"], messages=[], extra_body=request, timeout=deadline.timeout(_MOST_SECONDS)
                ) as response,
            ):
                # The timeout is for each read, and some gateways keep a slow reply alive with white space.
                for chunk in response.iter_bytes():
                    body += chunk
                    if deadline.remaining() <= 0:
                        raise ModelUnavailable("the model did not answer in time")
        except openai.APIStatusError as error:
            if error.status_code in _REQUEST_WAS_BAD:
                about_store = request.get("store") is False and _NAMES_STORE.search(str(error.body))
                raise (_StoreRefused if about_store else ModelRefused)(error.status_code, error.body) from None
            raise ModelUnavailable(f"the model answered with status {error.status_code}") from None
        except (openai.APITimeoutError, httpx2.TimeoutException):
            raise ModelUnavailable("the model did not answer in time") from None
        except (openai.APIError, httpx2.HTTPError):
            raise ModelUnavailable("the model cannot be reached") from None
        return bytes(body)
