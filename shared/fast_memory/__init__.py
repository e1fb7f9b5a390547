"""Long-term memory for LLM chatbots. The names here are the client's; they load on first use, and load no server."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fast_memory.client import AsyncClient, Client, ServiceError, with_memory

__all__ = ["AsyncClient", "Client", "ServiceError", "with_memory"]

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from fast_memory import client

        return getattr(client, name)
