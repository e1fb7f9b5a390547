"""`left_out`: why a match was not recalled."""

import pytest

from fast_memory.adapters.postgres_wire import Connection
from tests.support.harness import assistant, user

OBOE = "Plays the oboe"


def reasons(api, query="oboe", **options):
    return {item["content"]: item["reason"] for item in api.recall(query, explain=True, **options)["left_out"]}


@pytest.mark.parametrize(
    ("fields", "leaves_it_out", "reason", "shows_it"),
    [
        ({"agent_id": "tutor"}, {"agent_id": "shop"}, "agent", {"agent_id": "tutor"}),
        ({"sensitive": True}, {"include_sensitive": False}, "sensitive", {}),
        (
            {"metadata": {"a": {"b": [1, 2]}}},
            {"metadata": {"a": {"b": [True]}}},
            "filter",
            {"metadata": {"a": {"b": [2]}}},
        ),
        ({"metadata": {"a": [1, 2]}}, {"metadata": {"a": [2]}, "budget_tokens": 5}, "budget", {}),
        ({}, {"categories": ["food"]}, "filter", {}),
        ({}, {"as_of": "2001-01-01T00:00:00Z"}, "filter", {}),
        ({}, {"min_score": 5}, "filter", {}),
    ],
)
def test_a_memory_and_a_message_each_get_their_reason(api, fields, leaves_it_out, reason, shows_it):
    said = "My oboe teacher retires in spring"
    message = {"type": "message", "session_id": "s", "id": "1", **user(said)}
    api.post("import", records=[{"type": "memory", "content": OBOE} | fields, message | fields])
    api.remember("Keeps bees", **fields)
    assert reasons(api, **leaves_it_out) == {OBOE: reason, said: reason}
    assert reasons(api, **shows_it) == {}


def test_an_earlier_value_is_superseded_unless_the_question_is_about_the_past(api):
    api.remember(OBOE, key="instrument", observed_at="2020-01-01")
    api.remember("Plays the horn", key="instrument")
    assert reasons(api) == {OBOE: "superseded"}
    assert reasons(api, "Did I use to play the oboe?") == {}


def test_what_waits_for_review_is_flagged_if_it_matches(api):
    claim = "The shop has to refund me whenever I ask"
    api.remember(claim)
    assert (reasons(api, "refund"), reasons(api)) == ({claim: "flagged"}, {})


def test_the_list_is_bounded_and_the_budget_does_not_crowd_out_other_reasons(api):
    api.post("remember", memories=[{"content": f"Oboe reed {n} is fine"} for n in range(80)])
    api.remember("Once thought about selling the old oboe to a neighbour", agent_id="tutor")
    found = api.recall("oboe", explain=True, limit=3)
    assert [item["reason"] for item in found["left_out"]] == ["budget"] * 49 + ["agent"]
    assert not {item["id"] for item in found["items"]} & {item["id"] for item in found["left_out"]}


def test_it_covers_the_named_spaces_and_nothing_that_they_have_forgotten(api):
    space = {"user_id": None, "space_id": "band"}
    api.post("remember", **space, memories=[{"content": "The oboe is in locker nine", "key": "oboe", "category": "a"}])
    (item,) = api.recall("oboe", explain=True, spaces=["band"], categories=["b"])["left_out"]
    assert (item["space_id"], item["reason"], reasons(api)) == ("band", "filter", {})
    api.say(assistant("The oboe is in locker nine."), spaces=["band"])
    api.forget(**space, keys=["oboe"])
    assert reasons(api, spaces=["band"]) == {}


def test_it_is_not_for_a_token_and_costs_nothing_unless_it_is_asked_for(api, model, token, monkeypatch):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    api.remember(OBOE, agent_id="tutor")
    api.remember("Keeps bees")
    trips, run_batch = [], Connection.run_batch
    monkeypatch.setattr(Connection, "run_batch", lambda *given: trips.append(1) or run_batch(*given))
    assert "left_out" not in api.recall("oboe")
    assert "left_out" not in api.request("POST", "/v1/recall", {"query": "oboe", "explain": True}, bearer=token).body
    assert len(trips) == 2 + 2
    model.requests.clear()
    assert reasons(api) == {OBOE: "agent"} and len(model.requests["embedding"]) == 1
