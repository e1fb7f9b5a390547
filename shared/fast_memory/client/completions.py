"""Puts a turn around the OpenAI SDK's `create` and `parse`, using only the SDK's public names.

The SDK builds `stream`, `with_raw_response` and `with_streaming_response` on those two methods, so they follow. What
memory does is in turn.py; the two wrappers here only differ in how they wait.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from anyio import to_thread  # comes with openai
from openai import APIResponse, AsyncAPIResponse, AsyncOpenAI, OpenAI

from fast_memory.client.streams import AsyncStoringStream, StoringStream
from fast_memory.client.turn import Binding, Turn

Method = Callable[..., Any]


def add_memory(provider: OpenAI | AsyncOpenAI, binding: Binding) -> None:
    """Changes `provider`, which must be a new copy: its raw forms keep the methods that they find at first use."""
    wrap = _wrap_async if isinstance(provider, AsyncOpenAI) else _wrap
    # Some frameworks still call `parse` by its older name, under `beta`.
    for chat in {provider.chat, getattr(provider.beta, "chat", provider.chat)}:
        for name in ("create", "parse"):
            setattr(chat.completions, name, wrap(getattr(chat.completions, name), binding))


def _wrap(method: Method, binding: Binding) -> Method:
    @wraps(method)
    def with_turn(*, messages: Any, **request: Any) -> Any:
        turn = Turn(binding, messages, request.get("user"))
        response = method(messages=turn.messages_with_context(), **request)
        if request.get("stream"):
            turn.store()
            return _with_stream(response, lambda source: StoringStream(source, turn))
        turn.store(_text_of(response))
        return response

    return with_turn


def _wrap_async(method: Method, binding: Binding) -> Method:
    @wraps(method)
    async def with_turn(*, messages: Any, **request: Any) -> Any:
        turn = Turn(binding, messages, request.get("user"))
        response = await method(messages=await to_thread.run_sync(turn.messages_with_context), **request)
        if request.get("stream"):
            await to_thread.run_sync(turn.store)
            return _with_stream(response, lambda source: AsyncStoringStream(source, turn))
        await to_thread.run_sync(turn.store, _text_of(response))
        return response

    return with_turn


def _text_of(response: Any) -> str | None:
    if _is_unread(response):
        return None
    completion = response.parse() if _is_raw(response) else response
    choices = getattr(completion, "choices", None)
    return choices[0].message.content if choices else None


def _with_stream(response: Any, storing: Callable[[Any], Any]) -> Any:
    """The response, with `storing(stream)` in the place of its stream."""
    if _is_unread(response):
        return response
    if not _is_raw(response):
        return storing(response)
    original_parse = response.parse
    source = original_parse()
    stream = storing(source)

    def parse(**options: Any) -> Any:
        parsed = original_parse(**options)  # the same object each time, unless `to` asks for another type
        return stream if parsed is source else parsed

    response.parse = parse
    return response


def _is_unread(response: Any) -> bool:
    """From `with_streaming_response`, whose body is the caller's to read."""
    return isinstance(response, APIResponse | AsyncAPIResponse)


def _is_raw(response: Any) -> bool:
    """From `with_raw_response`, whose class the SDK does not export."""
    return hasattr(response, "http_response")
