"""Reads a streamed chat completion into chunks of one shape, and puts chunks together again."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from pydantic import BaseModel

from fast_memory.adapters.chat_model import Chunk, Completion
from fast_memory.adapters.openai_replies import Content, as_completion, read_completion
from fast_memory.errors import ModelUnavailable
from fast_memory.records.fields import clean_json
from fast_memory.records.ids import new_id

_END = b"[DONE]"


class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _Call(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(Content):
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    index: int = 0
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: dict[str, Any] | None = None
    error: Any = None


def read_chunks(pieces: Iterator[bytes]) -> Iterator[Chunk]:
    """Raises ModelUnavailable if the stream ends before the reply does."""
    first = next((piece for piece in pieces if piece.strip()), b"")
    if first.lstrip().startswith(b"{"):  # the server does not stream
        yield from as_chunks(read_completion(b"".join([first, *pieces])).raw)
        return
    is_whole = False
    calls: dict[int, list[_Call]] = {}
    for data in _event_data(chain([first], pieces, [b"\n\n"])):
        if data == _END:
            is_whole = True
            break
        chunk = _read_chunk(data, calls)
        is_whole |= any(choice.get("finish_reason") for choice in chunk["choices"])
        yield chunk
    if not is_whole:
        raise ModelUnavailable("the model's stream broke off")


def as_chunks(completion: dict[str, Any]) -> Iterator[Chunk]:
    head = {name: value for name, value in completion.items() if name not in ("choices", "usage")}
    head["object"] = "chat.completion.chunk"
    for index, choice in enumerate(completion["choices"]):
        delta = {"role": "assistant"} | choice["message"]
        if calls := delta.pop("tool_calls", None):
            delta["tool_calls"] = [_with_arguments_as_text(call) | {"index": place} for place, call in enumerate(calls)]
        said = {"index": index, "delta": delta, "logprobs": choice.get("logprobs"), "finish_reason": None}
        ended: dict[str, Any] = {"index": index, "delta": {}, "finish_reason": choice.get("finish_reason") or "stop"}
        yield head | {"choices": [said]}
        yield head | {"choices": [ended]}
    yield head | {"choices": [], "usage": completion.get("usage")}


def first_choice(chunk: Chunk) -> dict[str, Any]:
    return next((choice for choice in chunk["choices"] if choice["index"] == 0), {"delta": {}})


class Collected:
    """The first choice of the chunks so far."""

    def __init__(self) -> None:
        self._texts: dict[str, list[str]] = {"content": [], "refusal": []}
        self._calls: dict[int, dict[str, Any]] = {}
        self._finish_reason = self._usage = None
        self.is_empty = True

    def add(self, chunk: Chunk) -> None:
        choice, self.is_empty = first_choice(chunk), False
        self._finish_reason = choice.get("finish_reason") or self._finish_reason
        self._usage = chunk.get("usage") or self._usage
        for name, pieces in self._texts.items():
            pieces.append(choice["delta"].get(name) or "")
        for part in choice["delta"].get("tool_calls") or ():
            begun = {"id": part.get("id") or "", "function": {"name": "", "arguments": ""}}
            function, more = self._calls.setdefault(part["index"], begun)["function"], part.get("function") or {}
            function["name"] = function["name"] or more.get("name") or ""
            function["arguments"] += more.get("arguments") or ""

    @property
    def completion(self) -> Completion:
        message: dict[str, Any] = {name: "".join(pieces) for name, pieces in self._texts.items()}
        message["tool_calls"] = list(self._calls.values())
        choice = {"message": message, "finish_reason": self._finish_reason}
        return as_completion({"choices": [choice], "usage": self._usage})


def _event_data(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Not by `splitlines` on text, which also splits at characters that JSON leaves as they are."""
    rest, data = b"", list[bytes]()
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line.removeprefix(b"data:").strip())
            elif not line.strip():
                if any(data):
                    yield b"\n".join(data)
                data = []


def _read_chunk(data: bytes, calls: dict[int, list[_Call]]) -> Chunk:
    """Each choice gets an index and a delta whose content is text, and each tool call an index and an id."""
    try:
        chunk: Chunk = clean_json(json.loads(data), 32)
        read = _Chunk.model_validate(chunk)
    except (ValueError, RecursionError):
        raise ModelUnavailable("the model's stream is not one of chat completion chunks") from None
    if read.error:  # its words may quote a user
        raise ModelUnavailable("the model failed in the middle of its reply")
    chunk["choices"] = chunk.get("choices") or []
    for sent, choice in zip(chunk["choices"], read.choices or (), strict=True):
        sent.update(index=choice.index, delta=sent.get("delta") or {})
        if choice.delta and isinstance(choice.delta.content, list):
            sent["delta"]["content"] = choice.delta.text
        if choice.delta and choice.delta.tool_calls:
            parts = zip(sent["delta"]["tool_calls"], choice.delta.tool_calls, strict=True)
            begun = calls.setdefault(choice.index, [])
            sent["delta"]["tool_calls"] = [_with_arguments_as_text(raw) | _place(call, begun) for raw, call in parts]
    return chunk


def _place(part: _Call, begun: list[_Call]) -> dict[str, Any]:
    """Some servers give a call no index, or every call the same one. Then a new id marks a new call."""
    for place, call in reversed(list(enumerate(begun))):
        if part.index == call.index and (not part.id or part.id == call.id):
            return {"index": place}
    begun.append(part)
    return {"index": len(begun) - 1, "id": part.id or f"call_{new_id()}"}


def _with_arguments_as_text(call: dict[str, Any]) -> dict[str, Any]:
    function = call.get("function") or {}
    if isinstance(function.get("arguments"), dict):
        return call | {"function": function | {"arguments": json.dumps(function["arguments"], ensure_ascii=False)}}
    return call
