"""The Python client. Of the rest of the package it imports only `replies` and `errors`.

With those it is also the distribution fast-memory-client, which runs on Python 3.10: see client/pyproject.toml.
"""

from fast_memory.client.asynchronous import AsyncClient
from fast_memory.client.routes import Client
from fast_memory.client.transport import ServiceError
from fast_memory.client.wrapper import with_memory

__all__ = ["AsyncClient", "Client", "ServiceError", "with_memory"]
