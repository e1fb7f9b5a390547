"""What happens when a part is down or silent. A silent part never answers, so only a deadline can end these tests."""

import json
from types import SimpleNamespace

import pytest

from fast_memory.adapters.queue import SqsQueue
from fast_memory.service import service
from fast_memory_cli.local import gateway
from tests.promises.residue import extract_my_facts
from tests.support.fake_model import Raw
from tests.support.harness import KEY, USER, Reply, user
from tests.support.timing import shipped_limits

QUESTION = "Where do I live?"
FAILURES = [Raw(429), Raw(500), Raw(200, b"<html>garbage")]


@pytest.fixture(autouse=True)
def known(api):
    api.remember("I live in Oslo", key="town")


def post_with(seconds, route, **body):
    """A request to a Lambda that has this long to live."""
    path, context = f"/v1/{route}", SimpleNamespace(get_remaining_time_in_millis=lambda: seconds * 1000)
    data = json.dumps({"user_id": USER} | body).encode()
    event = gateway.event("POST", path, "", {"Authorization": f"Bearer {KEY}"}, data)
    reply = gateway.function(gateway.function_for(path)).handler(event, context)
    return Reply(reply["statusCode"], json.loads(reply["body"]), reply["headers"])


def assert_unavailable(reply, part):
    assert (reply.status, reply.body["error"]["code"]) == (503, f"{part}_unavailable")
    assert int(reply.headers["Retry-After"]) > 0


@pytest.mark.parametrize("state", ["down", "throttling", "silent"])
def test_without_the_cache_answers_are_generated(api, cache_link, state):
    api.answer(QUESTION)
    cache_link.state = state
    with shipped_limits():
        reply = api.answer(QUESTION)
    assert (reply["cached"], reply["degraded"], "Oslo" in reply["answer"]) == (False, ["cache"], True)
    cache_link.state = "up"
    assert api.answer(QUESTION)["cached"]


@pytest.mark.parametrize("failure", [*FAILURES, "silence"])
def test_without_embeddings_keywords_serve_and_vectors_come_later(api, model, failure, silence):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    model.always["embedding"] = silence if failure == "silence" else failure
    written = api.post("remember", memories=[{"content": "I play the cello"}]).body
    assert (written["results"][0]["outcome"], written["degraded"], written["pending"]) == ("created", [], 0)
    api.say("Nice weather", extract="never")  # only a vector can tell whether to show it
    with shipped_limits():
        recalled, answered = api.recall("cello"), api.answer(QUESTION)
    assert (recalled["items"][0]["content"], recalled["degraded"]) == ("I play the cello", ["embeddings"])
    assert answered["degraded"] == ["embeddings"]

    del model.always["embedding"]
    api.configure()
    api.tick()
    assert (api.get("stats")["pending"], len(api.dump()["vectors"])) == (0, 3)
    assert api.answer(QUESTION)["degraded"] == []


@pytest.mark.parametrize("failure", FAILURES)
def test_without_the_model_cached_answers_are_served_and_messages_wait(api, model, clock, failure):
    api.answer(QUESTION)
    model.always["answer"] = model.always["extraction"] = failure
    assert api.answer(QUESTION)["cached"]
    assert_unavailable(api.post("answer", question="What shall I cook?"), "model")
    written = api.say("My dog is Rex", extract="now")
    assert (written["messages_stored"], written["pending"], written["degraded"]) == (1, 1, ["model"])

    model.always["extraction"] = extract_my_facts
    clock.shift(60)
    api.tick()
    assert (api.get("stats")["pending"], api.contents(key="dog")) == (0, ["Their dog is Rex"])


def test_a_silent_model_is_given_up_on_and_its_lease_is_freed(api, model, silence, deadline_clock):
    api.answer("Warm up")
    model.script("answer", silence)
    assert_unavailable(post_with(4.5, "answer", question=QUESTION), "model")
    assert not api.answer(QUESTION)["cached"]


def test_with_no_model_configured_answers_quote_and_messages_wait(api):
    api.configure(OPENAI_BASE_URL=None)
    assert api.say("My dog is Rex", extract="now")["pending"] == 1
    reply = api.answer(QUESTION)
    assert (reply["model"], "Oslo" in reply["answer"]) == ("extractive", True)


def test_without_the_queue_the_schedule_finds_the_work(api, model, cache_link):
    model.always["extraction"] = extract_my_facts
    cache_link.state = "down"
    api.configure(AWS_ENDPOINT_URL_SQS=cache_link.url)
    service().queue = SqsQueue(f"{cache_link.url}/queue")
    assert api.say("My dog is Rex", end_session=True)["pending"] == 1
    api.configure()
    api.tick()
    assert api.contents(key="dog") == ["Their dog is Rex"]


def test_without_postgres_nothing_is_guessed_from_the_cache(api, database_link):
    api.answer(QUESTION)
    database_link.state = "down"
    for reply in (
        api.post("answer", question=QUESTION),
        api.post("recall", query=QUESTION),
        api.post("remember", memories=[{"content": "I play the cello"}]),
        api.post("forget", keys=["town"]),
        api.post("forget", all=True),
        api.request("GET", "/v1/health"),
    ):
        assert_unavailable(reply, "database")
    database_link.state = "up"
    assert api.answer(QUESTION)["cached"]


@pytest.mark.parametrize("connected", [True, False])
def test_a_silent_postgres_is_given_up_on(api, database_link, connected):
    if connected:
        api.recall(QUESTION)
    database_link.state = "silent"
    assert_unavailable(post_with(2.1, "recall", query=QUESTION), "database")
    database_link.state = "up"
    assert api.recall(QUESTION)["items"]


def test_model_calls_are_limited_for_each_user(api, model, clock):
    api.configure(FAST_MEMORY_MODEL_CALLS_PER_HOUR=2)
    api.answer(QUESTION)
    clock.shift(600)
    api.answer("What shall I cook?")

    chat = api.request("POST", "/v1/chat/completions", {"user": USER, "messages": [user("Hello")]})
    for reply in (api.post("answer", question="And tomorrow?"), chat):
        assert reply.status == 429
        assert 2_900 < int(reply.headers["Retry-After"]) <= 3_001
    assert api.answer(QUESTION)["cached"]
    assert api.say("My dog is Rex", extract="now")["pending"] == 1
    assert sum(map(len, model.requests.values())) == 2
    api.answer(QUESTION, user_id="ben")

    clock.shift(int(chat.headers["Retry-After"]) + 5)
    api.answer("And tomorrow?")
    api.tick()
    assert api.get("stats")["pending"] == 0
