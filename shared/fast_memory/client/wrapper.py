"""`with_memory`: a copy of an OpenAI or Anthropic client whose calls to a model recall and remember."""

from functools import partial
from typing import Any, Protocol, TypeVar, cast

from typing_extensions import Self, Unpack

from fast_memory.client.asynchronous import AnyClient
from fast_memory.client.options import RecallOptions
from fast_memory.client.turn import Binding, OnError, warn


class _SdkClient(Protocol):
    """Named by its methods, since an application need not have both SDKs."""

    def copy(self) -> Self: ...
    def close(self) -> object: ...


Provider = TypeVar("Provider", bound=_SdkClient)


def with_memory(
    provider: Provider,
    user_id: str | None = None,
    *,
    memory: AnyClient | None = None,
    on_error: OnError = warn,
    **options: Unpack[RecallOptions],
) -> Provider:
    """Returns a copy of `provider` that gives the model what is known about the user, and stores each turn.

    Without `user_id`, each request names the user. `options` are those of `Client.recall`. `on_error` is told when the
    service is down or a turn was not stored; unless it raises, the chat goes on.
    """
    if not (hasattr(provider, "chat") or hasattr(provider, "messages")):
        raise TypeError(f"with_memory takes a client of OpenAI's or Anthropic's SDK, not {type(provider).__name__}")
    return _copy(provider, Binding(user_id, memory, on_error, options))


def _copy(provider: Provider, binding: Binding, **client_options: Any) -> Provider:
    from fast_memory.client.methods import add_memory  # it imports anyio, which `Client` does not need

    # The class's own copy has no memory, so wrapping a wrapped client cannot mix two users. It shares the connections.
    copy = cast(Any, type(provider)).copy(provider, **client_options)
    add_memory(copy, binding)
    copy.copy = copy.with_options = partial(_copy, copy, binding)
    return cast(Provider, copy)
