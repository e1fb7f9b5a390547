"""The Python client. Of the rest of the package it imports only `replies` and `errors`."""

from fast_memory.client.routes import Client
from fast_memory.client.transport import ServiceError

__all__ = ["Client", "ServiceError"]
