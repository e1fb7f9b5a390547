"""The Python client. Of the rest of the package it imports only `replies` and `errors`."""

from fast_memory.client.routes import Client
from fast_memory.client.transport import ServiceError
from fast_memory.client.wrapper import with_memory

__all__ = ["Client", "ServiceError", "with_memory"]
