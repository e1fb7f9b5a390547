"""Really restores the tables, and replays the erasure log."""

import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from fast_memory import deadline
from fast_memory.adapters import erasure_log
from fast_memory.forget import replay as replay_module
from fast_memory.service import service
from fast_memory_cli.local import gateway
from fast_memory_cli.main import main
from tests.deploy.stack import Stack
from tests.promises.residue import extract_my_facts, holds, tables_with
from tests.support.harness import assistant, user

SAID = [user("My town is Zwolle. My pet is Biscuit.", id="first-words"), assistant("So your town is Zwolle.")]
ASKING = "Please forget what I said about my town."
DAY = 86_400


def restore(api, backup):
    for table, rows in backup.items():
        api.sql(f"DELETE FROM {table}")
        api.sql(
            f"INSERT INTO {table} SELECT * FROM json_populate_recordset(CAST(NULL AS {table}), :rows)",
            rows=json.dumps(rows),
        )


def replay(**event):
    return gateway.function("expire").handler({"replay_erasures": True, **event}, None)


def without_secrets(api):
    dump = api.dump()
    return dump | {"users": sorted((row | {"secret": None} for row in dump["users"]), key=lambda row: row["user_id"])}


def log_files():
    return list(Path(os.environ["FAST_MEMORY_ERASURE_LOG_DIR"]).iterdir())


def town(api, **query):
    return api.get("memories", key="town", **query)["memories"][0]["id"]


def extract(api):
    api.post("remember", session_id="moving-day", end_session=True)
    api.tick()


def by_tool(api):
    for turn, arguments in enumerate([{"ids": [town(api)]}, {"confirm": True}]):
        api.post("tools/call", name="forget_memory", arguments=arguments, session_id="other", turn_id=str(turn))


def by_asking(api):
    api.say(ASKING, session_id="other")
    api.sql("UPDATE memories SET erase_at = now() - interval '1 minute' WHERE erase_at IS NOT NULL")
    api.expire()


WAYS = {
    "id": lambda api: api.forget(ids=[town(api)]),
    "key": lambda api: api.forget(keys=["town"]),
    "tool": by_tool,
    "asking": by_asking,
    "conversation": lambda api: api.forget(session_id="moving-day"),
    "messages": lambda api: api.forget(ids=[message["id"] for message in api.get("messages")["messages"]]),
    "all": lambda api: api.forget(all=True),
}


@pytest.fixture
def backups(api, model):
    """From when the messages were waiting, and from after their extraction."""
    model.always["extraction"] = extract_my_facts
    api.remember("Plays the oboe", user_id="ben", key="town")
    api.say(*SAID, session_id="moving-day")
    pending = api.dump()
    extract(api)
    return {"pending": pending, "extracted": api.dump()}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("moment", ["pending", "extracted", "pending, and extracted before the replay"])
def test_a_replay_forgets_again(api, backups, way, moment):
    WAYS[way](api)
    assert tables_with(api, "Zwolle") == set()
    kept = api.contents()
    restore(api, backups[moment.split(",")[0]])
    if "," in moment:
        extract(api)
    assert tables_with(api, "Zwolle")

    assert replay()["replayed"] >= 1
    once = without_secrets(api)
    assert replay()["replayed"] == 0
    assert without_secrets(api) == once
    extract(api)
    assert tables_with(api, "Zwolle") == set()
    assert (api.contents(), api.contents(user_id="ben")) == (kept, ["Plays the oboe"])
    logged = "".join(path.read_text() for path in log_files())
    assert not any(holds(logged, text) for text in ("Zwolle", "town", "moving-day", "first-words", '"ana"'))


@pytest.mark.parametrize("way", ["key", "conversation", "all"])
@pytest.mark.parametrize("stored", ["before the backup", "after the restore"])
def test_what_was_stored_after_the_forget_stays(api, backups, way, stored):
    WAYS[way](api)
    if stored == "after the restore":
        restore(api, backups["extracted"])
    long_ago = {"created_at": "2020-01-01T00:00:00Z"} if stored == "before the backup" else {}
    api.remember("Lives in Lima", key="town")
    api.say(user("Lima is grey in winter.", **long_ago), session_id="moving-day", extract="never")
    replay()
    assert "Lives in Lima" in api.contents()
    assert "Lima is grey in winter." in api.messages()
    assert tables_with(api, "Zwolle") == set()


def test_a_user_who_was_erased_and_imported_again_stays(api, backups):
    records = api.get("export")["records"]
    api.forget(keys=["town"])
    api.forget(all=True)
    api.post("import", records=records)
    assert replay()["replayed"] == 0
    assert "Their town is Zwolle" in api.contents()


@pytest.mark.parametrize("target", ["the memory", "its old words"])
def test_a_backup_from_before_an_edit(api, target):
    memory = api.remember("Lives in Zwolle", key="town")["memory"]
    backup = api.dump()
    edited = api.patch(memory["id"], content="Lives in Lima", key="home").body
    api.forget(**{"keys": ["home"]} if target == "the memory" else {"ids": [edited["supersedes"]]})
    restore(api, backup)
    replay()
    assert tables_with(api, "Zwolle") == set()


def test_a_key_that_was_forgotten_while_its_message_waited(api, backups):
    restore(api, backups["pending"])
    api.forget(keys=["town"])
    restore(api, backups["pending"])
    replay()
    extract(api)
    assert api.contents() == ["Their pet is Biscuit"]


def test_a_message_that_retention_had_taken_by_then(api, backups):
    api.use_profile(retention={"messages_until_distilled": True})
    api.expire()
    assert api.messages() == []
    api.forget(ids=[town(api)])
    restore(api, backups["pending"])
    replay()
    extract(api)
    assert api.contents() == ["Their pet is Biscuit"]


def test_a_tokens_erase_keeps_system_memories_until_the_owner_forgets_them(api, token):
    api.remember("Lives in Zwolle")
    api.remember("On the gold plan", source="system")
    api.remember("Owes a late fee", source="system", key="fee")
    backup = api.dump()
    api.request("POST", "/v1/forget", {"all": True}, bearer=token)
    api.forget(keys=["fee"])
    restore(api, backup)
    assert [replay()["replayed"] for _ in range(2)] == [2, 0]
    assert api.contents() == ["On the gold plan"]


@pytest.mark.parametrize("moment", ["pending", "extracted"])
@pytest.mark.parametrize("is_restored", [False, True])
def test_what_a_conversation_hid_is_hidden_again_for_the_rest_of_its_day(api, clock, backups, moment, is_restored):
    api.say(ASKING, session_id="other")
    restore(api, backups[moment])
    assert "Zwolle" in api.recall("my town")["context"]
    replay()
    extract(api)
    assert "Zwolle" not in api.recall("my town")["context"]
    assert "Biscuit" in api.recall("my pet")["context"]
    (hidden,) = api.get("memories", status="flagged")["memories"]
    if is_restored:
        assert api.patch(hidden["id"], status="active").status == 200
        restore(api, backups[moment])
        replay()
    clock.shift(DAY + 60)
    api.tick()
    assert bool(tables_with(api, "Zwolle")) == is_restored


@pytest.mark.parametrize("moment", ["extracted", "hidden"])
def test_what_the_owner_restored_is_not_erased(api, clock, backups, moment):
    api.say(ASKING, session_id="other")
    backups["hidden"] = api.dump()
    api.patch(town(api, status="flagged"), status="active")
    restore(api, backups[moment])
    replay()
    clock.shift(DAY + 60)
    api.tick()
    assert "Their town is Zwolle" in api.contents()


def test_a_replay_keeps_answers_from_the_lost_time_away(api):
    api.remember("Lives in Porto", key="home.city")
    backup = api.dump()
    api.remember("Lives in Oslo", key="home.city")
    assert "Oslo" in api.answer("Where do I live?")["answer"]
    restore(api, backup)
    api.remember("Lives in Lima", key="home.city")
    assert "Oslo" in api.answer("Where do I live?")["answer"]
    replay()
    assert "Lima" in api.answer("Where do I live?")["answer"]


@pytest.fixture
def table(api, aws):
    name = aws.table(Stack().properties("Erasures"))
    api.configure(FAST_MEMORY_ERASURE_LOG_TABLE=name, AWS_ENDPOINT_URL_DYNAMODB=aws.url, FAST_MEMORY_BACKUP_DAYS=7)
    return lambda: aws.client("dynamodb").scan(TableName=name)["Items"]


@pytest.mark.parametrize("target", [{"keys": ["town"]}, {"all": True}])
def test_a_forget_works_while_the_log_is_down_and_is_logged_later(api, aws, table, backups, target, monkeypatch):
    monkeypatch.setattr(erasure_log, "_PART_BYTES", 100)
    aws.is_up = False
    assert api.forget(**target)["degraded"] == ["erasure_log"]
    assert api.say(ASKING, user_id="ben")["degraded"] == ["erasure_log"]
    assert tables_with(api, "Zwolle") == set()
    assert not holds(api.dump()["unlogged_erasures"], "ana")
    assert not api.expire()["complete"]
    with pytest.raises(Exception, match="Unavailable"):
        replay()
    aws.is_up = True
    assert api.expire()["complete"]
    assert api.dump()["unlogged_erasures"] == []
    restore(api, backups["extracted"])
    replay()
    assert tables_with(api, "Zwolle") == set()


@pytest.mark.parametrize(("snapshot_days", "kept_days"), [(0, 8), (90, 91)])
def test_the_log_lasts_a_day_longer_than_the_backups(api, clock, table, snapshot_days, kept_days):
    def forget():
        api.forget(ids=[api.remember("Plays the oboe")["memory"]["id"]])

    api.configure(FAST_MEMORY_SNAPSHOT_DAYS=snapshot_days)
    forget()
    (item,), (entry,) = table(), service().erasure_log.entries()
    expires = int(item[Stack().properties("Erasures")["TimeToLiveSpecification"]["AttributeName"]]["N"])
    assert expires == pytest.approx(entry.at.timestamp() + kept_days * DAY, abs=60)

    api.configure(FAST_MEMORY_ERASURE_LOG_TABLE=None)
    forget()
    for days, files in ((kept_days, 1), (1, 0)):
        clock.shift(days * DAY)
        api.expire()
        assert len(log_files()) == files


def test_a_stack_that_replaces_another_takes_over_its_log():
    stack = Stack(ErasureLogTable="old-log")
    assert stack.environment("forget")["FAST_MEMORY_ERASURE_LOG_TABLE"] == "old-log"
    assert {action for action, arn in stack.grants("expire") if arn.endswith(":table/old-log")} == {
        "dynamodb:PutItem",
        "dynamodb:Scan",
    }


def test_a_replay_that_runs_out_of_time_can_be_carried_on(api, monkeypatch):
    for user_id in "abc":
        api.remember("Lives in Zwolle", user_id=user_id, key="town")
    backup = api.dump()
    for user_id in "abc":
        api.forget(user_id=user_id, keys=["town"])
    restore(api, backup)
    with monkeypatch.context() as patched:
        patched.setattr(replay_module, "PAGE", 2)
        remaining, forget_again = deadline.remaining, replay_module.forget_again

        def slowly(*arguments):
            forget_again(*arguments)
            patched.setattr(deadline, "remaining", lambda: min(10, remaining()))

        patched.setattr(replay_module, "forget_again", slowly)
        assert replay() == {"entries": 3, "replayed": 1, "complete": False, "after": "a"}
    assert replay(after="a") == {"entries": 3, "replayed": 2, "complete": True, "after": ""}
    assert tables_with(api, "Zwolle") == set()


def test_the_command_replays_the_homes_log_past_a_line_that_was_cut_short(api, backups, tmp_path, monkeypatch):
    api.forget(keys=["pet"])
    with log_files()[0].open("a") as file:
        file.write('\n{"id": "cut sh')
    api.forget(keys=["town"])
    restore(api, backups["extracted"])
    monkeypatch.chdir(tmp_path)
    api.configure(FAST_MEMORY_ERASURE_LOG_DIR=None, FAST_MEMORY_HOME=tmp_path, FAST_MEMORY_EMBEDDING_MODEL="none")
    api.close()
    result = CliRunner().invoke(main, ["replay"], catch_exceptions=False)
    assert result.output == "The log has 2 entries. Replayed the 2 that the database had missed.\n"
    assert api.contents() == []
