"""A stack with DatabasePauses leaves an idle database alone, and waits for one that is waking."""

import pytest

from fast_memory import deadline
from fast_memory.adapters import postgres
from fast_memory.service import service
from tests.cli.running import wait_until
from tests.deploy.stack import Stack
from tests.promises.network import Relay
from tests.support.fake_model import Raw, facts

MINUTE, HOUR = 60, 3_600


@pytest.fixture
def link(api, aws, database_url, clock):
    """The way to Postgres."""
    table = aws.table(Stack().properties("ScheduleTable"))
    with Relay(database_url) as relay:
        api.configure(
            FAST_MEMORY_DATABASE_URL=relay.url,
            FAST_MEMORY_SCHEDULE_TABLE=table,
            FAST_MEMORY_CACHE_TABLE=None,
            AWS_ENDPOINT_URL_DYNAMODB=aws.url,
        )
        yield relay


@pytest.fixture
def touches_after(api, link, clock):
    """Whether a run of the schedule, so many seconds later, sends Postgres anything."""

    def run(seconds):
        clock.shift(seconds)
        before = link.bytes_passed_on
        assert api.tick()["complete"]
        return link.bytes_passed_on > before

    return run


def test_an_idle_database_is_touched_once_after_its_last_use_and_then_once_a_day(api, touches_after):
    api.remember("Plays the cello")
    assert [touches_after(5 * MINUTE) for _ in range(3)] == [True, False, False]
    assert [touches_after(seconds) for seconds in (22 * HOUR, HOUR, 5 * MINUTE)] == [False, True, False]


def test_a_write_just_after_a_run_is_not_missed(api, touches_after, clock):
    api.remember("Plays the cello")
    assert touches_after(1)
    api.remember("Is at gate 12", ttl_seconds=60)  # too soon for a note of its own
    assert touches_after(5 * MINUTE)
    assert [row["content"] for row in api.dump()["memories"]] == ["Plays the cello"]


def test_an_expiry_wakes_it_at_its_time(api, touches_after):
    api.remember("Is at gate 12", ttl_seconds=2 * HOUR)
    assert [touches_after(seconds) for seconds in (5 * MINUTE, HOUR, HOUR, HOUR)] == [True, False, True, False]
    assert api.dump()["memories"] == []


def test_so_does_an_idle_conversation_until_its_facts_are_extracted(api, model, touches_after):
    api.use_profile(extraction={"idle_minutes": 60})
    model.script("extraction", Raw(500), facts({"content": "Owns kayaks", "quote": "I own kayaks"}))
    api.say("I own kayaks")
    assert [touches_after(seconds) for seconds in (5 * MINUTE, 30 * MINUTE, 30 * MINUTE)] == [True, False, True]
    assert [touches_after(5 * MINUTE) for _ in range(3)] == [True, True, False]
    assert api.contents() == ["Owns kayaks"]


@pytest.mark.parametrize("rule", ["messages_days", "history_days"])
def test_so_does_retention(api, touches_after, rule):
    api.use_profile(retention={rule: 1})
    api.remember("Old", key="k")
    api.remember("New", key="k")
    api.say("Hello", extract="never")
    assert [touches_after(seconds) for seconds in (5 * HOUR, 18 * HOUR, 2 * HOUR)] == [True, False, True]
    assert len(api.contents(status="all") + api.messages()) == 2


def test_so_does_a_new_embedding_model(api, touches_after):
    api.remember("Plays the cello")
    assert [touches_after(5 * MINUTE) for _ in range(2)] == [True, False]
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    assert touches_after(5 * MINUTE) and len(api.dump()["vectors"]) == 1


def test_without_the_table_requests_work_and_the_schedule_runs(api, aws, touches_after):
    aws.is_up = False
    api.remember("Plays the cello")
    assert [touches_after(5 * MINUTE) for _ in range(2)] == [True, True]


def test_requests_share_a_note(api, aws, link):
    aws.calls.clear()
    for n in range(3):
        api.remember(f"Note {n}")
    assert [action for action, _ in aws.calls] == ["dynamodb:PutItem"]


def test_the_server_closes_an_idle_connection_and_the_next_request_makes_another(api, link, database_url):
    assert api.sql("SELECT to_json(current_setting('idle_session_timeout'))") == ["1min"]
    (pid,) = api.sql("SELECT to_json(pg_backend_pid()) FROM set_config('idle_session_timeout', '1ms', false)")
    observer = postgres.Database(lambda _: database_url)
    is_open = postgres.Statement("SELECT FROM pg_stat_activity WHERE pid = :pid", {"pid": pid})
    wait_until(lambda: not observer.get(is_open.reading(bool)))
    observer.close()
    assert api.remember("Plays the cello")["outcome"] == "created"


def test_the_schedule_leaves_no_connection_open(api, link, monkeypatch):
    opened, connect = [], postgres.connect
    monkeypatch.setattr(postgres, "connect", lambda *given: opened.append(connect(*given)) or opened[-1])
    discard = postgres.Connection.discard
    monkeypatch.setattr(postgres.Connection, "discard", lambda self: (opened.remove(self), discard(self)))
    api.expire()
    assert link.bytes_passed_on and opened == []


@pytest.mark.parametrize("state", ["down", "silent"])
@pytest.mark.parametrize(("pauses", "status"), [(True, 200), (False, 503)])
def test_a_request_waits_for_a_database_that_is_waking(api, link, monkeypatch, state, pauses, status):
    def is_awake_by_now(_):
        link.state = "up"
        monkeypatch.setattr(postgres, "_HELD_SECONDS", 20)

    if not pauses:
        api.configure(FAST_MEMORY_SCHEDULE_TABLE=None)
    monkeypatch.setattr(postgres, "CONNECT_SECONDS", 0.5)
    monkeypatch.setattr(postgres, "_HELD_SECONDS", 0.5)
    monkeypatch.setattr(postgres, "sleep", is_awake_by_now)
    link.state = state
    assert api.post("remember", memories=[{"content": "Plays the cello"}]).status == status


def test_it_does_not_wait_past_its_deadline_or_for_a_wrong_name(api, link, monkeypatch):
    monkeypatch.setattr(postgres, "sleep", lambda _: pytest.fail("it waited"))
    link.state = "down"
    with deadline.within(1), pytest.raises(postgres.DatabaseUnavailable):
        service().database.run()
    link.state = "up"
    api.configure(FAST_MEMORY_DATABASE_URL=link.url.replace("/postgres?", "/missing?"))
    assert "no such database" in api.post("recall", query="cello").body["error"]["message"]
