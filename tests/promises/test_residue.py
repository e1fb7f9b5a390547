"""Forgotten means gone: plant a value, let it spread, forget it, and look for it everywhere."""

import json

import pytest

from fast_memory.records.rows import Message
from tests.promises.residue import cached_items, extract_my_facts, holds, process_holds, readable_entries, tables_with
from tests.support.fake_model import calls
from tests.support.harness import USER, assistant, user

OLD, NEW, KEPT = "Quillhavens", "Zephyrinas", "Brixtonelle"  # each differs from its stem
QUESTION = "Which town do I live in?"
FIRST_WORDS = {"messages": [user(f"My town is {OLD} and my dog is {KEPT}", id="first")], "extract": "now"}
CHATTER = [user(f"Here is remark number {n} about the weather, which has been changeable." * 3) for n in range(12)]


@pytest.fixture
def planted(api, model, logs):
    """Returns the id of the memory that holds NEW, and has OLD in its history."""
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    model.always["extraction"] = extract_my_facts
    model.always["summary"] = f"They moved from {OLD} to {NEW}."
    api.post("remember", **FIRST_WORDS, session_id="moving", headers={"Idempotency-Key": "said"})
    api.say(f"My town is {NEW}", assistant(f"So it is {NEW.upper()} now!"), session_id="moving", extract="now")
    api.say(f"My dog is {KEPT}", session_id="pets", extract="now")
    api.say(*CHATTER, session_id="moving", end_session=True)
    api.post("answer", question=QUESTION, session_id="later", headers={"Idempotency-Key": "asked"})
    model.script("answer", calls("weather", near=OLD, town=NEW))
    api.request("POST", "/v1/responses", {"user": USER, "input": "Will it rain?"})
    api.tick()
    api.answer(f"Did I leave {OLD}?")
    api.answer(QUESTION)
    api.answer(briefing="profile_summary")
    del model.always["summary"]
    return api.get("memories", key="town")["memories"][0]["id"]


def by_tool(api, model, memory_id):
    model.script("answer", calls("forget_memory", ids=[memory_id]), "Shall I?", calls("forget_memory", confirm=True))
    api.answer(f"Forget that I live in {NEW}", session_id="later")
    return api.answer("Yes, do", session_id="later")


WAYS = {
    "id": lambda api, model, memory_id: api.forget(ids=[memory_id]),
    "key": lambda api, model, memory_id: api.forget(keys=["town"]),
    "conversation": lambda api, model, memory_id: api.forget(session_id="moving"),
    "tool": by_tool,
    "user": lambda api, model, memory_id: api.forget(all=True),
}


def vectors_of(api, stem):
    return api.sql(
        "SELECT to_json(v) FROM (SELECT digest, vector FROM vectors WHERE position IN"
        " (SELECT unnest(positions) FROM postings WHERE term = :stem)) v",
        stem=stem,
    )


def use_everything(api, model):
    """Every reply, and every request to the model, when each part of the service is used again."""
    model.requests.clear()
    replies = [api.recall(QUESTION, session_id=name, budget_tokens=8000) for name in ("moving", "later")]
    replies += [api.answer(QUESTION), api.answer(briefing="profile_summary"), api.answer("And?", session_id="later")]
    replies.append(api.post("answer", question=QUESTION, session_id="later", headers={"Idempotency-Key": "asked"}).body)
    replies.append(api.request("POST", "/v1/chat/completions", {"user": USER, "messages": [user(QUESTION)]}).body)
    replies.append(api.say("Remember that my town matters to me", session_id="moving"))
    api.tick()
    return [*replies, api.get("export"), api.get("memories", status="all"), api.get("messages")], model.requests


def test_the_scan_finds_what_has_not_been_forgotten(api, model, planted):
    for value in (OLD, NEW):
        assert tables_with(api, value) == {"memories", "messages", "conversations", "postings", "responses"}
        assert holds(readable_entries(api), value)
        assert process_holds(value)
    assert not holds([str(item) for item in cached_items(USER)], NEW), "entries are encrypted"
    replies, requests = use_everything(api, model)
    assert holds(replies, NEW)
    assert holds(requests["answer"], NEW)
    assert holds(requests["extraction"], NEW)


@pytest.mark.parametrize("way", WAYS)
def test_nothing_is_left(api, model, logs, planted, way):
    """graphiti 1837"""
    vectors = vectors_of(api, "zephyrina") + vectors_of(api, "quillhaven")
    assert len(vectors) >= 4

    reply = WAYS[way](api, model, planted)

    for value in (OLD, NEW):
        assert tables_with(api, value) == set()
        assert not holds([reply, readable_entries(api), logs()], value)
    left = api.dump()["vectors"]
    assert not any(row[part] == vector[part] for row in left for vector in vectors for part in vector)
    assert way == "tool" or cached_items(USER) == []
    later = use_everything(api, model)
    assert not holds(later, OLD)
    assert not holds(later, NEW)
    assert api.contents() == ([] if way == "user" else [f"Their dog is {KEPT}"])


@pytest.mark.parametrize("target", [{"keys": ["town"]}, {"all": True}])
def test_the_process_keeps_no_copy(api, target):
    api.remember(f"I live in {NEW}", key="town", value=NEW)
    api.recall(f"Is it {NEW}?")
    assert process_holds(NEW)
    api.forget(**target)
    assert not process_holds(NEW)


def test_reading_a_row_leaves_no_copy_in_pydantics_cache_of_strings():
    """`process_holds` cannot see into that cache. A text that is in it comes back as the same object."""
    row = json.dumps(user(f"I live in {NEW}", session_id="s", created_at="2020-01-01T00:00:00Z"))
    first, second = (Message.model_validate_json(row) for _ in range(2))
    assert first.content is not second.content


@pytest.mark.parametrize("state", ["down", "throttling"])
def test_a_forget_holds_while_the_cache_is_out_of_reach(api, model, cache_link, planted, state):
    cache_link.state = state
    assert api.forget(keys=["town"])["degraded"] == []
    assert not api.expire()["complete"]
    cache_link.state = "up"

    stale = {item["sk"]["S"] for item in cached_items(USER)}
    assert stale and readable_entries(api) == []
    assert not holds(use_everything(api, model), NEW)
    fresh = {item["sk"]["S"] for item in cached_items(USER)} - stale
    assert api.expire()["complete"]
    assert fresh and {item["sk"]["S"] for item in cached_items(USER)} == fresh


def test_an_erasure_deletes_the_entries_that_an_earlier_forget_left(api, planted):
    api.forget(keys=["town"])
    assert cached_items(USER)
    api.forget(all=True)
    assert cached_items(USER) == []


def test_an_erasure_says_that_the_cache_is_out_of_reach(api, cache_link, planted):
    cache_link.state = "down"
    assert api.forget(all=True)["degraded"] == ["cache"]


@pytest.mark.parametrize("way", ["id", "key", "conversation"])
def test_neither_a_retry_nor_a_second_import_brings_it_back(api, model, planted, way):
    exported = api.get("export")["records"]
    holders = {record["type"] for record in exported if holds(record, NEW)}
    assert holders == {"message", "memory", "conversation", "response"}
    WAYS[way](api, model, planted)

    replies = [
        api.post("remember", **FIRST_WORDS, session_id="moving", headers={"Idempotency-Key": "said"}),
        api.post("remember", **FIRST_WORDS, session_id="moving"),  # known by the message's id alone
        api.post("import", records=exported),
    ]
    api.tick()

    assert [reply.status for reply in replies] == [200] * 3
    assert (replies[2].body["memories"], replies[2].body["messages"]) == (0, 0)
    for value in (OLD, NEW):
        assert tables_with(api, value) == set()
        assert not holds([reply.body for reply in replies], value)


def test_a_retried_memory_stays_forgotten(api):
    request = {"memories": [{"content": f"I live in {NEW}"}], "headers": {"Idempotency-Key": "k"}}
    api.forget(ids=[api.post("remember", **request).body["results"][0]["memory"]["id"]])
    assert api.post("remember", **request).body["results"][0]["memory"] is None
    assert tables_with(api, NEW) == set()


@pytest.mark.parametrize("way", ["id", "key", "conversation", "user"])
def test_the_receipt_is_exact_and_the_dry_run_foretells_it(api, planted, way):
    target = {"id": {"ids": [planted]}, "key": {"keys": ["town"]}, "conversation": {"session_id": "moving"}}
    target = target.get(way, {"all": True})
    before = api.dump()
    dry_run = api.forget(**target, dry_run=True)
    assert api.dump() == before
    assert planted in [memory["id"] for memory in dry_run["matches"]]

    receipt = api.forget(**target)["forgotten"]

    after = api.dump()

    def lost(table, *columns):
        rows = [{tuple(row[column] for column in columns) for row in dump[table]} for dump in (before, after)]
        return [row for row in rows[0] - rows[1] if row[0] is not None]

    statuses = [status for status, _ in lost("memories", "status", "id")]
    assert dry_run["forgotten"] == receipt
    assert receipt == {
        "memories": statuses.count("active"),
        "versions": statuses.count("superseded"),
        "messages": len(lost("messages", "content", "id")),
        "summaries": len(lost("conversations", "summary")),
    }
    assert all(receipt.values())
    assert not any(api.forget(**target)["forgotten"].values())


def test_a_query_only_previews(api, planted):
    before = api.dump()
    preview = api.forget(query="my town")
    assert preview["dry_run"]
    assert preview["matches"][0]["id"] == planted
    assert api.dump() == before


def test_the_planners_statistics_keep_no_sample_of_it(api, planted):
    api.remember(f"Has a friend called {NEW}", key=f"friend.{NEW}", subject=NEW)
    api.remember("Has a friend called Theo", key="friend.theo", subject="Theo")
    api.sql("ANALYZE")
    api.forget(all=True)
    samples = api.sql("SELECT to_json(s) FROM pg_stats s WHERE schemaname = 'public'")
    assert samples
    assert [(row["tablename"], row["attname"]) for row in samples if holds(row, NEW)] == []


def test_the_next_call_already_misses_it(api):
    """mem0 3695"""
    api.remember(f"I live in {NEW}", key="town")
    reads = (lambda: api.answer(QUESTION), lambda: api.recall(QUESTION), api.contents)
    assert all(holds(read(), NEW) for read in reads)
    api.forget(keys=["town"])
    assert not any(holds(read(), NEW) for read in reads)
