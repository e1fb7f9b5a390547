"""Packs are a copy of the passages, and must stay one."""

import json
import random

import pytest
from click.testing import CliRunner

from fast_memory.recall import search
from fast_memory.store.index.packs import FEWEST_PACKED
from fast_memory_cli.main import main
from tests.support.harness import USER

TRAIT_BYTES = 20
WORDS = ["doctor", "bicycle", "garden", "piano", "harbour", "lantern", "orchard", "kettle"]


def unpacked(api):
    """Each packed passage, as its own row would have it."""
    for pack in api.dump()["packs"]:
        traits, signs = (bytes.fromhex((pack[name] or "")[2:]) for name in ("traits", "signs"))
        width = (pack["sign_bits"] or 0) // 8
        for place in range(len(traits) // TRAIT_BYTES):
            own = traits[place * TRAIT_BYTES :][:TRAIT_BYTES], signs[place * width :][:width]
            yield *own, pack["agent_id"], pack["expires_at"], pack["model"]


def assert_in_step(api):
    tables = api.dump()
    (user,) = tables["users"]
    expected = {
        (bytes.fromhex(row["traits"][2:]), as_bytes(row["signs"]), row["agent_id"], row["expires_at"], row["model"])
        for row in tables["passages"]
        if row["position"] < user["packed_through"]
    }
    found = list(unpacked(api))
    assert user["packed_through"] and set(found) == expected and len(found) == len(expected)


def as_bytes(bits):
    return int(bits, 2).to_bytes(len(bits) // 8) if bits else b""


@pytest.fixture
def large(api):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="one", FAST_MEMORY_KNOWLEDGE_DIR=None)
    generator = random.Random(1)
    facts = [
        {"content": " ".join(generator.sample(WORDS, 3)) + f" {number}", "key": f"k{number}", "value": f"{number}"}
        | generator.choice([{}, {}, {"agent_id": "coach"}, {"ttl_seconds": 100}])
        for number in range(FEWEST_PACKED + 50)
    ]
    return [result["memory"] for result in api.post("remember", memories=facts).body["results"]]


def test_every_kind_of_change_keeps_them_in_step(api, clock, large, learn):
    lasting = [memory for memory in large if not (memory["expires_at"] or memory["agent_id"])]
    steps = [
        lambda: api.recall("doctor"),
        api.work,
        lambda: api.remember("Another value", key=lasting[0]["key"]),
        lambda: api.patch(lasting[1]["id"], pinned=True),
        lambda: api.patch(lasting[2]["id"], content="Other words"),
        lambda: learn("I live in Zephyria. I like tea.", {"content": "Lives in Zephyria", "key": "town"}),
        lambda: api.say(*WORDS * 10, extract="never", session_id="long"),
        lambda: api.forget(keys=["town", lasting[3]["key"]]),
        lambda: api.recall("doctor"),
        lambda: api.forget(session_id="long"),
        lambda: (clock.shift(200), api.tick()),
    ]
    for step in steps:
        step()
        assert_in_step(api)


def test_a_recall_is_the_same_however_the_passages_are_read(api, large, monkeypatch):
    api.work()

    def recalls():
        return [api.recall("doctor garden", agent_id=agent_id, explain=True) for agent_id in (None, "coach")]

    packed = recalls()
    monkeypatch.setattr(search, "READ_BEFORE_THE_CALL", 0)
    assert recalls() == packed
    api.sql("UPDATE users SET packed_through = 0 WHERE user_id = :user_id", user_id=USER)  # as the release left them
    assert recalls() == packed and packed[0] != packed[1]
    api.remember("One more")
    assert_in_step(api)


class TestAfterARollback:
    """Release 0.1.0 changes passages and moves the revision, and knows nothing of packs."""

    @pytest.fixture
    def changed(self, api, large):
        api.work()
        packs = api.dump()["packs"]
        api.patch(next(memory["id"] for memory in large if not memory["agent_id"]), pinned=True)
        api.forget(keys=["k20"])
        api.sql("DELETE FROM packs")
        api.sql("INSERT INTO packs SELECT * FROM json_populate_recordset(NULL::packs, :rows)", rows=json.dumps(packs))
        api.sql("UPDATE users SET revision = revision + 1")
        return next(memory for memory in api.get("memories", limit=1000)["memories"] if memory["pinned"])

    def test_a_recall_does_without_them(self, api, changed):
        assert [item["id"] for item in api.recall("306", limit=1)["items"]] == [changed["id"]]

    @pytest.mark.parametrize("mend", [lambda api: api.remember("One more"), lambda api: api.expire()])
    def test_a_write_or_the_schedule_mends_them(self, api, changed, mend):
        mend(api)
        assert_in_step(api)

    def test_the_next_deploy_deletes_those_of_an_erased_user(self, api, large):
        migrate_and_upgrade(api)
        assert_in_step(api)
        api.sql("DELETE FROM users")
        migrate_and_upgrade(api)
        assert api.dump()["packs"] == []


def migrate_and_upgrade(api):
    api.close()  # the command makes a service of its own
    assert CliRunner().invoke(main, ["migrate"]).exit_code == 0
