"""Long-term memory for LLM chatbots. The names here are the client's; they load on first use, and load no server."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fast_memory.client import Client, ServiceError

__all__ = ["Client", "ServiceError"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fast_memory import client

    return getattr(client, name)
