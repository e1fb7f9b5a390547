from types import SimpleNamespace

import pytest

from tests.client.live import client, live  # noqa: F401


@pytest.fixture
def waits(monkeypatch):
    """The client's pauses between attempts, recorded instead of slept."""
    recorded = []
    monkeypatch.setattr("fast_memory.client.transport.time", SimpleNamespace(sleep=recorded.append))
    return recorded


@pytest.fixture
def anyio_backend():
    return "asyncio"
