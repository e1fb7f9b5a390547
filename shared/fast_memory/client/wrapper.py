"""`with_memory`: a copy of an OpenAI client whose chat completions recall and remember.

`create`, `parse`, `stream` and their raw forms all end in the client's `post`, so that is the one place to hook.
What memory does is in turn.py; the two hooks here only differ in how they wait.
"""

import logging
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import aclosing, closing
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, cast

from fast_memory.client.options import RecallOptions
from fast_memory.client.routes import Client
from fast_memory.client.transport import ServiceError
from fast_memory.client.turn import Binding, StreamedReply, Turn

if TYPE_CHECKING:
    from openai import AsyncOpenAI, OpenAI

Provider = TypeVar("Provider", bound="OpenAI | AsyncOpenAI")

_CHAT_PATH = "/chat/completions"


def _warn(error: ServiceError) -> None:
    logging.getLogger("fast_memory").warning("The chat goes on without memory: %s (%s)", error, error.code)


def with_memory(
    provider: Provider,
    user_id: str | None = None,
    *,
    memory: Client | None = None,
    on_error: Callable[[ServiceError], None] = _warn,
    **options: Unpack[RecallOptions],
) -> Provider:
    """Returns a copy of `provider` that gives the model what is known about the user, and stores each turn.

    Without `user_id`, each request's `user` names the user. `options` are those of `Client.recall`. `on_error` is told
    when the service is down or a turn was not stored; unless it raises, the chat goes on.
    """
    session_id = options.pop("session_id", None)  # the caller sends the conversation itself, so recall need not
    return _hooked(provider, Binding(memory or Client(timeout=5, retries=1), user_id, session_id, options, on_error))


def _hooked(provider: Provider, binding: Binding, **client_options: Any) -> Provider:
    from openai import AsyncOpenAI

    # The class's own copy has no hooks, so wrapping a wrapped client cannot mix two users. It shares the connections.
    copy = cast(Any, type(provider)).copy(provider, **client_options)
    copy.post = partial(_post_async if isinstance(provider, AsyncOpenAI) else _post, binding, copy.post)
    copy.copy = copy.with_options = partial(_hooked, copy, binding)
    return cast(Provider, copy)


def _post(binding: Binding, post: Any, path: str, **request: Any) -> Any:
    if path != _CHAT_PATH:
        return post(path, **request)
    turn = Turn(binding, request["body"])
    response = post(path, **{**request, "body": turn.body_with_context()})
    turn.store(_follow(response, request, partial(_tap, turn)))
    return response


async def _post_async(binding: Binding, post: Any, path: str, **request: Any) -> Any:
    if path != _CHAT_PATH:
        return await post(path, **request)
    turn = Turn(binding, request["body"])
    response = await post(path, **{**request, "body": await _in_thread(turn.body_with_context)})
    await _in_thread(turn.store, _follow(response, request, partial(_tap_async, turn)))
    return response


def _follow(response: Any, request: dict[str, Any], tap: Callable[[Any], Any]) -> str | None:
    """The reply's text if it is here already. A stream is tapped instead, and stays the SDK's own object."""
    raw = request.get("options", {}).get("headers", {}).get("X-Stainless-Raw-Response")
    if raw == "stream":  # with_streaming_response: the body is the caller's to read
        return None
    reply = response.parse() if raw else response
    if request.get("stream"):
        reply._iterator = tap(reply._iterator)
        return None
    return cast(str | None, reply.choices[0].message.content) if getattr(reply, "choices", None) else None


def _tap(turn: Turn, chunks: Generator[Any]) -> Generator[Any]:
    reply = StreamedReply()
    with closing(chunks):
        for chunk in chunks:
            if text := reply.add(chunk):
                turn.store(text)
            yield chunk
    turn.store(reply.take())


async def _tap_async(turn: Turn, chunks: AsyncGenerator[Any]) -> AsyncGenerator[Any]:
    reply = StreamedReply()
    async with aclosing(chunks):
        async for chunk in chunks:
            if text := reply.add(chunk):
                await _in_thread(turn.store, text)
            yield chunk
    await _in_thread(turn.store, reply.take())


async def _in_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    from anyio import to_thread  # comes with openai

    return await to_thread.run_sync(function, *arguments)
