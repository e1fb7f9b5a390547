"""A finished chat completion as OpenAI's event stream. API Gateway cannot stream, so it arrives in one piece."""

from typing import Any

from pydantic_core import to_json


def as_event_stream(completion: dict[str, Any], include_usage: bool) -> bytes:
    head = {name: value for name, value in completion.items() if name not in ("choices", "usage")}
    head["object"] = "chat.completion.chunk"
    chunks = []
    for index, choice in enumerate(completion["choices"]):
        delta = {"role": "assistant"} | choice["message"]
        if calls := delta.pop("tool_calls", None):
            delta["tool_calls"] = [{"index": place} | call for place, call in enumerate(calls)]
        said = {"index": index, "delta": delta, "logprobs": choice.get("logprobs"), "finish_reason": None}
        ended: dict[str, Any] = {"index": index, "delta": {}, "finish_reason": choice.get("finish_reason") or "stop"}
        chunks += [head | {"choices": [said]}, head | {"choices": [ended]}]
    if include_usage:
        chunks.append(head | {"choices": [], "usage": completion.get("usage")})
    return b"".join(b"data: %b\n\n" % event for event in [*map(to_json, chunks), b"[DONE]"])
