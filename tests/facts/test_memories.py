import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fast_memory.records.ids import new_id
from fast_memory.store import write
from tests.support.harness import USER, at_once


def city(api, name, day=None, **fields):
    when = {"observed_at": f"2024-03-{day:02}T10:00:00Z"} if day else {}
    return api.remember(f"Lives in {name}", key="home.city", value=name, **when, **fields)


def history(api, memory):
    return [(v["value"], v["status"]) for v in api.get(f"memories/{memory['id']}/history")["versions"]]


def test_a_fact_survives_a_restart(api):
    city(api, "Toronto")
    api.configure()
    assert "Lives in Toronto" in api.recall("where do I live")["context"]


def test_an_update_leaves_only_the_new_value_in_context(api):
    first, second = city(api, "Toronto"), city(api, "Berlin")
    assert (first["outcome"], second["outcome"]) == ("created", "updated")
    assert second["memory"]["supersedes"] == first["memory"]["id"]
    context = api.recall("Toronto or Berlin?")["context"]
    assert "Berlin" in context and "Toronto" not in context
    assert history(api, second["memory"]) == [("Berlin", "active"), ("Toronto", "superseded")]


@pytest.mark.parametrize("order", list(itertools.permutations([("Oslo", 1), ("Lima", 2), ("Pune", 3)])))
def test_the_latest_observation_wins_in_any_order_of_arrival(api, order):
    results = [city(api, *visit) for visit in order]
    assert history(api, results[0]["memory"]) == [("Pune", "active"), ("Lima", "superseded"), ("Oslo", "superseded")]


def test_any_batch_leaves_the_latest_value_of_each_key(api):
    @settings(max_examples=40)
    @given(
        st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xyz"), st.integers(1, 4)), min_size=1, max_size=8)
    )
    def check(observations):
        user_id = new_id()
        memories = [{"content": v, "key": k, "observed_at": f"2024-03-0{d}T00:00:00Z"} for k, v, d in observations]
        for half in (memories[:3], memories[3:]):
            assert api.post("remember", user_id=user_id, memories=half).status == 200
        expected = {key: value for key, value, _ in sorted(observations, key=lambda observation: observation[2])}
        assert {m["key"]: m["content"] for m in api.get("memories", user_id=user_id)["memories"]} == expected

    check()


def test_saying_it_again_counts_as_a_later_observation(api):
    first, again = city(api, "Oslo", 1), city(api, "Oslo", 9)
    assert again["outcome"] == "unchanged"
    assert (again["memory"]["id"], again["memory"]["times_observed"]) == (first["memory"]["id"], 2)
    assert city(api, "Lima", 5)["outcome"] == "historical"
    assert city(api, "Lima", 5)["outcome"] == "historical"
    assert history(api, first["memory"]) == [("Oslo", "active"), ("Lima", "superseded")]


def test_a_time_in_the_future_counts_as_now(api):
    api.remember("Lives in Oslo", key="home.city", observed_at="2999-01-01T00:00:00Z")
    assert city(api, "Lima")["outcome"] == "updated"


def test_ten_at_once_are_one_row(api):
    outcomes = at_once(10, lambda _: api.remember("I play cello")["outcome"])
    assert sorted(outcomes) == ["created"] + ["unchanged"] * 9
    assert api.contents(status="all") == ["I play cello"]


def test_a_slot_is_one_subject_and_one_agent(api):
    outcomes = [city(api, "Oslo"), city(api, "Lima", subject="Theo"), city(api, "Pune", agent_id="travel")]
    assert [result["outcome"] for result in outcomes] == ["created"] * 3
    assert city(api, "Rome", subject="theo")["outcome"] == "updated"
    assert api.forget(keys=["home.city"], subject="Theo")["forgotten"]["versions"] == 1
    assert sorted(api.contents()) == ["Lives in Oslo", "Lives in Pune"]


def test_a_pin_outlasts_a_new_value_and_a_restatement_can_set_one(api):
    city(api, "Oslo")
    assert city(api, "Oslo", pinned=True)["outcome"] == "updated"
    assert city(api, "Lima")["memory"]["pinned"]


def test_an_expired_value_leaves_its_slot_empty(api, clock):
    city(api, "Oslo", 1)
    visit = city(api, "Lima", 5, ttl_seconds=60)["memory"]
    clock.shift(61)
    assert api.recall("live Lima")["items"] == [] and api.contents() == []
    assert api.request("GET", f"/v1/memories/{visit['id']}", user_id=USER).status == 404
    assert api.expire()["memories"] == 1
    assert "Lima" not in json.dumps(api.dump())
    assert api.contents(status="all") == ["Lives in Oslo"]
    assert city(api, "Pune", 3)["outcome"] == "historical"
    assert city(api, "Rome")["outcome"] == "created"


def test_a_new_value_may_follow_an_expired_one_before_the_schedule_runs(api, clock):
    city(api, "Lima", ttl_seconds=60)
    clock.shift(61)
    assert city(api, "Lima")["outcome"] == "created"
    assert api.expire()["memories"] == 1
    assert api.contents(status="all") == ["Lives in Lima"]


def test_a_series_keeps_every_reading_and_shows_the_last_few_against_the_range(api):
    api.use_profile("health")
    readings = [
        api.remember(
            f"LDL was {value}", key="lab.ldl", value=value, unit="mg/dL", observed_at=f"2024-0{month}-01T00:00:00Z"
        )["memory"]
        for month, value in [(5, 82), (1, 171), (2, 166), (3, 154), (4, 131)]
    ]
    reply = api.recall("my LDL")
    lines = reply["context"].splitlines()[1:-1]
    assert [line.split(" ", 1)[1].split(" (")[0] for line in lines] == [
        "2024-03-01 high: LDL was 154",
        "2024-04-01 high: LDL was 131",
        "2024-05-01 in range: LDL was 82",
    ]
    assert reply["knowledge"][0]["data"]["unit"] == readings[0]["unit"]
    api.forget(ids=[readings[0]["id"]])
    assert len(api.contents()) == 4 and "166" in api.recall("my LDL")["context"]


def test_a_reading_in_another_unit_gets_no_label(api):
    api.use_profile("health")
    api.remember("LDL was 3.9 mmol/L", key="lab.ldl", value=3.9, unit="mmol/L", observed_at="2024-01-01T00:00:00Z")
    assert "2024-01-01: LDL was" in api.recall("LDL")["context"]


def test_an_edit_keeps_the_id_and_files_the_old_text(api):
    memory = api.remember("Has a cat called Miso", value="Miso")["memory"]
    edited = api.patch(memory["id"], content="Has a dog called Rex", value=None, pinned=True).body
    assert (edited["id"], edited["value"], edited["pinned"]) == (memory["id"], None, True)
    assert history(api, edited) == [(None, "active"), ("Miso", "superseded")]
    assert [item["content"] for item in api.recall("Miso cat dog")["items"]] == ["Has a dog called Rex"]
    assert api.forget(ids=[memory["id"]])["forgotten"]["versions"] == 1


def test_an_edit_cannot_take_a_key_that_is_held(api):
    city(api, "Oslo")
    other = api.remember("Likes Lima")["memory"]
    assert api.patch(other["id"], key="home.city").status == 409
    assert api.patch(other["id"], key="favourite.city", ttl_seconds=60).body["key"] == "favourite.city"
    assert api.patch(other["id"], expires_at=None).body["expires_at"] is None
    assert api.patch(other["id"], status="retired").body["status"] == "retired"
    assert api.patch(other["id"], pinned=True).status == 409


def test_lists_filter_and_page(api):
    memories = [
        {"content": f"Fact {n}", "key": f"k%.{n}" if n % 2 else f"kx.{n}", "category": f"c{n % 3}"} for n in range(25)
    ]
    api.post("remember", memories=memories)
    seen, cursor = [], ""
    while cursor is not None:
        page = api.get("memories", limit=10, cursor=cursor)
        seen, cursor = seen + [memory["content"] for memory in page["memories"]], page["next_cursor"]
    assert seen == [f"Fact {n}" for n in reversed(range(25))]
    assert api.contents(key_prefix="k%", category="c0") == ["Fact 21", "Fact 15", "Fact 9", "Fact 3"]
    assert api.contents(since="2999-01-01T00:00:00") == []


def test_a_write_sent_again_with_its_key_has_the_same_outcome(api):
    def send(content):
        body = {"memories": [{"content": content, "key": "k"}], "messages": [{"role": "user", "content": "hello"}]}
        return api.post("remember", headers={"Idempotency-Key": "a, b"}, **body)

    first = send("First")
    assert send("First").body == first.body
    api.remember("Second", key="k")
    assert send("First").body["results"][0]["outcome"] == "created"
    assert (api.contents(), api.messages()) == (["Second"], ["hello"])
    assert send("Other").status == 409
    api.forget(keys=["k"])
    assert (send("First").status, send("Other").status, api.contents()) == (200, 409, [])


def test_a_date_from_before_the_user_had_a_zone_stays_that_date(api):
    api.remember("Ran a 10k", happened_at="2024-03-10")
    api.remember("Ran a 5k", happened_at="2024-04-10T01:00:00Z")
    api.remember("Ran a mile daily", expires_at="2999-05-01")
    for zone, day in [("America/Lima", "09"), ("Asia/Tokyo", "10")]:
        api.post("remember", memories=[], timezone=zone)
        context = api.recall("ran")["context"]
        assert "2024-03-10 event: Ran a 10k" in context and "until 2999-04-30: Ran a mile" in context
        assert f"2024-04-{day} event: Ran a 5k" in context


def test_a_time_without_an_offset_is_in_the_users_zone(api):
    api.post("remember", memories=[], timezone="Asia/Tokyo")
    memory = api.remember("Ran a 10k", observed_at="2024-03-10T07:00:00")["memory"]
    assert memory["observed_at"] == "2024-03-09T22:00:00+00:00"
    assert "2024-03-10: Ran" in api.recall("10k")["context"]


@pytest.mark.parametrize("other", ["Ana", "ana ", "an%", "*", "a,b", "' OR 1=1 --", '"{x}\\', "安娜"])
def test_no_user_sees_anothers(api, other):
    memory = city(api, "Oslo")["memory"]
    api.say("I adore Oslo")
    api.remember("Lives in Lima", user_id=other)
    assert (
        "Oslo" not in api.recall("Oslo", user_id=other)["context"] + api.answer("Oslo?", user_id=other)["answer"][:-5]
    )
    assert api.contents(user_id=other) == ["Lives in Lima"]
    assert api.request("GET", f"/v1/memories/{memory['id']}", user_id=other).status == 404
    assert api.patch(memory["id"], user_id=other, pinned=True).status == 404
    assert api.forget(user_id=other, ids=[memory["id"]])["forgotten"]["memories"] == 0
    api.forget(user_id=other, all=True)
    assert api.contents() == ["Lives in Oslo"]


def test_a_user_with_a_long_history_is_counted_only_when_they_may_be_at_the_limit(api, monkeypatch):
    monkeypatch.setattr(write, "MAX_MEMORIES", 5)
    counts, count = [], write.count_memories
    monkeypatch.setattr(write, "count_memories", lambda *arguments: counts.append(arguments) or count(*arguments))
    api.say(*(f"Note {number}" for number in range(6)), extract="never")
    for number in range(5):
        api.remember(f"Fact {number}")
    assert len(counts) == 1
    assert api.post("remember", memories=[{"content": "One too many"}]).status == 413


def test_a_user_cannot_pass_the_limit_on_memories(api, monkeypatch):
    monkeypatch.setattr("fast_memory.store.write.MAX_MEMORIES", 2)
    city(api, "Oslo")
    api.remember("Second")
    assert api.post("remember", memories=[{"content": "Third"}]).status == 413
    assert city(api, "Lima")["outcome"] == "updated"
