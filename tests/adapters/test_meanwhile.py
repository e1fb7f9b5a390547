"""Work that is done while a request waits for its reply."""

from contextlib import closing
from threading import Event

import pytest

from fast_memory import deadline
from fast_memory.adapters.meanwhile import meanwhile
from fast_memory.service import service
from tests.promises.test_tls import certificate
from tests.support.fake_model import FakeModel


@pytest.fixture
def embed(api):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    return lambda: service().embedder.embed(["tea"])


def test_it_is_done_once_between_the_request_and_the_reply(model, embed):
    asked, worked, order = Event(), Event(), []
    model.script("embedding", lambda _: asked.set() or order.append(worked.wait(15)))
    with meanwhile(lambda: (order.append(asked.wait(15)), worked.set())):
        embed()
        embed()
    assert order == [True, True]


def test_it_is_done_if_nothing_waits_and_keeps_its_own_deadline(embed, deadline_clock):
    left = []
    for request in (embed, list):
        with deadline.within(100), meanwhile(lambda: left.append(deadline.remaining() > 50)), deadline.within(5):
            request()
    assert left == [True, True]


def test_its_error_is_not_taken_for_the_servers(model, embed):
    vectors = []
    with pytest.raises(ZeroDivisionError), meanwhile(lambda: 1 / 0):
        vectors += embed()
    assert len(vectors) == len(model.requests["embedding"]) == 1


@pytest.mark.parametrize(
    ("fault", "trusted"),
    [
        ({}, "server.pem"),
        ({}, "other.pem"),
        ({"host": "other.invalid"}, "server.pem"),
        ({"days_left": -1}, "server.pem"),
    ],
)
def test_over_https_only_the_right_certificate_is_accepted(api, tmp_path, monkeypatch, fault, trusted):
    certificate(tmp_path / "other.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / trusted))
    with closing(FakeModel(tls=certificate(tmp_path / "server.pem", **fault))) as server:
        api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake", FAST_MEMORY_EMBEDDING_URL=server.url)
        api.remember("Drinks tea")
        is_right = not fault and trusted == "server.pem"
        assert api.recall("tea", explain=True)["degraded"] == ([] if is_right else ["embeddings"])
        assert len(server.requests["embedding"]) == is_right
