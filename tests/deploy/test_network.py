"""Habits of real networks that a server on loopback does not have by itself."""

import json

import pytest

from tests.deploy.servers import Server
from tests.support.fake_model import DIMENSIONS


class HangsUp(Server):
    """An embedder that closes its first connections without a reply."""

    def __init__(self, times):
        self._times = times

    def respond(self, method, path, headers, body):
        self._times -= 1
        vectors = [{"embedding": [1.0] * DIMENSIONS} for _ in json.loads(body)["input"]]
        return None if self._times >= 0 else (200, {}, {"data": vectors})


@pytest.mark.parametrize(("times", "degraded"), [(1, []), (2, ["embeddings"])])
def test_a_dropped_connection_to_the_embedder_is_replaced_once(api, times, degraded):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="any", FAST_MEMORY_KNOWLEDGE_DIR=None)
    api.remember("Plays the cello")
    api.tick()  # with a text waiting, a recall would make a second call for the query alone
    with HangsUp(times) as embedder:
        api.configure(FAST_MEMORY_EMBEDDING_URL=embedder.url)
        assert api.recall("cello", min_score=0)["degraded"] == degraded


def test_a_database_connection_is_not_trusted_once_the_network_may_have_forgotten_it(api, clock):
    def server_process_after(seconds):
        clock.shift(seconds)
        return api.sql("SELECT to_json(pg_backend_pid())")

    first = server_process_after(0)
    assert server_process_after(300) == server_process_after(300) == first
    assert server_process_after(350) != first
