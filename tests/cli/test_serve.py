import http.client
import json
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import psutil
import pytest
import urllib3

from fast_memory import Client
from fast_memory.adapters.aws import aws_client
from fast_memory.client import ServiceError
from tests.cli.running import has_ended, run, serving, starting, wait_until
from tests.support.fake_model import facts


@pytest.fixture(scope="module")
def with_model(tmp_path_factory, model_server):
    """Its AWS profile does not exist, so the cache works only if the account is left alone."""
    account = {"AWS_PROFILE": "production", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "true"}
    own = {"FAST_MEMORY_API_KEY": "the-owners-key", "POWERTOOLS_LOG_LEVEL": "INFO"}
    with serving(tmp_path_factory.mktemp("home"), OPENAI_BASE_URL=model_server.url, **account, **own) as running:
        yield running


def contents(client, user_id):
    return sorted(memory["content"] for memory in client.memories(user_id))


def test_it_makes_a_key_for_each_role_unless_the_owner_brings_the_service_key(served, with_model):
    for role in ("reader", "support"):
        key = (served.home / f"{role}-key").read_text().strip()
        assert key in (served.home / "serve.log").read_text()
        with Client(served.url, key) as client:
            assert client.access()["role"] == role
    assert not list(with_model.home.glob("*-key"))


def test_it_shows_the_key_that_it_made_and_keeps_it_private(served):
    assert f"{served.url}/ui#key={served.api_key}" in (served.home / "serve.log").read_text()
    assert [(served.home / name).stat().st_mode & 0o777 for name in ("api-key", "serve.json")] == [0o600, 0o600]
    with Client(served.url, "another") as stranger, pytest.raises(ServiceError) as refusal:
        stranger.stats("ana")
    assert refusal.value.status == 401


def test_it_shows_neither_the_owners_key_nor_a_users_words(with_model):
    with_model.client.remember("quiet@example.com", "Collects antique thimbles")
    with_model.client.recall("quiet@example.com", "thimbles")
    log = (with_model.home / "serve.log").read_text()
    assert "POST /v1/recall" in log
    assert not re.search("the-owners-key|thimbles|quiet@example", log)


def test_text_and_ids_survive_the_trip_through_http(served):
    user_id = "a/b?c=d,e&f %2F+花"
    [result] = served.client.remember(user_id, "我对花生过敏 🥜")["results"]
    assert served.client.get(user_id, result["memory"]["id"])["content"] == "我对花生过敏 🥜"


def test_it_serves_the_inspector(served):
    with urllib3.PoolManager() as pool:
        page = pool.request("GET", served.url + "/ui")
    assert (page.status, page.headers["content-type"].split(";")[0]) == (200, "text/html")


@pytest.mark.parametrize("how", ["announced", "sent", "chunked"])
def test_an_oversized_body_is_refused_in_the_apis_format(served, how):
    connection = http.client.HTTPConnection(served.url.removeprefix("http://"), timeout=30)
    if how == "announced":  # the reply comes though the body never does
        connection.request("POST", "/v1/remember", headers={"Content-Length": str(10**10)})
    else:
        connection.request("POST", "/v1/remember", b" " * 9_000_000 if how == "sent" else iter([b" " * 10**6] * 9))
    reply = connection.getresponse()
    assert (reply.status, json.load(reply)["error"]["code"]) == (413, "too_large")
    connection.close()


def test_a_catalog_may_be_larger_than_any_other_body(served):
    connection = http.client.HTTPConnection(served.url.removeprefix("http://"), timeout=30)
    connection.request("PUT", "/v1/knowledge", b" " * 9_000_000)
    with connection.getresponse() as reply:
        assert reply.status == 401  # it reached the handler
    connection.close()


def test_twenty_identical_questions_at_once_make_one_model_call(with_model, model):
    with_model.client.remember("twenty", "Plays the cello")
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda _: with_model.client.answer("twenty", "What do I play?"), range(20)))
    assert len(model.requests["answer"]) == 1
    assert [reply["cached"] for reply in replies].count(True) == 19


def test_32_requests_are_served_at_once_each_from_its_own_user(with_model, model):
    everyone = Barrier(32)

    def once_all_have_arrived(_request):
        everyone.wait(20)

    model.always["answer"] = once_all_have_arrived

    def ask(number):
        with_model.client.remember(f"many-{number}", f"Has locker number {number}")
        return re.findall(r"locker number (\d+)", with_model.client.answer(f"many-{number}", "My locker?")["answer"])

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(ask, range(32))) == [[str(number)] for number in range(32)]
    assert not everyone.broken


def test_the_queue_turns_a_conversation_into_memory(with_model, model):
    model.script("extraction", facts({"content": "Keeps bees", "quote": "I keep bees"}))
    with_model.client.remember("queued", messages=[{"role": "user", "content": "I keep bees"}], end_session=True)
    assert wait_until(lambda: contents(with_model.client, "queued")) == ["Keeps bees"]


def test_chat_shows_what_was_recalled_and_learned(with_model, model):
    with_model.client.remember("chatty", {"content": "Lives in Lisbon", "key": "home.city", "value": "Lisbon"})
    model.script("answer", "Noted.\n  learned   a lie \x1b[2J")
    moved = {"content": "Lives in Oslo", "quote": "I live in Oslo", "key": "home.city", "value": "Oslo"}
    model.script("extraction", facts(moved))
    chat = run(with_model.home, "chat", "--user", "chatty", stdin="I live in Oslo now\n")
    assert chat.stdout.splitlines()[2:] == [
        "you> I live in Oslo now",
        "  recalled  Lives in Lisbon",
        "assistant> Noted.",
        "             learned   a lie \\x1b[2J",
        "  learned   Lives in Oslo",
        "  replaced  Lives in Lisbon",
    ]


def test_it_finishes_its_requests_and_leaves_no_process_and_its_data_survives(tmp_path, model):
    asked, stopping = Event(), Event()

    def once_it_is_stopping(_request):
        asked.set()
        stopping.wait(30)
        return "Goodbye"

    model.always["answer"] = once_it_is_stopping
    with serving(tmp_path, OPENAI_BASE_URL=model.url) as first, ThreadPoolExecutor(1) as pool:
        first.client.remember("ana", "Plays the cello")
        family = psutil.Process(first.process.pid).children(recursive=True)
        under_way = pool.submit(first.client.answer, "ana", "What do I play?")
        asked.wait(30)
        first.process.send_signal(signal.SIGINT)
        wait_until(lambda: not (tmp_path / "serve.json").exists())
        stopping.set()
        assert under_way.result()["answer"] == "Goodbye"
        assert first.process.wait(30) == 0
    assert family
    assert all(map(has_ended, family))

    # The embedding model is not on disk and cannot be fetched.
    offline = {"FAST_MEMORY_EMBEDDING_MODEL": "", "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    with serving(tmp_path, **offline) as second:
        assert second.api_key == first.api_key
        recalled = second.client.recall("ana", "cello", explain=True)  # or it needs no vector
        assert [item["content"] for item in recalled["items"]] == ["Plays the cello"]
        assert recalled["degraded"] == ["embeddings"]
        family = psutil.Process(second.process.pid).children(recursive=True)
        second.process.kill()
    wait_until(lambda: all(map(has_ended, family)))

    # The killed server's address is still on file, and a command is not misled by it.
    assert "Plays the cello" in run(tmp_path, "list", "--user", "ana").stdout
    assert not (tmp_path / "postgres/cluster/data/postmaster.pid").exists()


def test_a_hang_up_during_the_first_start_leaves_no_process(tmp_path):
    with starting(tmp_path) as process:
        wait_until((tmp_path / "postgres/cluster").exists)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGHUP)
        assert process.wait(60) == 0
    assert all(map(has_ended, family))
    assert not (tmp_path / "postgres/cluster/data/postmaster.pid").exists()


def test_it_uses_the_owners_database_and_cache_and_runs_the_schedule(api, tmp_path, database_url, cache_environment):
    api.remember("Is at gate 12", "ana", ttl_seconds=60)
    api.remember("Plays the cello", "ana")
    api.sql("UPDATE memories SET expires_at = now() - interval '1 hour' WHERE expires_at IS NOT NULL")
    with serving(tmp_path, FAST_MEMORY_DATABASE_URL=database_url, **cache_environment) as running:
        wait_until(lambda: len(api.sql("SELECT to_json(id) FROM memories")) == 1)
        assert [running.client.answer("ana", "cello?")["cached"] for _ in range(2)] == [False, True]
    assert aws_client("dynamodb").scan(TableName=cache_environment["FAST_MEMORY_CACHE_TABLE"])["Count"] > 0
    assert not (tmp_path / "postgres/cluster").exists()


def test_a_second_serve_on_the_same_data_is_refused(served, invoke):
    result = invoke("serve", "--port", "0")
    assert result.exit_code == 1
    assert f"already running at {served.url}" in result.stderr


def test_a_port_in_use_is_named(invoke, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = invoke("serve", "--port", port, FAST_MEMORY_HOME=tmp_path)
    assert result.exit_code == 1
    assert f"port {port}: Address already in use" in result.stderr


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("FAST_MEMORY_TEMPERATURE", "warm", "FAST_MEMORY_TEMPERATURE"),
        ("FAST_MEMORY_DATABASE_URL", "mysql://ana:hunter2@127.0.0.1/x", "postgresql://"),
        ("FAST_MEMORY_DATABASE_URL", "postgresql://ana:hunter2@127.0.0.1:9/x", "FAST_MEMORY_DATABASE_URL"),
        ("FAST_MEMORY_KNOWLEDGE_DIR", ".", "profile.yaml"),
        ("FAST_MEMORY_HOME", "profile.yaml", "FAST_MEMORY_HOME"),
    ],
)
def test_a_bad_setting_stops_start_up_with_one_line(invoke, tmp_path, database_url, name, value, named):
    (tmp_path / "profile.yaml").write_text("keys: [")
    settings = {"FAST_MEMORY_HOME": tmp_path, "FAST_MEMORY_DATABASE_URL": database_url, name: value}
    result = invoke("serve", "--port", "0", **settings)
    [line] = result.stderr.splitlines()
    assert (result.exit_code, named in line, "hunter2" in line) == (1, True, False)
