"""Reads a chat completion, in any of the shapes that servers give it."""

import json
from typing import Any

from pydantic import BaseModel, Field

from fast_memory.adapters.chat_model import Completion, ToolCall
from fast_memory.adapters.thoughts import without_thoughts
from fast_memory.errors import ModelUnavailable
from fast_memory.records.fields import clean_json
from fast_memory.replies import Usage


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] = "{}"


class _ToolCall(BaseModel):
    id: str
    function: _Function = _Function(name="")


class _Part(BaseModel):
    type: str = "text"
    text: Any = None
    thought: bool = False

    @property
    def is_said(self) -> bool:
        return self.type in ("text", "output_text") and isinstance(self.text, str) and not self.thought


class Content(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.is_said)
        return self.content or ""


class _Message(Content):
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: dict[str, Any] | None = None


def read_completion(body: bytes) -> Completion:
    try:
        return as_completion(clean_json(json.loads(body), 32))
    except (ValueError, RecursionError):
        raise ModelUnavailable("the model's reply is not a chat completion") from None


def as_completion(raw: dict[str, Any]) -> Completion:
    reply = _Reply.model_validate(raw)
    as_sent = raw["choices"][0]["message"]
    for sent, read in zip(raw["choices"], reply.choices, strict=True):
        if isinstance(read.message.content, list):  # OpenAI's clients expect a string
            sent["message"] = sent["message"] | {"content": read.message.text}
    message = reply.choices[0].message
    return Completion(
        text=without_thoughts(message.text) or message.refusal or "",
        tool_calls=[
            ToolCall(call.id, call.function.name, call.function.arguments) for call in message.tool_calls or ()
        ],
        cut_off=reply.choices[0].finish_reason in ("length", "content_filter"),
        usage=_usage(reply.usage or {}),
        raw=raw,
        message=as_sent,
    )


def _usage(counts: dict[str, Any]) -> Usage:
    numbers = {name: count for name, count in counts.items() if isinstance(count, int)}
    read, written = numbers.get("prompt_tokens", 0), numbers.get("completion_tokens", 0)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
