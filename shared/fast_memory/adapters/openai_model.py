"""Chat completions, from OpenAI or any server that speaks its API."""

import json
import logging
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from fast_memory import deadline, observability
from fast_memory.adapters import credentials
from fast_memory.adapters.chat_model import Completion, Prompt, Tool, ToolCall, ToolRound
from fast_memory.errors import ModelRefused, ModelUnavailable
from fast_memory.records.fields import clean_json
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


class _ToolCall(BaseModel):
    id: str
    function: _Function = _Function(name="")


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: dict[str, Any] | None = None


class _StoreRefused(ModelRefused):
    pass


def as_openai_tool(tool: Tool) -> dict[str, Any]:
    return {"type": "function", "function": tool._asdict()}


def _tool_messages(tool_round: ToolRound) -> Iterator[dict[str, Any]]:
    completion = tool_round.completion
    calls = completion.raw["choices"][0]["message"]["tool_calls"]  # they may carry fields that must go back
    yield {"role": "assistant", "content": completion.text or None, "tool_calls": calls}
    for call, result in zip(completion.tool_calls, tool_round.results, strict=True):
        yield {"role": "tool", "tool_call_id": call.id, "content": json.dumps(result, ensure_ascii=False)}


def _usage(counts: dict[str, Any]) -> Usage:
    numbers = {name: count for name, count in counts.items() if isinstance(count, int)}
    read, written = numbers.get("prompt_tokens", 0), numbers.get("completion_tokens", 0)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _in_older_api(request: dict[str, Any]) -> dict[str, Any]:
    renamed = {"max_completion_tokens": "max_tokens"}
    return {renamed.get(name, name): value for name, value in request.items() if name != "store"}


class OpenAIModel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._has_older_api = False

    @property
    def identity(self) -> object:
        return self._settings.model_url, self._request(Prompt([]))

    def complete(self, prompt: Prompt, *, background: bool = False) -> Completion:
        return self.relay(self._request(prompt))

    def relay(self, request: dict[str, Any]) -> Completion:
        try:
            raw = clean_json(json.loads(self._ask(request)), 32)
            reply = _Reply.model_validate(raw)
        except (ValueError, RecursionError):
            raise ModelUnavailable("the model's reply is not a chat completion") from None
        choice, usage = reply.choices[0], _usage(reply.usage or {})
        observability.count("TokensSpent", usage["total_tokens"])
        return Completion(
            text=choice.message.content or choice.message.refusal or "",
            tool_calls=[
                ToolCall(call.id, call.function.name, call.function.arguments)
                for call in choice.message.tool_calls or ()
            ],
            cut_off=choice.finish_reason in ("length", "content_filter"),
            usage=usage,
            raw=raw,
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

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        settings = self._settings
        messages = [{"role": said.role, "content": said.text} for said in prompt.messages]
        request: dict[str, Any] = {
            "model": settings.model,
            "messages": [*messages, *chain.from_iterable(map(_tool_messages, prompt.tool_rounds))],
            "max_completion_tokens": settings.max_output_tokens,
            "store": False,
        }
        if settings.temperature is not None:
            request["temperature"] = settings.temperature
        if prompt.tools:
            request["tools"] = [as_openai_tool(tool) for tool in prompt.tools]
            request |= {"tool_choice": "none"} if prompt.must_answer else {}
        if wanted := prompt.reply_schema:
            schema = {"name": wanted.name, "schema": wanted.schema} | ({"strict": True} if wanted.strict else {})
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        return request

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
