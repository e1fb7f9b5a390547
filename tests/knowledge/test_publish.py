"""Replacing the catalog while the service runs."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from fast_memory.adapters.postgres_wire import Connection
from fast_memory.catalog import versions
from fast_memory.client import ServiceError, routes
from fast_memory.limits import MAX_CATALOG_ENTRIES
from fast_memory_cli.main import main
from tests.client.live import client  # noqa: F401
from tests.openai_api.conftest import sdk, url  # noqa: F401
from tests.support.fake_model import Raw, text_of
from tests.support.harness import USER, at_once, user

QUESTION = "How much is the Cargo One?"


@pytest.fixture(autouse=True)
def profile_that_names_no_entry(api):
    api.use_profile(briefings={}, keys={})


def cargo(price):
    return {"key": "c1", "title": "Cargo One", "text": f"It costs {price} euros."}


def numbered(count, start=0):
    return [{"key": f"p{n}", "title": f"Widget {n}"} for n in range(start, start + count)]


def put(api, entries, **place):
    return api.request("PUT", "/v1/knowledge", {"entries": entries, **place})


def in_use(api, **query):
    return api.request("GET", "/v1/knowledge", **query).body


def keys(entries):
    return [entry["key"] for entry in entries]


def system_message(request):
    return request["messages"][0]["content"]


def test_the_folder_serves_until_a_catalog_is_published_and_after_it_is_withdrawn(api, clock):
    folder = in_use(api)
    assert (folder["source"], folder["count"], folder["published_at"]) == ("folder", 31, None)
    published = put(api, [cargo(79)]).body
    assert (published["source"], published["count"], published["upload"]) == ("published", 1, None)
    assert published["published_at"].startswith("2030-06-12")

    api.configure()  # a new process
    assert in_use(api)["version"] == published["version"] != folder["version"]
    assert api.request("GET", "/v1/knowledge/c1").body == cargo(79) | {"aliases": [], "data": {}}
    assert api.request("GET", "/v1/knowledge/daypack").status == 404
    assert api.recall("Any soup?", knowledge_keys=["daypack"])["unknown_knowledge_keys"] == ["daypack"]

    assert api.request("DELETE", "/v1/knowledge").body["source"] == "folder"
    assert in_use(api) == folder
    assert api.dump()["catalog_entries"] == api.dump()["catalog_pages"] == []


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"key": "p0"}, "entry 3 ('p0'): the key 'p0' is already used by entry 1"),
        ({"title": "No key"}, "entry 3: the key is empty"),
        ({"key": "x", "price": 3}, "your own fields go inside data"),
        ({"key": "x", "data": {"low": 2, "high": 1}}, "low (2) is above high (1)"),
        ("x", "must be an object"),
    ],
)
def test_one_bad_entry_changes_nothing(api, bad, message):
    put(api, [cargo(79)])
    before = api.dump()
    refused = put(api, [*numbered(2), bad])
    assert refused.status == 422 and message in refused.error
    assert api.dump() == before


def test_a_field_that_is_set_twice_is_refused(api):
    refused = api.request("PUT", "/v1/knowledge", b'{"entries": [{"key": "a", "text": "1", "text": "2"}]}')
    assert (refused.status, refused.error) == (422, "entry 'a': 'text' is set twice")


def test_a_catalog_must_have_the_entries_that_the_profile_names(api):
    api.use_profile(briefings={}, keys={"bike": {"knowledge_keys": ["daypack"]}})
    assert "'daypack'" in put(api, [cargo(79)]).error
    assert in_use(api)["source"] == "folder"
    assert put(api, [{"key": "daypack"}]).status == 200


def test_parts_count_only_once_all_have_come_and_may_be_repeated(api):
    upload = put(api, numbered(30), total=70).body["upload"]
    second = {"upload": upload, "offset": 30}
    assert put(api, numbered(10, 60), upload=upload, offset=60).status == 409
    assert "entry 31 ('p29'): the key 'p29' is already used by entry 30" in put(api, numbered(30, 29), **second).error
    assert put(api, numbered(41, 30), **second).status == 422
    assert [put(api, numbered(30, 30), **second).body["source"] for _ in range(2)] == ["folder"] * 2
    assert api.recall("Widget 3")["knowledge"] == []
    last, again = (put(api, numbered(10, 60), upload=upload, offset=60).body for _ in range(2))
    assert last == again and (last["count"], last["upload"]) == (70, None)
    assert keys(api.recall("Widget 3, Widget 33 or Widget 63?")["knowledge"]) == ["p3", "p33", "p63"]
    assert put(api, numbered(1), upload="unheard-of", offset=1).status == 404


def test_an_upload_that_is_never_finished_is_cleared_away(api, clock):
    put(api, numbered(3), total=5)
    clock.shift(25 * 3600)
    put(api, [cargo(79)])
    assert (keys(api.dump()["catalog_entries"]), api.dump()["catalog_uploads"]) == (["c1"], [])


def test_more_than_the_limit_is_refused_before_any_entry_is_read(api):
    for refused in (put(api, [None] * (MAX_CATALOG_ENTRIES + 1)), put(api, [None], total=MAX_CATALOG_ENTRIES + 1)):
        assert (refused.status, refused.error) == (413, "entries: 50,001 is over the limit of 50,000 in a catalog")
    assert put(api, numbered(1), total=MAX_CATALOG_ENTRIES).status == 200


def test_the_client_sends_parts_and_a_new_process_reads_little_of_them(api, client, monkeypatch):  # noqa: F811
    monkeypatch.setattr(routes, "_PART_BYTES", 30_000)
    with pytest.raises(ServiceError, match="entry 3001"):
        client.publish([*numbered(3_000), {"key": ""}])
    assert client.catalog()["source"] == "folder"
    assert client.publish(numbered(3_000))["count"] == 3_000
    assert keys(client.entries()) == keys(numbered(3_000))

    api.configure()
    rows, read = [], versions._PublishedCatalog._read
    monkeypatch.setattr(versions._PublishedCatalog, "_read", lambda *given: rows.append(read(*given)) or rows[-1])
    assert keys(api.recall("What is the Widget 2718?")["knowledge"]) == ["p2718"]
    assert len(json.dumps(rows)) < len(json.dumps(api.dump()["catalog_pages"])) / 5
    assert client.unpublish()["source"] == "folder"


def test_pages_and_search(api):
    put(api, [{"key": "lock", "text": "Fits the Cargo One"}, cargo(79), *numbered(2)])
    first = in_use(api, limit=3)
    assert keys(first["entries"] + in_use(api, cursor=first["next_cursor"])["entries"]) == ["lock", "c1", "p0", "p1"]
    found = {query: keys(in_use(api, query=query)["entries"]) for query in ("cargos", "P1", "cargo widget", "?")}
    assert found == {"cargos": ["c1", "lock"], "P1": ["p1"], "cargo widget": [], "?": []}
    put(api, [])
    assert api.request("GET", "/v1/knowledge", cursor=first["next_cursor"]).status == 409


def test_a_cached_answer_goes_with_its_entry_and_outlasts_other_changes(api, model):
    put(api, [cargo(79)])
    assert [api.answer(QUESTION)["cached"] for _ in range(2)] == [False, True]
    put(api, [cargo(89)])
    assert not api.answer(QUESTION)["cached"] and "89 euros" in text_of(model.requests["answer"][-1])
    put(api, [cargo(89), *numbered(3)])
    assert api.answer(QUESTION)["cached"]


def test_a_cached_answer_is_one_round_trip_with_one_query(api, monkeypatch):
    put(api, [cargo(79)])
    api.answer(QUESTION)
    batches, run = [], Connection.run_batch
    monkeypatch.setattr(Connection, "run_batch", lambda *given: batches.append(given[1]) or run(*given))
    assert api.answer(QUESTION)["cached"]
    (batch,) = batches
    assert sum("FROM" in statement.text for statement in batch) == 1


ASKERS = {
    "answer": lambda api: api.answer(QUESTION),
    "session": lambda api: api.answer(QUESTION, session_id="s"),
    "responses": lambda api: api.request("POST", "/v1/responses", {"user": USER, "input": QUESTION}).body,
    "chat": lambda api: api.request("POST", "/v1/chat/completions", {"user": USER, "messages": [user(QUESTION)]}).body,
}


@pytest.mark.parametrize("route", ASKERS)
def test_an_answer_that_a_publish_overtakes_is_made_again(api, model, route):
    put(api, [cargo(79)])
    model.script("answer", lambda request: put(api, [cargo(89)]) and system_message(request), system_message)
    reply = json.dumps([ASKERS[route](api), api.messages()])
    assert "89 euros" in reply and "79 euros" not in reply


def test_so_is_a_stream_that_has_not_begun(api, model, sdk):  # noqa: F811
    put(api, [cargo(79)])
    model.script("answer", lambda request: put(api, [cargo(89)]) and system_message(request), system_message)
    with sdk.responses.stream(model="m", user=USER, input=QUESTION) as events:
        reply = events.get_final_response().output_text
    assert "89 euros" in reply and "79 euros" not in reply


def test_a_recall_that_a_publish_overtakes_sees_one_version(api, monkeypatch):
    put(api, [cargo(79), {"key": "lock", "text": "old"}])
    waiting, numbered = [[{"key": "lock", "text": "new"}, cargo(89)]], versions._PublishedCatalog.numbered

    def after_a_publish(catalog, numbers):
        while waiting:
            put(api, waiting.pop())
        return numbered(catalog, numbers)

    monkeypatch.setattr(versions._PublishedCatalog, "numbered", after_a_publish)
    entries = api.recall(QUESTION, knowledge_keys=["lock"])["knowledge"]
    assert [entry["text"] for entry in entries] == ["new", "It costs 89 euros."]


def test_of_several_publishes_at_once_one_is_left_whole(api):
    statuses = at_once(4, lambda n: put(api, [entry | {"text": str(n)} for entry in numbered(50)]).status)
    assert statuses == [200] * 4
    assert len({entry["text"] for entry in in_use(api)["entries"]}) == 1
    assert len(api.dump()["catalog_entries"]) == 50


def test_readings_are_labelled_against_the_published_range(api):
    api.remember("The pH is 8", value=8, knowledge_keys=["ph"])
    for high, label in ((7.5, " high: "), (8.5, " in range: ")):
        put(api, [{"key": "ph", "data": {"high": high}}])
        assert label in api.recall("pH")["context"]


def embedded(model):
    return [text for request in model.requests["embedding"] for text in request["input"]]


def test_a_large_catalog_is_embedded_in_the_background_and_no_text_twice(api, model):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    model.synonyms = {"burglar": "theft"}
    entries = [*numbered(300), {"key": "t", "title": "Theft"}]
    put(api, entries)
    assert api.answer("A burglar!")["knowledge_keys"] == []
    api.work()
    assert api.answer("A burglar!")["close_knowledge_keys"] == ["t"]

    model.requests.clear()
    put(api, [cargo(79), *entries])
    api.work()
    assert embedded(model) == ["Cargo One. It costs 79 euros."]
    assert api.answer("A burglar!")["close_knowledge_keys"] == ["t"]
    assert len(api.dump()["catalog_vectors"]) == 302


def test_publishing_does_not_need_the_embedder(api, model):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    model.always["embedding"] = Raw(500)
    assert put(api, [cargo(79)]).status == 200
    api.work()
    assert api.dump()["catalog_vectors"] == []
    del model.always["embedding"]
    api.tick()
    assert len(api.dump()["catalog_vectors"]) == 1


def test_the_command_publishes_an_export_and_withdraws_it(api, live, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return CliRunner().invoke(main, ["publish", *map(str, arguments)])

    assert run(Path(__file__).with_name("samples") / "shopify.csv").output.startswith("Published 2 entries")
    (tmp_path / "empty").mkdir()
    assert "nothing was published" in run("empty").output
    assert keys(api.recall("Do you have linen shirts?")["knowledge"]) == ["linen-shirt"]
    assert run("--withdraw").output == "The folder's catalog is in use, with 31 entries.\n"
