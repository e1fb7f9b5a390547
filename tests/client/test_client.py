import pickle
import socket
import subprocess
import sys
from datetime import UTC, datetime
from typing import get_type_hints

import pytest

from fast_memory import Client, ServiceError
from fast_memory.client import options
from fast_memory.errors import ConfigurationError
from fast_memory.records import requests
from tests.client.live import LOSE_REPLY
from tests.support.harness import KEY, user


def test_importing_it_loads_nothing_of_the_server():
    code = "import sys; from fast_memory import Client, with_memory; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "boto3", "openai", "pg8000", "numpy", "aws_lambda_powertools", "anyio"} & set(loaded)
    assert {name.split(".")[1] for name in loaded if name.startswith("fast_memory.")} == {"client", "errors", "replies"}


@pytest.mark.parametrize(
    ("typed", "request_model", "parameters"),
    [
        (options.NewMemory, requests.NewMemory, set()),
        (options.MemoryEdit, requests.MemoryEdit, set()),
        (options.RememberOptions, requests.RememberRequest, {"memories", "messages"}),
        (options.RecallOptions, requests.RecallRequest, {"query", "earlier_messages"}),
        (options.AnswerOptions, requests.AnswerRequest, {"question"}),
        (options.ForgetOptions, requests.ForgetRequest, set()),
        (options.MemoryFilter, requests.MemoryQuery, {"limit", "cursor"}),
        (options.ToolOptions, requests.ToolRequest, {"name", "arguments", "turn_id"}),
    ],
)
def test_its_typed_options_are_the_services(typed, request_model, parameters):
    assert set(get_type_hints(typed)) | parameters == set(request_model.model_fields) - {"user_id"}


def test_a_memory_through_its_life(client):
    who, then = "zoë & co/+1?", datetime(2024, 3, 10, tzinfo=UTC)
    new = {"content": "Lives in Oslo \ud83d", "key": "home.city", "category": "home", "observed_at": then}
    memory = client.remember(who, new)["results"][0]["memory"]
    assert (memory["content"], memory["observed_at"]) == ("Lives in Oslo \ufffd", then.isoformat())
    assert client.get(who, memory["id"]) == memory

    edited = client.edit(who, memory["id"], content="Lives in Bergen", category=None)
    assert edited["category"] is None
    assert [version["content"] for version in client.history(who, edited["id"])] == [
        edited["content"],
        memory["content"],
    ]
    assert [found["id"] for found in client.memories(who, since=then)] == [edited["id"]]
    assert "Bergen" in client.answer(who, "Where do I live?")["answer"]
    assert [found["user_id"] for found in client.users("zoë")] == [who]
    assert client.forget(who, all=True)["forgotten"]["memories"] == 1
    assert client.stats(who)["memories"] == client.retry(who)["memories"] == 0


def test_listings_follow_their_cursors(client, live):
    facts = [f"Owns stamp number {number}" for number in range(205)]
    client.remember("ana", facts)
    assert sorted(memory["content"] for memory in client.memories("ana")) == sorted(facts)
    assert live.paths.count("/v1/memories") == 3


def test_review_queue_catalog_and_health(client, api):
    folder = api.use_profile()
    for catalog in folder.glob("catalog.*"):
        catalog.unlink()
    (folder / "profile.yaml").write_text("protected_topics: [refund]")
    (folder / "catalog.json").write_text('{"entries": [{"key": "a/b 5%", "title": "Odd", "text": "An odd key"}]}')
    api.configure()
    client.remember("ana", "The shop has to refund me whenever I ask")
    assert [memory["user_id"] for memory in client.flagged()] == ["ana"]
    assert client.knowledge("a/b 5%")["title"] == "Odd"
    assert client.health() == {"status": "ok"}


def test_a_write_whose_reply_is_lost_is_stored_once(client, live, api, model, waits):
    live.faults += [LOSE_REPLY, None, LOSE_REPLY]
    assert client.remember("ana", messages=[user("I play cello")])["messages_stored"] == 1
    model.script("answer", "The cello.")
    assert client.answer("ana", "What do I play?", session_id="s")["answer"] == "The cello."
    assert api.messages() == ["I play cello", "What do I play?", "The cello."]
    assert len(waits) == 2


def test_a_forget_whose_reply_is_lost_gives_no_false_receipt(client, live, waits):
    client.remember("ana", "Plays cello")
    live.faults.append(LOSE_REPLY)
    with pytest.raises(ServiceError) as raised:
        client.forget("ana", all=True)
    assert (raised.value.code, waits) == ("unreachable", [])


@pytest.mark.parametrize(
    ("status", "retry_after", "at_least"),
    [(503, "3", [3, 3]), (502, "", [0.25, 0.5]), (429, "3600", []), (500, "", []), (302, "", []), (200, "", [])],
)
def test_retries_are_bounded_and_honour_retry_after(client, live, waits, status, retry_after, at_least):
    live.faults += [(status, {"Retry-After": retry_after, "Location": "/v1/health"})] * 9
    with pytest.raises(ServiceError) as raised:
        client.recall("ana", "dinner")
    assert (raised.value.status, raised.value.code) == (status, "unexpected_reply")
    assert len(live.paths) == len(at_least) + 1
    assert all(least <= wait <= least * 1.25 for wait, least in zip(waits, at_least, strict=True))


def test_a_request_that_never_arrived_is_always_tried_again(waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ServiceError, match="no reply from") as raised:
            Client(f"http://127.0.0.1:{closed.getsockname()[1]}", KEY).forget("ana", all=True)
    assert raised.value.is_outage and len(waits) == 2


def test_errors_carry_the_services_words(live):
    with Client(api_key="wrong") as client, pytest.raises(ServiceError) as raised:
        client.stats("ana")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.code, str(error)) == (401, "unauthorized", raised.value.message)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "FAST_MEMORY_URL"),
        (("http://h",), "FAST_MEMORY_API_KEY"),
        (("h:80", "k"), "http"),
        (("http://h", "a\nb"), "line"),
    ],
)
def test_bad_settings_are_named(arguments, cause):
    with pytest.raises(ConfigurationError, match=cause):
        Client(*arguments)
