import shutil
import threading
from types import SimpleNamespace

import pytest

from fast_memory.bundled import bundled
from fast_memory.store import migrate
from fast_memory_cli.local import gateway

CONTEXT = SimpleNamespace(get_remaining_time_in_millis=lambda: 900_000)
FILES = sorted(file.name for file in bundled("schema").glob("*.sql"))


@pytest.fixture
def deploy(api, empty_database_url, cloudformation):
    """Sends the migrate function a request, and returns what CloudFormation was told."""
    api.configure(FAST_MEMORY_DATABASE_URL=empty_database_url)

    def send(request_type, **properties):
        event = cloudformation.event(request_type)
        event["ResourceProperties"] |= properties
        gateway.function("migrate").handler(event, CONTEXT)
        reply = cloudformation.replies.pop()
        assert all(reply[name] == event[name] for name in ("StackId", "RequestId", "LogicalResourceId"))
        assert reply["PhysicalResourceId"] == event.get("PhysicalResourceId", "fast-memory-schema")
        return reply["Status"], reply["Reason"]

    return send


@pytest.fixture
def next_migration(tmp_path, monkeypatch):
    """The one more file of a later release. Unlinking it goes back to this release."""
    folder = shutil.copytree(bundled("schema"), tmp_path / "schema")
    monkeypatch.setattr(migrate, "bundled", lambda _: folder)
    return folder / "999_next.sql"


def test_a_first_deploy_makes_the_schema_and_a_second_changes_nothing(api, deploy):
    assert deploy("Create") == ("SUCCESS", f"Applied {', '.join(FILES)}")
    api.remember("Plays the cello")
    assert deploy("Update") == ("SUCCESS", "Applied nothing")
    assert api.contents() == ["Plays the cello"]


def test_deleting_the_stack_runs_no_migration_and_needs_no_database(api, deploy):
    assert deploy("Delete")[0] == "SUCCESS"
    assert api.tables() == []
    api.configure(FAST_MEMORY_DATABASE_URL=None)
    assert deploy("Delete")[0] == "SUCCESS"
    assert deploy("Create")[0] == "FAILED"


def test_a_failed_migration_fails_the_deploy_and_leaves_nothing_half_done(api, deploy, next_migration):
    deploy("Create")
    next_migration.write_text(f"CREATE TABLE half (user_id text); SELECT CAST('{'🙂' * 2_000}' AS integer);", "utf-8")
    status, reason = deploy("Update")
    assert status == "FAILED"
    assert "999_next.sql" in reason
    assert "half" not in api.tables()


def test_a_stack_can_roll_back_to_a_release_that_lacks_the_last_migration(api, deploy, next_migration):
    next_migration.write_text("ALTER TABLE memories ADD COLUMN later integer;")
    assert deploy("Create")[1].endswith("999_next.sql")
    next_migration.unlink()
    assert deploy("Update") == ("SUCCESS", "Applied nothing")
    assert api.remember("Plays the cello")["outcome"] == "created"


def test_it_waits_for_a_database_that_is_not_there_yet(api, deploy, administer, postgres, monkeypatch):
    api.configure(FAST_MEMORY_DATABASE_URL=postgres.url.replace("/postgres?", "/late?"))
    status, reason = deploy("Create")
    assert status == "FAILED"
    assert "no such database" in reason

    monkeypatch.setattr(gateway.function("migrate"), "SECONDS_BETWEEN_TRIES", 0.05)
    creating = threading.Timer(0.2, administer, ["CREATE DATABASE late"])
    creating.start()
    assert deploy("Create", WaitSeconds="60")[0] == "SUCCESS"
    creating.join()
