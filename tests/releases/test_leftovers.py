"""Release 0.1.0 erases without knowing of ties and responses. The next deploy deletes what that leaves."""

import pytest

from fast_memory.adapters.statements import Statement
from fast_memory.service import service
from fast_memory.upgrade import leftovers
from fast_memory.upgrade.users import upgrade_after_migrating
from tests.support.fake_model import says

NAMES = ["ana", "ben", "cy", "di"]
KNOWN_TO_THE_RELEASE = ["memories", "messages", "conversations", "passages", "vectors", "postings", "receipts"]


def rows(api, table, user_id):
    return [row for row in api.dump()[table] if row["user_id"] == user_id]


@pytest.mark.parametrize("keeps_the_users_row", [False, True])
def test_the_next_deploy_deletes_them_and_nobody_elses(api, model, monkeypatch, keeps_the_users_row):
    monkeypatch.setattr(leftovers, "USERS_AT_ONCE", 0)
    model.always["answer"] = says("Noted.")
    for name in NAMES:
        api.remember("Lives in Zephyria", name, value="Zephyria", sensitive=True)
        said = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "I live in Zephyria"}]
        assert api.request("POST", "/v1/responses", {"user": name, "input": said}).status == 200
    before = {(table, name): rows(api, table, name) for table in ("ties", "responses") for name in NAMES}
    assert all(before.values()) and all(before["responses", name][0]["texts"] for name in NAMES)
    for table in KNOWN_TO_THE_RELEASE + ["users"] * (not keeps_the_users_row):
        api.sql(f"DELETE FROM {table} WHERE user_id IN ('ana', 'di')")

    upgrade_after_migrating(service())

    for name in ("ana", "di"):
        assert rows(api, "ties", name) == []
        assert [row["texts"] for row in rows(api, "responses", name)] == [None] * keeps_the_users_row
    assert all(rows(api, table, name) == before[table, name] for table, name in before if name in ("ben", "cy"))


def test_users_whose_rows_take_too_long_to_check_fail_no_deploy_and_hold_up_no_others(api, monkeypatch):
    for name in NAMES:
        api.say("I live in Zephyria", user_id=name, extract="never")
        api.remember("Lives in Zephyria", name, value="Zephyria", sensitive=True)
    api.sql("DELETE FROM messages")
    statement, timing_out = leftovers._across_users, Statement("DO $$ BEGIN RAISE query_canceled; END $$", {})

    def slow_for_ben(name, **given):
        return timing_out if given.get("through") == "ben" else statement(name, **given)

    monkeypatch.setattr(leftovers, "USERS_AT_ONCE", 0)
    monkeypatch.setattr(leftovers, "_across_users", slow_for_ben)
    upgrade_after_migrating(service())
    assert {row["user_id"] for row in api.dump()["ties"]} == {"ben"}
