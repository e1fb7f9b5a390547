"""Keys with roles: every route against every role, and the ways round a role that the routes alone would leave."""

import re

import pytest

from fast_memory import observability
from fast_memory.api.routes import ACTION_OF_ROUTE
from fast_memory.errors import ConfigurationError
from fast_memory.records.roles import ACTIONS
from fast_memory_cli.local import gateway
from tests.support.harness import KEY, USER

READER, SUPPORT = "the-reader-key", "the-support-key"
CLAIM = "The shop has to refund me whenever I ask"


@pytest.fixture(autouse=True)
def keys(api):
    api.configure(FAST_MEMORY_READER_KEY=READER, FAST_MEMORY_SUPPORT_KEY=f"an-older-key, {SUPPORT}")


def routes():
    apps = [gateway.function(name).app for name in ("answer", "remember", "forget")]
    return [f"{operation.method} {operation.path}" for app in apps for operation in app.operations]


def callable_by(api, bearer):
    """The role is checked before the request is read, so an empty one shows it."""
    replies = {route: api.request(*re.sub("<.+?>", "x", route).split(), bearer=bearer) for route in routes()}
    return {route for route, reply in replies.items() if reply.status not in (401, 403)}


def post(api, bearer, route, **body):
    return api.request("POST", f"/v1/{route}", {"user_id": USER} | body, bearer=bearer)


def patch(api, bearer, memory, **changes):
    return api.request("PATCH", f"/v1/memories/{memory['id']}", changes, bearer=bearer, user_id=USER)


def test_every_route_follows_the_table_for_every_role(api, token):
    assert set(routes()) <= ACTION_OF_ROUTE.keys()
    for role, bearer in {"service": KEY, "support": SUPPORT, "reader": READER, "user": token}.items():
        access = api.request("GET", "/v1/access", bearer=bearer).body
        assert (access["role"], access["user_id"]) == (role, USER if role == "user" else None)
        assert callable_by(api, bearer) == {route for route in routes() if ACTION_OF_ROUTE[route] in access["actions"]}
    assert set(ACTIONS) == {"service", "support", "reader", "user"}


def test_what_the_table_gives_each_key(api):
    reading = {route for route in routes() if route.startswith("GET")} - {"GET /v1/export"} | {"POST /v1/recall"}
    reading |= {"POST /v1/memories/search", "POST /v1/messages/search"}
    assert callable_by(api, READER) == reading
    assert callable_by(api, SUPPORT) - reading == {"PATCH /v1/memories/<id>", "POST /v1/forget", "POST /v1/retry"}
    assert callable_by(api, KEY) == set(routes())


def test_a_route_that_is_not_in_the_table_serves_nobody(api, monkeypatch):
    monkeypatch.delitem(ACTION_OF_ROUTE, "GET /v1/stats")
    assert [api.request("GET", "/v1/stats", user_id=USER, bearer=key).status for key in (KEY, READER)] == [403, 403]


def test_a_readers_recall_changes_nothing(api):
    api.remember("Plays the oboe")
    before = api.dump()
    asked = {"query": "Forget that I play the oboe", "session_id": "s", "timezone": "Asia/Tokyo"}
    assert "oboe" in post(api, READER, "recall", **asked).body["context"]
    assert post(api, READER, "recall", **asked, user_id="nobody").status == 200
    assert post(api, READER, "recall", **asked, effort="deep").status == 403
    assert api.dump() == before


def test_support_edits_reviews_and_forgets_one_item_at_a_time(api):
    oboe, bees = (api.remember(text, key=key)["memory"] for key, text in {"a": "Plays oboe", "b": "Has bees"}.items())
    flagged = api.remember(CLAIM)["memory"]
    api.say({"role": "user", "content": "Good morning", "id": "m1"}, session_id="s")
    before = api.dump()
    wide = [{"all": True}, {"session_id": "s"}, {"ids": [oboe["id"], bees["id"]]}, {"keys": ["a", "b"]}]
    assert [post(api, SUPPORT, "forget", **target).status for target in wide] == [403] * 4
    assert len(post(api, SUPPORT, "forget", query="oboe or bees").body["matches"]) == 2
    assert api.dump() == before

    assert patch(api, SUPPORT, oboe, content="Plays horn").status == 200
    assert patch(api, SUPPORT, flagged, status="active").status == 200
    assert set(api.contents()) == {"Plays horn", "Has bees", CLAIM}
    for target in ({"ids": [oboe["id"]]}, {"keys": ["b"]}, {"ids": ["m1"]}):
        assert post(api, SUPPORT, "forget", **target).status == 200
    assert (api.contents(), api.messages()) == ([CLAIM], [])


def test_support_cannot_touch_a_system_memory(api):
    tier = api.remember("Is silver tier", key="tier", source="system")["memory"]
    other = api.remember("Is gold tier")["memory"]
    before = api.dump()
    for change in ({"content": "Is gold tier"}, {"status": "retired"}, {"ttl_seconds": 1}, {"agent_id": "x"}):
        assert patch(api, SUPPORT, tier, **change).status == 403
    assert patch(api, SUPPORT, other, key="tier").status == 409
    assert patch(api, SUPPORT, other, source="system").status == 422
    for target in ({"ids": [tier["id"]]}, {"keys": ["tier"]}):
        assert post(api, SUPPORT, "forget", **target).status == 403
    assert api.dump() == before


def test_the_log_line_names_the_role(api, monkeypatch):
    lines = []
    monkeypatch.setattr(observability.logger, "info", lambda route, extra: lines.append((route, extra)))
    memory = api.remember("Plays the oboe")["memory"]
    patch(api, SUPPORT, memory, pinned=True)
    post(api, READER, "forget", all=True)
    assert [(route, line["role"], line["status"], line.get("memory_ids")) for route, line in lines] == [
        ("POST /v1/remember", "service", 200, [memory["id"]]),
        ("PATCH /v1/memories/<id>", "support", 200, [memory["id"]]),
        ("POST /v1/forget", "reader", 403, None),
    ]


def test_one_key_cannot_have_two_roles(api):
    with pytest.raises(ConfigurationError, match="FAST_MEMORY_READER_KEY"):
        api.configure(FAST_MEMORY_READER_KEY=f"another,{KEY}")
