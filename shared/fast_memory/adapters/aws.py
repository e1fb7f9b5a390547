"""boto3 clients that give up early. boto3's own defaults wait a minute, twice as long as a request may take."""

import threading
from functools import cache
from typing import Any

_creating = threading.Lock()


def aws_client(service_name: str) -> Any:
    """The process's one client for a service. Clients are thread-safe, but creating them is not."""
    with _creating:
        return _client(service_name)


@cache
def _client(service_name: str) -> Any:
    import boto3
    from botocore.config import Config

    impatient = Config(
        connect_timeout=1,
        read_timeout=1,
        retries={"mode": "standard", "total_max_attempts": 2},
        tcp_keepalive=True,
    )
    return boto3.client(service_name, config=impatient)  # type: ignore[call-overload]  # the stubs want a literal
