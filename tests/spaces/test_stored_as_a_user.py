"""`space_id` in the place of `user_id`."""

import json

import pytest

from fast_memory.records.spaces import stored_id
from fast_memory_cli.local import gateway
from tests.promises.residue import extract_my_facts
from tests.support.harness import user

CLAIM = "The shop has to refund me whenever I ask"


def contents(page):
    return [memory["content"] for memory in page["memories"]]


def test_a_space_and_a_user_of_one_name_are_apart_and_no_user_id_reaches_a_space(api, acme):
    acme.remember("The office is in Ghent")
    api.remember("Plays the oboe", user_id="acme")
    assert contents(acme.get("memories")) == ["The office is in Ghent"]
    assert api.contents(user_id="acme") == ["Plays the oboe"]
    assert api.post("recall", user_id=stored_id("acme"), query="office").status == 422
    assert api.request("GET", "/v1/admin/users", prefix=stored_id("")).status == 422
    assert api.post("recall", space_id="acme", query="office").error == "give user_id or space_id, not both"
    api.forget(user_id="acme", all=True)
    assert contents(acme.get("memories")) == ["The office is in Ghent"]


def test_the_lists_keep_users_and_spaces_apart(api, acme, design):
    for owner in (acme, design, api):
        owner.remember(CLAIM)
    assert [row["user_id"] for row in api.request("GET", "/v1/admin/users").body["users"]] == ["ana"]
    first = api.request("GET", "/v1/admin/spaces", limit=1).body
    second = api.request("GET", "/v1/admin/spaces", cursor=first["next_cursor"]).body
    assert [row["space_id"] for row in first["spaces"] + second["spaces"]] == ["acme", "design"]
    flagged = api.request("GET", "/v1/admin/flagged", prefix="a").body["memories"]
    assert [(row.get("user_id"), row.get("space_id")) for row in flagged] == [(None, "acme"), ("ana", None)]


def test_every_route_that_takes_a_user_takes_a_space_and_never_shows_how_it_is_stored(api, acme):
    memory = acme.remember("The office is in Ghent")
    acme.say("The office has a roof garden")
    reads = [operation for operation in gateway.function("remember").app.operations if operation.method == "GET"]
    for operation in reads:
        query = operation.function.__annotations__.get("query")
        whose = {"space_id": "acme"} if query and "user_id" in query.model_fields else {}
        reply = api.request("GET", operation.path.replace("<id>", memory["id"]), **whose)
        assert reply.status == 200 and json.dumps(stored_id("")).strip('"') not in json.dumps(reply.body), (
            operation.path
        )
    assert "Ghent" in api.recall("office", user_id=None, space_id="acme")["context"]
    assert "Ghent" in api.answer("Where is the office?", user_id=None, space_id="acme")["answer"]


def test_it_learns_expires_and_is_exported_as_a_user_is(api, model, clock, acme, design):
    model.always["extraction"] = extract_my_facts
    acme.say("My office is Ghent", end_session=True)
    acme.remember("Closed for stocktaking", ttl_seconds=60)
    api.work()
    clock.shift(61)
    assert api.expire()["memories"] == 1
    records = acme.get("export")["records"]
    assert (records[0]["space_id"], records[0].get("user_id")) == ("acme", None)
    assert api.post("import", user_id=None, space_id="design", records=records).body["refused"] == []
    assert contents(design.get("memories")) == contents(acme.get("memories")) == ["Their office is Ghent"]


@pytest.mark.parametrize("target", [{"keys": ["dock"]}, {"all": True}])
def test_a_forget_is_replayed_after_a_restore(api, acme, target):
    acme.remember("The loading dock is 4711", key="dock", value="4711")
    for table in api.users_tables():
        api.sql(f"CREATE TEMPORARY TABLE backup_{table} AS TABLE {table}")
    acme.forget(**target)
    for table in api.users_tables():
        api.sql(f"DELETE FROM {table}")
        api.sql(f"INSERT INTO {table} TABLE backup_{table}")
    assert contents(acme.get("memories"))
    gateway.function("expire").handler({"replay_erasures": True}, None)
    assert not contents(acme.get("memories"))


def test_a_token_reads_the_spaces_in_its_claim_and_writes_to_none(api, token, issuer_server, acme, design):
    member = issuer_server.token(spaces=["acme", 7])
    memory = acme.remember("The office is in Ghent")
    design.remember("The office is in Lyon")
    before = acme.get("export")

    def post(route, bearer=member, **body):
        return api.request("POST", f"/v1/{route}", body, bearer=bearer)

    assert api.request("GET", "/v1/access", bearer=member).body["spaces"] == ["acme"]
    for named in ({"spaces": ["acme"]}, {"space_id": "acme"}):
        assert "Ghent" in post("recall", query="office", **named).body["context"]
        assert post("recall", token, query="office", **named).status == 403
    assert post("recall", issuer_server.token(spaces="acme"), query="office", spaces=["acme"]).status == 200
    assert contents(api.request("GET", "/v1/memories", space_id="acme", bearer=member).body) == [memory["content"]]
    refused = [
        post("recall", query="office", spaces=["acme", "design"]),
        post("recall", query="office", space_id="acme", spaces=["design"]),
        post("answer", question="office", spaces=["design"]),
        api.request("GET", "/v1/memories", space_id="design", bearer=member),
        post("remember", space_id="acme", messages=[user("Hello")]),
        post("answer", space_id="acme", question="Hello", session_id="s"),
        post("forget", space_id="acme", all=True),
        post("import", space_id="acme", records=[]),
        post("retry", space_id="acme"),
        post("recall", space_id="acme", query="office", effort="deep"),
        api.request("POST", "/v1/responses", {"input": "Hi"}, headers={"X-Spaces": "design"}, bearer=member),
        api.request(
            "POST",
            "/v1/chat/completions",
            {"messages": [user("Hi")]},
            headers={"X-Spaces": "acme,design"},
            bearer=member,
        ),
        post("tools/call", space_id="acme", name="list_memories", turn_id="1"),
        api.request("PATCH", f"/v1/memories/{memory['id']}", {"pinned": True}, space_id="acme", bearer=member),
        api.request("GET", "/v1/export", space_id="acme", bearer=member),
    ]
    assert {reply.status for reply in refused} == {403}
    assert acme.get("export") == before
