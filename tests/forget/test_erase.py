"""Erasing a user leaves no row of theirs and every row of anyone else's."""

import pytest

from fast_memory.forget import erase
from fast_memory.records.rows import BLOCK_SIZE
from fast_memory.store.index.packs import FEWEST_PACKED
from tests.deploy.servers import Issuer
from tests.promises.residue import holds
from tests.support.harness import USER, at_once, user


def rows_of(api, user_id):
    own = {table: [row for row in rows if row.get("user_id") == user_id] for table, rows in api.dump().items()}
    return {table: rows for table, rows in own.items() if rows}


def fill_every_table(api, user_id):
    api.post("remember", user_id=user_id, messages=[user("I live in Oslo")], headers={"Idempotency-Key": "k"})
    api.request("POST", "/v1/responses", {"user": user_id, "input": "Hello"})
    api.patch(api.remember("Lives in Oslo", user_id, key="town")["memory"]["id"], user_id, status="retired")
    api.say(*["Hi"] * FEWEST_PACKED, user_id=user_id, extract="never")
    api.work()


@pytest.fixture
def large_user(api, monkeypatch):
    """Three steps' worth, with a long message across the border between two."""
    monkeypatch.setattr(erase, "STEP", BLOCK_SIZE)
    api.remember("Is on the gold plan", key="plan", source="system")
    api.say(*[f"Note {n}" for n in range(BLOCK_SIZE - 3)], "A long story. " * 700, extract="never")
    api.post("remember", memories=[{"content": f"Fact {n}", "key": f"k{n % 500}"} for n in range(600)])
    return {"memories": 501, "versions": 100, "messages": BLOCK_SIZE - 2, "summaries": 0}


@pytest.mark.parametrize("name", ["ana", "*", "%", "an_", "ben ", "' OR ''='"])
def test_only_the_named_user_goes(api, name):
    """mem0 3928"""
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    for user_id in (name, "ben", "ann"):
        fill_every_table(api, user_id)
    assert set(rows_of(api, name)) == set(api.users_tables()) - {"unlogged_erasures", "forgotten_in_spaces"}
    others = rows_of(api, "ben"), rows_of(api, "ann")
    api.forget(user_id=name, all=True)
    assert rows_of(api, name) == {}
    assert (rows_of(api, "ben"), rows_of(api, "ann")) == others


@pytest.mark.parametrize("body", [{"user_id": "", "all": True}, {"user_id": None, "all": True}, {"all": False}, {}])
def test_an_erase_that_names_nobody_or_nothing_is_refused(api, body):
    """mem0 3928"""
    fill_every_table(api, USER)
    before = api.dump()
    assert api.post("forget", **body).status == 422
    assert api.dump() == before


@pytest.mark.parametrize(
    "target", [{"ids": ["unknown"]}, {"ids": []}, {"keys": ["unknown"]}, {"session_id": "unknown"}]
)
@pytest.mark.parametrize("user_id", [USER, "nobody"])
def test_forgetting_what_is_not_there_counts_nothing(api, user_id, target):
    """opencode-supermemory 5"""
    fill_every_table(api, USER)
    api.say(extract="now")
    before = api.dump()
    assert set(api.forget(user_id=user_id, **target)["forgotten"].values()) == {0}
    assert api.dump() == before


def test_a_large_user_goes_in_steps(api, large_user):
    assert api.forget(all=True)["forgotten"] == large_user
    assert not any(api.dump().values())


def test_an_erase_that_runs_out_of_time_says_so_and_a_retry_finishes_it(api, large_user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(erase, "_SECONDS_FOR_A_STEP", 60)
        reply = api.post("forget", all=True)
    assert (reply.status, "partly erased" in reply.error, "Retry-After" in reply.headers) == (503, True, True)
    assert 0 < api.get("stats")["memories"] < large_user["memories"]
    assert api.recall("Fact 300")["items"], "what is left is still in order"
    api.forget(all=True)
    assert not any(api.dump().values())


def test_writes_that_race_an_erase_leave_nothing_half_stored(api, large_user):
    at_once(8, lambda n: api.forget(all=True) if n % 4 == 0 else api.remember(f"Racing fact {n}"))
    dump = api.dump()
    positions = {row["position"] for row in dump["memories"]}
    assert all(row["content"].startswith("Racing") for row in dump["memories"])
    assert positions == {row["position"] for row in dump["passages"]}
    assert positions == {position for row in dump["postings"] for position in row["positions"]}
    assert dump["users"] or not positions


def test_an_end_user_erases_all_but_what_the_owner_put_there(api, large_user):
    with Issuer() as issuer:
        api.configure(FAST_MEMORY_OIDC_ISSUER=issuer.name, FAST_MEMORY_OIDC_AUDIENCE=issuer.AUDIENCE)
        dry_run, done = (
            api.request("POST", "/v1/forget", {"all": True, "dry_run": dry}, bearer=issuer.token()).body
            for dry in (True, False)
        )
    assert dry_run["forgotten"] == done["forgotten"] == large_user | {"memories": 500}
    assert [item["content"] for item in api.recall("gold plan")["items"]] == ["Is on the gold plan"]
    assert not holds(api.dump(), "story")
    assert api.contents(status="all") == ["Is on the gold plan"]
