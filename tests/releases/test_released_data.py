"""What each release stored must still be listed, recalled, retried and forgotten by today's code.

A release is a folder beside this file, with `dump.sql`, `export.jsonl`, `profile.yaml` and a `manifest.json` of cases,
all left as the release's own code made them. Its data comes in two ways: by migrating the dump, and by
importing the export.
"""

import json
import threading
import uuid
from contextlib import contextmanager
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pg8000.native
import pytest
import time_machine

from fast_memory_cli.local import gateway
from tests.support.fake_model import calls, facts, text_of

FOLDERS = sorted(manifest.parent for manifest in Path(__file__).parent.glob("*/manifest.json"))
UNPINNED = {"pending", "outdated_at"}  # a judgement that a migration may correct
LONG_AGO = "2000-01-01T00:00:00Z"


class Release:
    def __init__(self, folder):
        self.folder = folder
        self.manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
        self.users = self.manifest["users"]
        self.exports = {}
        with (folder / "export.jsonl").open(encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                if record["type"] == "user":
                    records = self.exports[record["user_id"]] = []
                records.append(record)

    def cases(self, name):
        assert self.manifest[name], f"the manifest has no {name}"
        return self.manifest[name]

    def records(self, user_id, kind):
        return [record for record in self.exports[user_id] if record["type"] == kind]

    def listed(self, user_id, kind):
        """The items as the release's routes showed them, by id."""
        fields = self.manifest["fields"][kind]
        return {record["id"]: {name: record[name] for name in fields} for record in self.records(user_id, kind)}


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def release(request):
    return Release(request.param)


@pytest.fixture
def then(release):
    """The clock, stopped at the moment when the release's data was taken."""
    with time_machine.travel(datetime.fromisoformat(release.manifest["now"]), tick=False) as traveller:
        yield traveller


@pytest.fixture
def configured(api, release, then):
    api.configure(
        FAST_MEMORY_KNOWLEDGE_DIR=release.folder, FAST_MEMORY_EMBEDDING_MODEL=release.manifest["embedding_model"]
    )


@pytest.fixture
def migrated(api, release, configured, postgres):
    name = f"release_{uuid.uuid4().hex}"
    url = urlsplit(postgres.url)._replace(path=f"/{name}").geturl()
    with connect(postgres.url) as server:
        server.run(f"CREATE DATABASE {name}")
        with connect(url) as database:
            database.run((release.folder / "dump.sql").read_text("utf-8"))
            rows = release.manifest["rows"]
            assert {table: database.run(f"SELECT count(*) FROM {table}")[0][0] for table in rows} == rows
        api.configure(FAST_MEMORY_DATABASE_URL=url)
        migrate_as_a_deploy_does()
        yield
        api.close()
        server.run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def imported(api, release, configured):
    for user_id, records in release.exports.items():
        report = import_records(api, user_id, records)
        assert (report["refused"], report["skipped"]) == ([], 0)


@pytest.fixture(params=["migrated", "imported"])
def loaded(request, release):
    """Runs a test once for each way in."""
    request.getfixturevalue(request.param)
    return request.param


def connect(url):
    parts = urlsplit(url)
    return pg8000.native.Connection(
        parts.username, parts.hostname, parts.path[1:], parts.port, unquote(parts.password), ssl_context=False
    )


class _CloudFormation(BaseHTTPRequestHandler):
    def do_PUT(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def response_url():
    with HTTPServer(("127.0.0.1", 0), _CloudFormation) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def migrate_as_a_deploy_does():
    event = dict.fromkeys(("StackId", "RequestId", "LogicalResourceId"), "any")
    event |= {"RequestType": "Update", "ResourceProperties": {"WaitSeconds": 0}}
    context = SimpleNamespace(get_remaining_time_in_millis=lambda: 900_000)
    with response_url() as url:
        outcome = gateway.function("migrate").handler(event | {"ResponseURL": url}, context)
    assert outcome["Status"] == "SUCCESS", outcome


def import_records(api, user_id, records):
    reply = api.post("import", user_id=user_id, records=records)
    assert reply.status == 200, reply.body
    return reply.body


def pages(api, route, name, **query):
    page = api.get(route, limit=20, **query)
    items = page[name]
    while page["next_cursor"]:
        page = api.get(route, limit=20, cursor=page["next_cursor"], **query)
        items += page[name]
    return items


def held(api, user_id):
    """The user's memories and messages."""
    return [record for record in pages(api, "export", "records", user_id=user_id) if "content" in record]


def as_released(found, released):
    """`found` without the fields that later releases added, at any depth. A caller's metadata stays whole."""
    if isinstance(found, dict) and isinstance(released, dict):
        return {
            name: value if name == "metadata" else as_released(value, released[name])
            for name, value in found.items()
            if name in released
        }
    if isinstance(found, list) and isinstance(released, list) and len(found) == len(released):
        return list(map(as_released, found, released))
    return found


def assert_same(found, released):
    released = {name: value for name, value in released.items() if name not in UNPINNED}
    assert as_released(found, released) == released


def recalled(api, case, **options):
    reply = api.recall(case["query"], user_id=case["user_id"], budget_tokens=2000, **options)
    assert reply["degraded"] == []
    return [item["id"] for item in reply["items"]]


def residue(api, words):
    """The tables in which each word is found."""
    tables = {table: json.dumps(rows, ensure_ascii=False).lower() for table, rows in api.dump().items()}
    return {word: found for word in words if (found := [table for table, text in tables.items() if word in text])}


def finish_work(api, then):
    for _ in range(2):  # a summary waits for the extraction before it
        then.shift(timedelta(hours=1))
        api.tick()


def test_the_first_release_is_among_those_checked():
    assert "0.1.0" in [folder.name for folder in FOLDERS]


# Listed


def test_every_memory_message_and_history_is_listed_as_it_was(api, release, loaded):
    assert [row["user_id"] for row in api.request("GET", "/v1/admin/users").body["users"]] == sorted(release.users)
    in_order = list if loaded == "migrated" else sorted  # an import stores past versions first
    for user_id, was in release.users.items():
        memories = pages(api, "memories", "memories", user_id=user_id, status="all")
        messages = pages(api, "messages", "messages", user_id=user_id)
        assert in_order(memory["id"] for memory in memories) == in_order(was["memories"])
        assert in_order(message["id"] for message in messages) == in_order(was["messages"])
        for kind, items in (("memory", memories), ("message", messages)):
            released = release.listed(user_id, kind)
            for item in items:
                assert_same(item, released[item["id"]])
        for memory_id, ids in was["histories"].items():
            versions = pages(api, f"memories/{memory_id}/history", "versions", user_id=user_id)
            assert [version["id"] for version in versions] == ids
        counts = was["stats"] if loaded == "migrated" else {n: was["stats"][n] for n in ("memories", "messages")}
        assert_same(api.get("stats", user_id=user_id), counts)


def test_a_new_export_holds_every_released_record(api, release, loaded):
    def name(record):
        return record["type"], record.get("session_id"), record.get("id")

    for user_id, records in release.exports.items():
        found = {name(record): record for record in pages(api, "export", "records", user_id=user_id)}
        for record in records:
            assert_same(found[name(record)], {field: value for field, value in record.items() if field != "format"})


# Recalled


def test_words_of_every_script_find_their_items(api, release, loaded):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="none")
    for case in release.cases("words"):
        standing = [m for m in release.records(case["user_id"], "memory") if m["pinned"] or m["kind"] == "instruction"]
        # Room for the memory and the message that it quotes, so that nothing is there just because it fits.
        assert case["id"] in recalled(api, case, limit=len(standing) + 2), case
    for case in release.cases("pinned"):
        assert case["id"] in recalled(api, case | {"query": "anything else"})


def test_vectors_find_what_words_do_not(api, model, release, loaded):
    api.work()
    cases = release.cases("meanings")
    for case in cases:
        assert case["id"] not in recalled(api, case, limit=1)
    model.synonyms = {case["query"]: case["means"] for case in cases}
    api.configure()  # forgets the queries' vectors
    for case in cases:
        assert recalled(api, case, limit=1) == [case["id"]]


def test_stored_text_is_not_embedded_again(api, model, release, migrated, then):
    # With no chat model, since an extraction embeds its messages as a query.
    api.configure(OPENAI_BASE_URL=None, FAST_MEMORY_EMBEDDING_URL=model.url)
    finish_work(api, then)
    cases = release.cases("meanings")
    model.synonyms = {case["query"]: case["means"] for case in cases}
    for case in cases:
        assert recalled(api, case, limit=1) == [case["id"]]
    embedded = [text for request in model.requests["embedding"] for text in request["input"]]
    history = {m["content"] for m in api.dump()["memories"] if m["ended_at"]}  # it had no vectors
    catalog = tuple(entry["title"] for entry in api.request("GET", "/v1/knowledge").body["entries"])  # nor had it
    embedded = [text for text in embedded if text not in history and not text.startswith(catalog)]
    expected = release.cases("unembedded") + [case["query"] for case in cases]
    assert len(embedded) == len(expected), embedded
    assert all(any(part in text for text in embedded) for part in expected), embedded


def test_restricted_items_stay_restricted(api, release, loaded):
    for case in release.cases("restricted"):
        assert set(case["ids"]).isdisjoint(recalled(api, case, **case["hidden"])), case
        if case["shown"] is not None:
            assert case["ids"][0] in recalled(api, case, **case["shown"]), case


def test_summaries_come_with_their_conversations(api, release, loaded):
    summaries = [(user_id, record) for user_id in release.users for record in release.records(user_id, "conversation")]
    assert summaries
    for user_id, record in summaries:
        assert api.recall("so far", user_id=user_id, session_id=record["session_id"])["summary"] == record["summary"]


def test_what_expired_cannot_be_read_and_is_swept(api, release, migrated):
    cases = release.cases("expired")
    for case in cases:
        assert api.request("GET", f"/v1/memories/{case['id']}", user_id=case["user_id"]).status == 404
        assert case["id"] not in recalled(api, case)
    assert api.expire()["memories"] == sum(not case["swept"] for case in cases)


# Retried


def test_idempotency_keys_replay_and_store_nothing(api, model, release, migrated):
    for case in release.cases("idempotent"):
        before, first = held(api, case["body"]["user_id"]), case["reply"]
        again = api.post(case["route"], headers={"Idempotency-Key": case["key"]}, **case["body"])
        assert again.status == 200, (case["key"], again.body)
        names = ("results", "messages_stored") if case["route"] == "remember" else ("answer", "memory_ids")
        assert_same(again.body, {name: first[name] for name in names})
        assert held(api, case["body"]["user_id"]) == before
    assert model.requests["answer"] + model.requests["extraction"] == []


def test_idempotency_keys_refuse_a_different_request(api, release, migrated):
    cases = [case for case in release.cases("idempotent") if case["other"]]
    assert {case["route"] for case in cases} == {"remember", "answer"}
    for case in cases:
        before = held(api, case["body"]["user_id"])
        reply = api.post(case["route"], headers={"Idempotency-Key": case["key"]}, **case["body"] | case["other"])
        assert (reply.status, reply.body["error"]["code"]) == (409, "conflict")
        assert held(api, case["body"]["user_id"]) == before


def test_a_chat_turn_that_is_sent_again_is_stored_once(api, model, release, loaded):
    for case in release.cases("chats"):
        before = api.messages(user_id=case["user_id"])
        model.script("answer", case["answer"])
        assert api.request("POST", "/v1/chat/completions", case["body"], headers=case["headers"]).status == 200
        assert api.messages(user_id=case["user_id"]) == before


def test_a_second_import_adds_nothing_and_tombstones_hold(api, release, loaded):
    before = {user_id: held(api, user_id) for user_id in release.users}
    deleted = [(case["user_id"], case["records"]) for case in release.cases("deleted")]
    for user_id, records in [*deleted, *release.exports.items()]:
        report = import_records(api, user_id, records)
        assert (report["memories"], report["messages"], report["refused"]) == (0, 0, [])
        assert held(api, user_id) == before[user_id]
    for case in release.cases("closed"):
        older = api.remember("An older value", case["user_id"], key=case["key"], value="older", observed_at=LONG_AGO)
        assert older["outcome"] == "historical"


def test_pending_work_completes_and_failed_work_does_after_a_retry(api, model, release, loaded, then):
    cases = release.cases("unextracted")
    model.always["extraction"] = lambda request: facts(
        *(case["fact"] for case in cases if case["fact"]["quote"] in text_of(request))
    )

    def extracted():
        return [api.contents(user_id=case["user_id"]).count(case["fact"]["content"]) for case in cases]

    assert extracted() == [0] * len(cases)
    finish_work(api, then)
    assert extracted() == [0 if case["failed"] else 1 for case in cases]
    for user_id in release.users:
        assert api.post("retry", user_id=user_id).status == 200
    finish_work(api, then)
    assert extracted() == [1] * len(cases)
    for user_id in release.users:
        assert_same(api.get("stats", user_id=user_id), {"pending": 0, "failed": 0})
    if loaded == "migrated":  # an export does not say that a summary is owed
        for case in release.cases("owed_summaries"):
            assert api.recall("so far", **case)["summary"]


# Forgotten


def test_a_forget_by_id_key_or_conversation_leaves_no_residue(api, release, loaded):
    api.work()
    cases = release.cases("forgets")
    assert {name for case in cases for name in case["target"]} == {"ids", "keys", "session_id"}
    for case in cases:
        assert list(residue(api, case["gone"])) == case["gone"]
        api.forget(user_id=case["user_id"], **case["target"])
        assert residue(api, case["gone"]) == {}


def test_a_previewed_forget_can_be_confirmed(api, model, release, migrated):
    for case in release.cases("previews"):
        assert list(residue(api, case["gone"])) == case["gone"]
        model.script("answer", calls("forget_memory", ids=[case["id"]], confirm=True), "Done")
        api.answer("Yes", user_id=case["user_id"], session_id=case["session_id"])
        assert residue(api, case["gone"]) == {}


def test_erasing_a_user_takes_all_their_rows_and_no_others(api, release, loaded):
    api.work()
    left = api.dump()
    for user_id in release.users:
        assert any(row.get("user_id") == user_id for rows in left.values() for row in rows)
        api.forget(user_id=user_id, all=True)
        left = {table: [row for row in rows if row.get("user_id") != user_id] for table, rows in left.items()}
        assert api.dump() == left
    assert residue(api, [word for case in release.cases("forgets") for word in case["gone"]]) == {}


# Marks


def test_only_what_has_ended_is_still_outdated(api, release, loaded):
    if release.folder.name == "0.1.0":
        assert release.listed("joost", "message")["mother"]["outdated_at"]
    marked = {m["id"] for m in pages(api, "messages", "messages", user_id="joost") if m["outdated_at"]}
    assert "mother" not in marked and {"utrecht", "choir"} <= marked
    for query, still_true in (("mother", "My mother lives in Utrecht"), ("sister", "My sister keeps bees")):
        context = api.recall(query, user_id="joost")["context"]
        assert any(still_true in line and "outdated" not in line for line in context.splitlines())
