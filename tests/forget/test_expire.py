import json

import pytest

from fast_memory.conversations import waking
from fast_memory.errors import DatabaseUnavailable, FastMemoryError
from fast_memory.forget import expire
from fast_memory_cli.local import gateway
from tests.support.fake_model import facts

DAY = 86_400


class TimeLeft:
    def __init__(self, seconds):
        self.get_remaining_time_in_millis = lambda: seconds * 1000


def test_expire_works_in_batches_and_resumes(api, clock, monkeypatch):
    monkeypatch.setattr(expire, "BATCH", 4)
    for name in "abc":
        api.post("remember", user_id=name, memories=[{"content": f"Note {n}", "ttl_seconds": 5} for n in range(7)])
    api.remember("Stays")
    clock.shift(6)
    assert not gateway.function("expire").handler({}, TimeLeft(3))["complete"]
    report = api.expire()
    assert (report["memories"], report["complete"]) == (21, True)
    assert [row["content"] for row in api.dump()["memories"]] == ["Stays"] and len(api.dump()["passages"]) == 1


def fail_above(monkeypatch, most):
    delete = expire._delete_memories

    def delete_or_fail(write, memories):
        if len(memories) > most:
            raise DatabaseUnavailable("the transaction took too long")
        delete(write, memories)

    monkeypatch.setattr(expire, "_delete_memories", delete_or_fail)


@pytest.mark.parametrize("small_ones_work", [True, False])
def test_a_batch_that_fails_is_tried_again_in_small_ones(api, clock, monkeypatch, small_ones_work):
    api.post("remember", user_id="ana", memories=[{"content": f"Note {n}", "ttl_seconds": 5} for n in range(45)])
    clock.shift(6)
    fail_above(monkeypatch, 20 if small_ones_work else 0)
    if small_ones_work:
        assert api.expire()["memories"] == 45
    else:
        with pytest.raises(FastMemoryError):
            api.expire()


def test_by_default_nothing_is_dropped(api, clock):
    api.remember("Old", key="k")
    api.remember("New", key="k")
    api.say("Hello", extract="now")
    clock.shift(4000 * DAY)
    api.tick()
    assert (api.contents(status="all"), api.messages()) == (["New", "Old"], ["Hello"])


def test_retention_of_messages_and_history(api, clock):
    api.use_profile(retention={"messages_days": 30, "history_days": 60})
    api.remember("Old", key="k")
    api.remember("New", key="k")
    old = {"role": "user", "content": "Kayaks", "id": "1"}
    api.say(old, extract="never")
    clock.shift(31 * DAY)
    api.say("Drums", extract="never")
    assert [api.expire()[name] for name in ("messages", "versions")] == [1, 0]
    assert api.say(old)["messages_stored"] == 0 and "kayak" not in json.dumps(api.dump()).lower()
    clock.shift(29.5 * DAY)
    assert api.expire()["versions"] == 1
    assert (api.contents(status="all"), api.messages()) == (["New"], ["Drums"])


def test_messages_can_be_kept_only_until_they_are_extracted(api, model):
    api.use_profile(retention={"messages_until_distilled": True})
    model.script("extraction", facts({"content": "Owns kayaks", "quote": "I own kayaks"}))
    api.say("I own kayaks", extract="now")
    api.say("Not distilled yet")
    assert api.expire()["messages"] == 1
    assert (api.messages(), api.contents()) == (["Not distilled yet"], ["Owns kayaks"])


def test_the_cap_evicts_the_least_of_the_extracted_and_unpinned(api, model, clock):
    api.use_profile(retention={"max_extracted_memories": 3})

    def learn(content, **fields):
        model.script("extraction", facts({"content": content, "quote": "hello there", "importance": 0.5, **fields}))
        api.say("hello there", extract="now")

    api.remember("Stated", importance=0)
    learn("Pinned", key="allergy.peanut")
    learn("Old")
    learn("Old and important", importance=1)
    for _ in range(4):
        learn("Old and restated")
    clock.shift(90 * DAY)
    learn("Recent")
    assert api.expire()["evicted"] == 1
    assert set(api.contents()) == {"Stated", "Pinned", "Old and important", "Old and restated", "Recent"}


def test_the_cap_is_applied_again_after_a_new_fact_or_under_a_lower_cap(api, learn, monkeypatch):
    monkeypatch.setattr(expire, "BATCH", 1)
    api.use_profile(retention={"max_extracted_memories": 3})
    for n in range(3):
        learn("hello there", {"content": f"Fact {n}"})
    assert api.expire()["evicted"] == 0
    learn("hello there", {"content": "One more"})
    assert [api.expire()["evicted"] for _ in range(2)] == [1, 0]
    api.use_profile(retention={"max_extracted_memories": 1})
    assert (api.expire()["evicted"], len(api.contents())) == (2, 1)


def test_every_user_whose_work_is_due_is_woken_once_however_many_pages_they_fill(api, clock, monkeypatch):
    monkeypatch.setattr(waking, "PAGE", 2)
    for name, session in ["a1", "a2", "a3", "b1", "c1", "d1", "e1"]:
        api.say("Hello", user_id=name, session_id=session)
    assert api.expire()["woken"] == 0
    api.sql("UPDATE conversations SET extract_at = '2030-01-01' WHERE user_id <> 'e'")  # ties between the pages
    assert not gateway.function("expire").handler({}, TimeLeft(3))["complete"]
    api.woken.clear()
    assert (api.expire()["woken"], list(api.woken)) == (4, ["a", "b", "c", "d"])


def test_users_are_woken_unless_the_current_model_has_embedded_them(api, monkeypatch):
    monkeypatch.setattr(waking, "PAGE", 2)
    for embedder in ("none", "earlier", "middle", "other"):
        api.configure(FAST_MEMORY_EMBEDDING_MODEL=embedder)
        for n in range(3):
            api.remember("Plays the cello", user_id=f"{embedder}-{n}")
            api.wake(f"{embedder}-{n}")
        api.work()
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="middle")
    assert [api.tick()["woken"] for _ in range(2)] == [9, 0]
