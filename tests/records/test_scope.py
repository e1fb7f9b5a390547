"""Every way in which stored text reaches a model or a prompt, against every restriction and filter."""

import json

import pytest

from fast_memory_cli.local import gateway
from tests.support.fake_model import calls, facts
from tests.support.harness import USER, user

FACT, SAID = "marimba", "xylophone"  # words of the memory and of the message

# How the two are stored, a request that must not see them, and one that may.
RESTRICTIONS = {
    "agent": ({"agent_id": "tutor"}, {"agent_id": "shop"}, {"agent_id": "tutor"}),
    "agent, for a request without one": ({"agent_id": "tutor"}, {}, {"agent_id": "tutor"}),
    "sensitive": ({"sensitive": True}, {"include_sensitive": False}, {}),
    "flagged": ({"flagged": True}, {}, None),
    "metadata": ({"metadata": {"app": "a"}}, {"metadata": {"app": "b"}}, {"metadata": {"app": "a"}}),
    "category": ({"category": "music"}, {"categories": ["food"]}, {}),
}


def store(api, flagged=False, category=None, **fields):
    memory = {"type": "memory", "content": f"Plays the instrument {FACT}", "key": "instrument", "category": category}
    memory |= {"pinned": True, "observed_at": "2020-01-01", "status": "flagged" if flagged else "active"}
    message = {"type": "message", "session_id": "old", "id": "1", "role": "user", "extraction": "pending"}
    message |= {"content": f"I play another instrument, the {SAID}", "flagged": flagged}
    anchor = {"type": "memory", "content": "Owns an instrument", "pinned": True, "observed_at": "2020-01-01"}
    assert api.post("import", records=[memory | fields, message | fields, anchor]).body["refused"] == []
    api.woken.clear()
    return next(m["id"] for m in api.get("memories", status="all")["memories"] if m["key"])


def recall(api, model, memory_id, **options):
    return api.recall("instrument", **options)


def answer(api, model, memory_id, **options):
    return api.answer("Which instrument?", **options)


def briefing(api, model, memory_id, **options):
    api.use_profile(briefings={"all": {"task": "Describe the user."}})
    return api.answer(briefing="all", **options)


def answer_in_conversation(api, model, memory_id, **options):
    return api.answer("Which instrument?", session_id="new", **options)


def chat(api, model, memory_id, agent_id=None):
    headers = {"X-Agent-Id": agent_id} if agent_id else {}
    body = {"user": USER, "messages": [user("Which instrument?")]}
    return api.request("POST", "/v1/chat/completions", body, headers=headers).body


def response(api, model, memory_id, agent_id=None):
    headers = {"X-Agent-Id": agent_id} if agent_id else {}
    return api.request("POST", "/v1/responses", {"user": USER, "input": "Which instrument?"}, headers=headers).body


def extraction(api, model, memory_id, agent_id=None):
    model.script("extraction", facts())
    return api.say("My instrument is new", session_id="new", extract="now", agent_id=agent_id)


TOOLS = {
    "list_memories": lambda memory_id: {"query": "instrument"},
    "forget_memory": lambda memory_id: {"query": "instrument"},
    "forget_memory by id": lambda memory_id: {"ids": [memory_id]},
}


def tool_in_answer(name):
    def read(api, model, memory_id, **options):
        model.script("answer", calls(name.split()[0], **TOOLS[name](memory_id)), "Done")
        used = api.answer("Go on", session_id="new", **options)["tool_calls"]
        model.requests.clear()  # only the tool's own result counts here
        return used

    return read


def tool_by_route(name):
    def read(api, model, memory_id, agent_id=None):
        arguments = TOOLS[name](memory_id)
        return api.post("tools/call", name=name.split()[0], arguments=arguments, turn_id="1", agent_id=agent_id).body

    return read


# Each with what it shows when nothing is in the way.
READERS = {
    "recall": (recall, {FACT, SAID}),
    "answer": (answer, {FACT, SAID}),
    "briefing": (briefing, {FACT, SAID}),
    "answer in a conversation": (answer_in_conversation, {FACT, SAID}),
    **{f"{name} in an answer": (tool_in_answer(name), {FACT}) for name in TOOLS},
}
READERS_WITHOUT_FILTERS = {
    "chat": (chat, {FACT, SAID}),
    "response": (response, {FACT, SAID}),
    "extraction": (extraction, {FACT}),
    **{f"{name} by its route": (tool_by_route(name), {FACT}) for name in TOOLS},
}
CASES = [(reader, restriction) for reader in READERS for restriction in RESTRICTIONS] + [
    (reader, restriction)
    for reader in READERS_WITHOUT_FILTERS
    for restriction, (_, closed, _) in RESTRICTIONS.items()
    if closed.keys() <= {"agent_id"}
]


def words_in(*shown):
    return {word for word in (FACT, SAID) if word in json.dumps(shown)}


@pytest.mark.parametrize(("reader", "restriction"), CASES)
def test_a_read_shows_what_is_in_its_scope_and_nothing_else(api, model, reader, restriction):
    (read, usual), (fields, closed, allowed) = (READERS | READERS_WITHOUT_FILTERS)[reader], RESTRICTIONS[restriction]
    memory_id = store(api, **fields)
    assert words_in(read(api, model, memory_id, **closed), model.requests) == set()
    if allowed is not None:
        assert words_in(read(api, model, memory_id, **allowed), model.requests) == usual


@pytest.mark.parametrize("restriction", RESTRICTIONS)
def test_the_window_keeps_to_restrictions_and_not_to_filters(api, restriction):
    fields, closed, _ = RESTRICTIONS[restriction]
    store(api, **fields)
    window = api.recall("hello", session_id="old", **closed)["recent_messages"]
    assert len(window) == (restriction in ("metadata", "category"))


@pytest.mark.parametrize("restriction", RESTRICTIONS)
def test_a_tool_cannot_change_what_it_may_not_see(api, model, restriction):
    fields, closed, _ = RESTRICTIONS[restriction]
    memory_id = store(api, **fields)
    model.script("answer", calls("update_memory", id=memory_id, content="Plays drums", quote="I play drums"), "Done")
    (use,) = api.answer("I play drums", session_id="new", **closed)["tool_calls"]
    assert "no such memory" in use["result"]["error"]


def test_a_briefing_is_not_sent_the_message_that_a_sensitive_fact_was_saved_from(api, model):
    api.remember("Lives in Oslo", key="home.city", observed_at="2020-01-01")
    model.script("answer", calls("save_memory", content="Has HIV", quote="I have HIV", sensitive=True), "Noted")
    api.answer("I have HIV", session_id="s")
    model.requests.clear()
    briefing(api, model, None, include_sensitive=False)
    assert "Oslo" in json.dumps(model.requests) and "HIV" not in json.dumps(model.requests)


@pytest.mark.parametrize("restriction", RESTRICTIONS)
def test_the_owners_lists_show_everything(api, restriction):
    memory_id = store(api, **RESTRICTIONS[restriction][0])
    assert (
        words_in(api.get("export")) == words_in(api.get("memories", status="all"), api.get("messages")) == {FACT, SAID}
    )
    assert words_in(api.get(f"memories/{memory_id}")) == words_in(api.get(f"memories/{memory_id}/history")) == {FACT}


def test_every_route_that_builds_a_prompt_is_covered_here(api):
    covered = {"/v1/recall", "/v1/answer", "/v1/chat/completions", "/v1/responses", "/v1/tools/call"}
    holds_nothing_of_a_user = {"/v1/models", "/v1/tools", "/v1/knowledge/<key>"}
    assert {
        operation.path for operation in gateway.function("answer").app.operations
    } == covered | holds_nothing_of_a_user
