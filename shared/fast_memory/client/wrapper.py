"""`with_memory`: a copy of an OpenAI client whose chat completions recall and remember."""

import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from typing_extensions import Unpack

from fast_memory.client.options import RecallOptions
from fast_memory.client.routes import Client
from fast_memory.client.transport import ServiceError
from fast_memory.client.turn import Binding

if TYPE_CHECKING:
    from openai import AsyncOpenAI, OpenAI

Provider = TypeVar("Provider", bound="OpenAI | AsyncOpenAI")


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
    binding = Binding(memory or Client(timeout=5, retries=1), user_id, session_id, options, on_error)
    return _copy(provider, binding)


def _copy(provider: Provider, binding: Binding, **client_options: Any) -> Provider:
    from fast_memory.client.completions import add_memory  # it imports openai, which `Client` does not need

    # The class's own copy has no memory, so wrapping a wrapped client cannot mix two users. It shares the connections.
    copy = cast(Any, type(provider)).copy(provider, **client_options)
    add_memory(copy, binding)
    copy.copy = copy.with_options = partial(_copy, copy, binding)
    return cast(Provider, copy)
