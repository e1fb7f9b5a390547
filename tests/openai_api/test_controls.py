"""What both routes send to the model, and the headers that control and report it."""

import pytest

from tests.support.fake_model import text_of
from tests.support.harness import USER, assistant, user


@pytest.fixture(params=[("chat/completions", "messages"), ("responses", "input")], ids=lambda pair: pair[0])
def send(request, api):
    route, field = request.param

    def send(*messages, headers=None, **body):
        said = [user(message) if isinstance(message, str) else message for message in messages]
        return api.request("POST", f"/v1/{route}", {"user": USER, field: said} | body, headers=headers)

    return send


@pytest.mark.parametrize("system", [[], [{"role": "system", "content": "Be brief."}]])
def test_the_roles_stay_as_they_were_sent_with_recalls_own_framing(api, model, send, system):
    api.remember("Is vegetarian")
    recalled = api.recall("Dinner?")
    send(*system, "Hello", assistant("Welcome"), "Dinner?")
    rules = "\n\n".join([*(message["content"] for message in system), recalled["instructions"]])
    assert model.requests["answer"][0]["messages"] == [
        {"role": "system", "content": rules},
        *(user("Hello"), assistant("Welcome"), user(f"{recalled['context']}\n\nDinner?")),
    ]


def test_the_date_is_given_when_nothing_is_recalled(model, send, clock):
    send("What day is it?")
    assert "Today is 2030-06-12" in model.requests["answer"][0]["messages"][0]["content"]


@pytest.mark.parametrize(("mode", "recalls", "stores"), [("full", 1, 1), ("recall", 1, 0), ("off", 0, 0)])
def test_what_memory_does(api, model, send, mode, recalls, stores):
    fact = api.remember("Is vegetarian")["memory"]
    reply = send("Give this chat a title", headers={"X-Memory": mode})
    (sent,) = model.requests["answer"]
    assert ("vegetarian" in text_of(sent), "title" in str(api.dump())) == (recalls, stores)
    assert reply.headers["X-Memory-Ids"] == fact["id"] * recalls
    assert recalls or sent["messages"] == [user("Give this chat a title")]


@pytest.mark.parametrize(("mode", "is_hidden"), [("full", True), ("recall", False)])
def test_a_request_to_forget_is_promised_only_where_it_is_honoured(api, model, send, mode, is_hidden):
    api.remember("Keeps bees")
    send("Forget what I said about bees", headers={"X-Memory": mode})
    sent = text_of(model.requests["answer"][0])
    assert ("is hidden from now on" in sent, "Keeps bees" not in sent, not api.contents()) == (is_hidden,) * 3


def test_the_budget_and_a_header_that_stays_small(api, model, send):
    api.post("remember", memories=[{"content": f"Owns hive {n * 7919}", "key": f"hive.{n}"} for n in range(200)])
    small, large = (
        send("Which hive?", headers={"X-Memory-Budget": budget, "X-Memory": "recall"}).headers["X-Memory-Ids"]
        for budget in ("50", "30000")
    )
    assert len(small.split(",")) == text_of(model.requests["answer"][0]).count("Owns hive") < 8
    assert len(large) < 4_000 and {len(id) for id in large.split(",")} == {32} and large.count(",") > 100


def test_a_messages_own_id_cannot_break_the_header(api, send):
    api.say(user("I keep bees", id="é, 1"))
    assert send("Do I keep bees?").headers["X-Memory-Ids"] == "%C3%A9%2C%201"


@pytest.mark.parametrize("header", [{"X-Memory": "none"}, {"X-Memory-Budget": "0"}, {"X-Memory-Budget": "lots"}])
def test_a_bad_header_is_named(model, send, header):
    reply = send("Hello", headers=header)
    assert reply.status == 422 and reply.error.startswith(f"{next(iter(header))}: ") and not model.requests


def test_safety_identifier_names_the_user_unless_something_else_does(api, model, send):
    send("Hello", user=None, safety_identifier="ben")
    send("Hello", safety_identifier="a-hash")
    assert [len(api.messages(user_id=name)) for name in ("ben", USER, "a-hash")] == [2, 2, 0]
    assert [request.get("safety_identifier") for request in model.requests["answer"]] == [None, "a-hash"]
    assert send("Hello", user=None).status == 422


def test_each_reply_has_the_id_of_its_log_line(send, caplog):
    ids = [send("Hello", user=name).headers["X-Request-Id"] for name in (USER, None)]
    assert ids == [record.request_id for record in caplog.records if hasattr(record, "request_id")]
    assert len(set(ids)) == 2


def test_remember_takes_what_either_api_returns_and_stores_no_thoughts(api):
    said = {"type": "output_text", "text": "Soup", "annotations": []}
    api.say(
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Dinner?"}]},
        {"type": "reasoning", "id": "rs_1", "summary": [], "content": [{"type": "reasoning_text", "text": "Steak"}]},
        {"type": "function_call", "call_id": "c", "name": "fridge", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "output": "Steak"},
        {"type": "message", "id": "msg_1", "status": "completed", "role": "assistant", "content": [said]},
        assistant([{"type": "reasoning", "text": "Steak"}, {"type": "text", "text": "Or rice"}], reasoning="Steak"),
        assistant("Enjoy", reasoning_content="Steak", provider_specific_fields={"a": "Steak"}, extra_content={}),
    )
    assert api.messages() == ["Dinner?", "Soup", "Or rice", "Enjoy"]
    for roleless in ({"content": "Hi"}, {"type": "message", "content": "Hi"}, {"type": "human", "content": "Hi"}):
        assert api.post("remember", messages=[roleless]).status == 422
