"""Each refusal names its cause and changes nothing."""

import json

import pytest

from fast_memory.store.paging import write_cursor
from fast_memory_cli.local import gateway
from tests.support.harness import KEY, USER, assistant, user

KB = 1024


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


def memory(**fields):
    """The good one must not be stored either."""
    return "remember", {"memories": [{"content": "Keeps bees"}, {"content": "Has a cat", **fields}]}


def message(**fields):
    return "remember", {"messages": [user("I keep bees"), user("Hello") | fields]}


def chat(*messages, **fields):
    return "chat/completions", {"user_id": None, "user": USER, "messages": list(messages), **fields}


def send(api, route, body):
    return api.request("POST", f"/v1/{route}", {n: v for n, v in ({"user_id": USER} | body).items() if v is not None})


def text(size):
    return ("word " * size)[: size - 1] + "s"


# What the refusal must name, the most that is allowed, and a request of a given size.
LIMITS = [
    ("memories", 1_000, lambda n: ("remember", {"memories": [{"content": "Keeps bees"}] * n})),
    ("messages", 1_000, lambda n: ("remember", {"messages": [user("Hello")] * n})),
    ("messages", 1_000, lambda n: chat(*[user("Hello")] * n)),
    ("records", 1_000, lambda n: ("import", {"records": [{"type": "user"}] * n})),
    ("ids", 1_000, lambda n: ("forget", {"ids": ["unknown"] * n})),
    ("keys", 1_000, lambda n: ("forget", {"keys": ["unknown"] * n})),
    ("categories", 1_000, lambda n: ("recall", {"query": "", "categories": ["a"] * n})),
    ("memories.1.content", 4_000, lambda n: memory(content="語" * n)),
    ("memories.1.value", 4_000, lambda n: memory(value=text(n))),
    ("messages.1.content", 256 * KB, lambda n: message(content="é" + text(n - 2))),
    ("messages.1.content", 256 * KB, lambda n: message(content=[{"type": "text", "text": text(n)}])),
    ("messages.0", 256 * KB, lambda n: chat(user(text(n)))),
    ("query", 256 * KB, lambda n: ("recall", {"query": text(n)})),
    ("query", 256 * KB, lambda n: ("forget", {"query": text(n)})),
    ("question", 256 * KB, lambda n: ("answer", {"question": text(n)})),
    ("user_id", 256, lambda n: ("remember", {"user_id": "é" + "a" * (n - 2), "messages": [user("Hello")]})),
    ("memories.1.key", 256, lambda n: memory(key="k" * n)),
    ("messages.1.id", 256, lambda n: message(id="k" * n)),
    ("memories.1.metadata", 8 * KB, lambda n: memory(metadata={"a": text(n - len('{"a":""}'))})),
    ("memories.1.metadata", 8, lambda n: memory(metadata=nested(n))),
]


@pytest.mark.parametrize(("field", "most", "sized"), LIMITS, ids=[limit[0] for limit in LIMITS])
def test_a_limit_is_exact(api, field, most, sized):
    before = api.dump()
    refused = send(api, *sized(most + 1))
    assert (refused.status, refused.error.split(":")[0]) == (413, field)
    assert api.dump() == before
    assert send(api, *sized(most)).status == 200


def test_the_limit_on_a_body_is_exact(api):
    body = json.dumps({"user_id": USER, "query": "é"}, ensure_ascii=False).encode()
    assert api.request("POST", "/v1/recall", body.ljust(2_500_000)).status == 200
    refused = api.request("POST", "/v1/recall", body.ljust(2_500_001))
    assert refused.status == 413 and "body" in refused.error


INVALID = [
    ("user_id", ("recall", {"user_id": None, "query": "a"})),
    *(("user_id", ("forget", {"user_id": bad, "all": True})) for bad in ("", " ", "a\0", "\ud83d", "a\nb", 7, [USER])),
    ("colour: unknown field", ("recall", {"query": "a", "colour": 1})),
    ("memories.1.colour: unknown field", memory(colour=1)),
    ("surrogate", memory(**{"\ud83d": 1})),
    ("fields are unknown", memory(**{f"f{n}": 1 for n in range(6_000)})),
    ("memories or messages", ("remember", {})),
    ("memories.0: must be an object", ("remember", {"memories": ["Keeps bees"]})),
    *(("content", memory(content=bad)) for bad in (None, "", " \n", 7)),
    *(("kind", memory(kind=bad)) for bad in ("rumour", "\ud83d")),
    ("source", memory(source="extracted")),
    ("status", memory(status="active")),
    *(("importance", memory(importance=bad)) for bad in (-0.1, 1.1, float("nan"), "high", 10**400)),
    *(("value", memory(value=bad)) for bad in (True, [1], float("inf"), float("nan"), 10**31, 10**400)),
    *(("metadata", memory(metadata=bad)) for bad in ([], "a", {"a": [float("nan")]})),
    *(("ttl_seconds", memory(ttl_seconds=bad)) for bad in (0, -1, 1.5, 10**12)),
    ("not both", memory(ttl_seconds=1, expires_at="2999-01-01")),
    *(
        ("expires_at", memory(expires_at=bad))
        for bad in ("tomorrow", "2031", 3600, "2031-02-30", "0001-01-01T00:00+01:00", "9999-12-31T23:59-05:00", "\0")
    ),
    ("role", message(role="narrator")),
    *(("content", message(content=bad)) for bad in (7, ["text"], {"text": "a"})),
    *(("timezone", ("recall", {"query": "a", "timezone": bad})) for bad in ("Oslo", "Europe", "../x", "zone.tab")),
    *(("budget_tokens", ("recall", {"query": "a", "budget_tokens": bad})) for bad in (0, 32_001)),
    ("query", ("recall", {})),
    ("not both", ("answer", {"question": "a", "briefing": "b"})),
    ("question", ("answer", {"question": " "})),
    *(("exactly one", ("forget", bad)) for bad in ({}, {"all": False}, {"all": True, "keys": ["city"]})),
    ("all", ("forget", {"all": "yes"})),
    ("dryrun", ("forget", {"all": True, "dryrun": True})),
    ("turn_id", ("tools/call", {"name": "list_memories"})),
    ("messages", chat()),
    ("messages.1", chat(user("Hello"), {"content": "Hello"})),
    ("messages.0", chat(user(7))),
    ("user", chat(user("Hello"), user=None)),
    ("user", chat(user("Hello"), user="a\0")),
]


def test_a_wrong_field_is_named(api, model, subtests):
    api.remember("Lives in Oslo", key="city")
    before = api.dump()
    for cause, (route, body) in INVALID:
        with subtests.test(ascii(body)[-80:]):
            reply = send(api, route, body)
            assert (reply.status, reply.body["error"]["code"]) == (422, "invalid") and cause in reply.error
    assert api.dump() == before and not model.requests


def test_a_body_that_is_not_a_json_object(api):
    causes = {b"": "JSON", b'{"a": 1 2}': "character 8", b"[]": "object", b'{"a": "\xe9"}': "UTF-8"}
    for body, cause in (causes | {b"[" * 100_000: "nested", b'{"a": %b}' % (b"9" * 5_000): "digits"}).items():
        reply = api.request("POST", "/v1/remember", body)
        assert reply.status == 400 and cause in reply.error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_as_windows_saves_it(api, encoding):
    body = json.dumps({"user_id": USER, "memories": [{"content": "Likes crème"}]}, ensure_ascii=False)
    api.request("POST", "/v1/remember", body.encode(encoding))
    assert api.contents() == ["Likes crème"]


def test_a_wrong_query_string_is_named(api):
    causes = {"colour=red": "colour", "limit=0": "limit", "limit=1001": "limit", "user_id=ben": "twice"}
    causes |= {"key=%00": "key", "key=%ff": "UTF-8", "since=2024": "since", "status=gone": "status"}
    for query, cause in causes.items():
        reply = gateway.call("GET", "/v1/memories", f"user_id=ana&{query}", {"Authorization": f"Bearer {KEY}"})
        assert reply["statusCode"] in (400, 422) and cause in reply["body"]


def test_a_dry_run_in_the_query_string_does_not_forget(api):
    api.remember("Keeps bees")
    assert api.request("POST", "/v1/forget", {"user_id": USER, "all": True}, dry_run="true").status == 400
    assert api.contents() == ["Keeps bees"]


def test_a_cursor_that_we_did_not_give(api):
    memory_id = api.remember("Keeps bees")["memory"]["id"]
    paths = {path: {"user_id": USER} for path in ("memories", "messages", "export", f"memories/{memory_id}/history")}
    for path, query in (paths | {"admin/users": {}, "admin/flagged": {}}).items():
        for cursor in ("2", "é", write_cursor(), write_cursor(2**31), write_cursor(None), write_cursor([1])):
            reply = api.request("GET", f"/v1/{path}", cursor=cursor, **query)
            assert reply.status == 400 and "cursor" in reply.error


def test_ids_in_paths_and_headers(api):
    assert api.request("GET", "/v1/memories/a%00", user_id=USER).status == 422
    assert api.request("GET", "/v1/memories/a%2Fb%20%C3%A9", user_id=USER).status == 404
    refused = api.post("remember", memories=[], headers={"Idempotency-Key": "k" * 257})
    assert refused.status == 413 and "Idempotency-Key" in refused.error
    assert api.request("DELETE", "/v1/memories").body["error"]["code"] == "not_found"


def test_an_id_is_any_printable_text(api):
    names = ["NULL", 'a"b\\', "{a,b}", "%_*", "a&b=c+d", "Ünï/語 🙂", " a ", "a", "A"]
    for name in names:
        api.remember(f"Is called {name}", user_id=name, key=name, category=name)
    for name in names:
        assert api.contents(user_id=name, key=name) == [f"Is called {name}"]
        assert len(api.recall("called", user_id=name, categories=[name])["items"]) == 1
        assert api.forget(user_id=name, keys=[name])["forgotten"]["memories"] == 1


def test_text_that_cannot_be_stored_is_replaced_everywhere(api, model):
    """hindsight 1875"""
    broken, mended = "bees\0 \ud83d", "bees\ufffd \ufffd"
    stored = api.remember(broken, value=broken, metadata={broken: [broken]})["memory"]
    assert (stored["content"], stored["value"], stored["metadata"]) == (mended, mended, {mended: [mended]})
    api.say(broken, user([{"type": "text", "text": broken}]))
    api.answer(broken, session_id="s", extra_context={broken: broken})
    assert api.recall(broken, metadata={broken: [broken]})["items"][0]["content"] == mended
    assert send(api, *chat(user(broken, name=broken), stop=[broken])).status == 200
    assert model.requests["answer"][-1]["stop"] == [mended]
    assert api.post("import", records=api.get("export")["records"], user_id="copy").body["refused"] == []


@pytest.mark.parametrize("time", ["1000-01-02T00:00:00", "1969-12-31", "2020-01-01T23:00+23:00", "9998-12-30T00:00Z"])
def test_any_accepted_time_works_everywhere(api, time):
    options = {"timezone": "Pacific/Kiritimati"}
    memories = [{"content": "Keeps bees", "observed_at": time}, {"content": "Has a cat", "expires_at": time}]
    assert api.post("remember", memories=memories, messages=[user("bees", created_at=time)], **options).status == 200
    for when in ("last year", "next year", "yesterday", "900 years ago"):
        assert "Keeps bees" in api.recall(f"bees {when}", at=time, **options)["context"]
    assert ("Keeps bees" in api.contents(since=time)) == (time < "3")


def test_any_message_of_openais_is_taken_and_only_speech_is_stored(api):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [
        {"role": "system", "content": "Be brief"},
        {"role": "developer", "content": [{"type": "text", "text": "Be kind"}]},
        user([{"type": "text", "text": "My hive"}, picture], name="Ana"),
        assistant(None, tool_calls=[nested(300), "\ud83d"], refusal=None, annotations=[], audio=None, parsed=None),
        {"role": "tool", "tool_call_id": "1", "content": "Sunny"},
        assistant("A fine one"),
    ]
    assert api.post("remember", messages=messages, headers={"Idempotency-Key": "k"}).body["messages_stored"] == 2
    assert api.messages() == ["My hive", "A fine one"]


def test_a_refused_record_is_not_echoed(api):
    records = [{"type": "x" * 9_000}, {"type": "\ud83d", "id": "\ud83d"}, {"type": []}, {"type": "memory", "id": "m"}]
    refused = api.post("import", records=records).body["refused"]
    assert [(r["id"], r["reason"].split(":")[0]) for r in refused] == [*[(None, "type")] * 3, ("m", "content")]
    assert "xxx" not in str(refused)


def test_an_import_keeps_a_lifetime_and_no_time_from_the_future(api, clock):
    slot = {"type": "tombstone", "id": "slot", "closed_at": "2999-01-01T00:00:00Z"}
    api.post("import", records=[{"type": "memory", "content": "Is in Lima", "ttl_seconds": 60}, slot])
    assert api.contents() == ["Is in Lima"]
    clock.shift(61)
    _, tombstone = api.get("export")["records"]
    assert tombstone["closed_at"].startswith("2030-06-12")


def test_a_secret_in_metadata_is_masked_on_every_way_in(api):
    metadata, masked = {"wifi": {"password": "hunter2!x"}}, {"wifi": {"password": "[secret]"}}
    api.post("remember", memories=[{"content": "Keeps bees"}], messages=[user("Hello")], metadata=metadata)
    api.patch(api.remember("Has a cat")["memory"]["id"], metadata=metadata)
    api.post("import", records=[{"type": "memory", "content": "Has a dog", "metadata": metadata}])
    assert [record["metadata"] for record in api.get("export")["records"][1:]] == [masked] * 4


def test_a_question_that_is_only_a_recalled_block(api):
    api.remember("Keeps bees")
    block = api.recall("bees")["context"]
    refused = api.post("answer", question=block, session_id="s")
    assert refused.status == 422 and "question" in refused.error
    assert send(api, *chat(user(block))).status == 200
