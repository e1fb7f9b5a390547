"""Writes a chat completion's chunks as a response, and as the events that build it."""

import time
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from fast_memory.adapters.chat_model import Chunk
from fast_memory.adapters.openai_chunks import as_chunks, first_choice
from fast_memory.errors import FastMemoryError
from fast_memory.openai_api.responses.request import ResponsesRequest

Json = dict[str, Any]
_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}
_ECHOED = {"instructions", "previous_response_id", "max_output_tokens", "reasoning"}


def item_id(kind: str, response_id: str, number: int = 0) -> str:
    """It names the response, so that a reference to the item can be looked up."""
    return f"{kind}_{response_id.removeprefix('resp_')}_{number}"


def response_id_of(item_id: str) -> str:
    without_kind = item_id.partition("_")[2]
    return "resp_" + without_kind.partition("_")[0]


class ResponsesWire:
    def __init__(self, request: ResponsesRequest, response_id: str, is_kept: bool) -> None:
        self._id = response_id
        self._response: Json = request.model_dump(include=_ECHOED) | {
            "id": response_id,
            "object": "response",
            "created_at": int(time.time()),
            "model": request.model or "",
            "status": "in_progress",
            "error": None,
            "incomplete_details": None,
            "output": [],
            "usage": None,
            "store": is_kept,
            "metadata": request.metadata or {},
            "text": {"format": {"type": "text"}} | (request.text or {}),
            "tools": request.tools or [],
            "tool_choice": request.tool_choice or "auto",
            "parallel_tool_calls": request.parallel_tool_calls is not False,
            **{name: (request.model_extra or {}).get(name) for name in ("temperature", "top_p")},
        }
        self._output: list[Json] = []
        self._open: dict[object, int] = {}  # the items that are still being written, and their places
        self._sequence = 0
        self._incomplete: str | None = None

    def whole(self, completion: Json) -> Json:
        for chunk in as_chunks(completion):
            list(self.events(chunk))
        list(self.end())
        return self._response

    def events(self, chunk: Chunk) -> Iterator[bytes]:
        self._response["model"] = chunk.get("model") or self._response["model"]
        yield from self._begin()
        if usage := chunk.get("usage"):
            self._response["usage"] = _usage(usage)
        choice = first_choice(chunk)
        self._incomplete = _INCOMPLETE.get(choice.get("finish_reason") or "") or self._incomplete
        delta = choice["delta"]
        if isinstance(thoughts := delta.get("reasoning_content") or delta.get("reasoning"), str) and thoughts:
            yield from self._think(thoughts)
        if delta.get("content"):
            yield from self._say("output_text", "text", delta["content"])
        if delta.get("refusal"):
            yield from self._say("refusal", "refusal", delta["refusal"])
        for part in delta.get("tool_calls") or ():
            yield from self._call(part)

    def end(self) -> Iterator[bytes]:
        yield from self._begin()
        status = "incomplete" if self._incomplete else "completed"
        for key in list(self._open):
            yield from self._close(key, status)
        details = self._incomplete and {"reason": self._incomplete}
        usage = self._response["usage"] or _usage({})
        self._response |= {"status": status, "output": self._output, "incomplete_details": details, "usage": usage}
        yield self._event(f"response.{status}", response=self._response)

    def failure(self, error: FastMemoryError) -> Iterator[bytes]:
        """No item is finished or repeated: half a call must not be run, and the text may be what was forgotten."""
        yield from self._begin()
        told = {"code": error.code, "message": str(error)}
        # OpenAI documents the fields at the top, and its SDKs raise for those under `error`.
        yield self._event("error", **told, param=None, error=told | {"type": error.code, "param": None})
        self._response |= {"status": "failed", "error": told | {"code": "server_error"}}
        yield self._event("response.failed", response=self._response)

    def _begin(self) -> Iterator[bytes]:
        if not self._sequence:
            yield self._event("response.created", response=self._response)
            yield self._event("response.in_progress", response=self._response)

    def _think(self, text: str) -> Iterator[bytes]:
        if "thoughts" not in self._open:
            yield from self._add("thoughts", "rs", {"type": "reasoning", "summary": []})
            part = {"type": "summary_text", "text": ""}
            self._item("thoughts")["summary"].append(part)
            yield self._item_event("thoughts", "reasoning_summary_part.added", summary_index=0, part=part)
        self._item("thoughts")["summary"][0]["text"] += text
        yield self._item_event("thoughts", "reasoning_summary_text.delta", summary_index=0, delta=text)

    def _say(self, kind: str, field: str, text: str) -> Iterator[bytes]:
        if "message" not in self._open:
            yield from self._add("message", "msg", {"type": "message", "role": "assistant", "content": []})
        parts = self._item("message")["content"]
        if not parts or parts[-1]["type"] != kind:
            parts.append({"type": kind, field: ""} | ({"annotations": []} if kind == "output_text" else {}))
            yield self._item_event("message", "content_part.added", content_index=len(parts) - 1, part=parts[-1])
        parts[-1][field] += text
        yield self._item_event("message", f"{kind}.delta", content_index=len(parts) - 1, delta=text, logprobs=[])

    def _call(self, part: Json) -> Iterator[bytes]:
        key, function = part["index"], part.get("function") or {}
        if key not in self._open:
            call = {"type": "function_call", "call_id": part["id"], "name": function.get("name") or "", "arguments": ""}
            yield from self._add(key, "fc", call)
        item = self._item(key)
        item["name"] = item["name"] or function.get("name") or ""
        if arguments := function.get("arguments"):
            item["arguments"] += arguments
            yield self._item_event(key, "function_call_arguments.delta", delta=arguments)

    def _add(self, key: object, kind: str, item: Json) -> Iterator[bytes]:
        if "thoughts" in self._open:
            yield from self._close("thoughts", "completed")
        number = sum(earlier["type"] == item["type"] for earlier in self._output)
        self._open[key] = len(self._output)
        self._output.append({"id": item_id(kind, self._id, number), "status": "in_progress"} | item)
        yield self._event("response.output_item.added", output_index=self._open[key], item=self._item(key))

    def _close(self, key: object, status: str) -> Iterator[bytes]:
        item = self._item(key)
        for part in item.get("summary", ()):
            yield self._item_event(key, "reasoning_summary_text.done", summary_index=0, text=part["text"])
            yield self._item_event(key, "reasoning_summary_part.done", summary_index=0, part=part)
        for index, part in enumerate(item.get("content", ())):
            said = {name: part[name] for name in ("text", "refusal") if name in part}
            yield self._item_event(key, f"{part['type']}.done", content_index=index, logprobs=[], **said)
            yield self._item_event(key, "content_part.done", content_index=index, part=part)
        if item["type"] == "function_call":
            item["arguments"] = item["arguments"] or "{}"
            yield self._item_event(key, "function_call_arguments.done", name=item["name"], arguments=item["arguments"])
        item["status"] = status
        yield self._event("response.output_item.done", output_index=self._open.pop(key), item=item)

    def _item(self, key: object) -> Json:
        return self._output[self._open[key]]

    def _item_event(self, key: object, happening: str, **fields: Any) -> bytes:
        place = {"item_id": self._item(key)["id"], "output_index": self._open[key]}
        return self._event(f"response.{happening}", **place, **fields)

    def _event(self, type: str, **fields: Any) -> bytes:
        data = to_json({"type": type, "sequence_number": self._sequence, **fields})
        self._sequence += 1
        return b"event: %b\ndata: %b\n\n" % (type.encode(), data)


def _usage(counts: Json) -> Json:
    def number(source: Any, name: str) -> int:
        count = source.get(name) if isinstance(source, dict) else None
        return count if isinstance(count, int) else 0

    read, written = number(counts, "prompt_tokens"), number(counts, "completion_tokens")
    of_read, of_written = counts.get("prompt_tokens_details"), counts.get("completion_tokens_details")
    return {
        "input_tokens": read,
        "input_tokens_details": {name: number(of_read, name) for name in ("cached_tokens", "cache_write_tokens")},
        "output_tokens": written,
        "output_tokens_details": {"reasoning_tokens": number(of_written, "reasoning_tokens")},
        "total_tokens": read + written,
    }
