"""How later words change, end or prolong a fact, whatever the order in which they are distilled."""

import pytest

from tests.support.fake_model import Raw, calls, facts, text_of
from tests.support.harness import assistant, user

DAY = 86_400
HOME = {"content": "Lives in Toronto", "key": "home.city", "value": "Toronto"}
TRIP = {"content": "Is in Seattle", "key": "home.city", "value": "Seattle", "expires_at": "2030-06-16"}


@pytest.mark.parametrize(
    ("value", "first", "second"),
    [
        ("metformin", "Takes 500 mg of metformin", "Takes 1000 mg of metformin"),
        ("Miso", "Has a cat, Miso", "Miso died"),
    ],
)
def test_the_same_value_with_another_number_or_fate_is_a_change(api, learn, value, first, second):
    for said in (first, second):
        learn(said, {"content": said, "key": "k", "value": value})
    assert api.contents() == [second]


def test_a_message_that_adds_to_a_known_fact_can_still_be_recalled(api, learn):
    learn("I live in Toronto", HOME)
    assert learn("I live in Toronto by the harbour", HOME) == ["unchanged"]
    assert "harbour" in api.recall("Toronto")["context"]


def test_an_ending_retires_only_the_fact_that_it_names(api, learn, clock):
    api.remember(**HOME)
    learn("I am in Seattle this weekend", TRIP)
    assert learn("I left Lima long ago", HOME | {"value": "Lima", "ended": True}) == ["created"]
    assert learn("I left Seattle early", TRIP | {"ended": True}) == ["retired"]
    assert api.contents() == ["I left Seattle early", "I left Lima long ago", "Lives in Toronto"]


def test_an_ending_said_to_one_agent_ends_the_fact_for_all(api, learn):
    api.remember(**HOME)
    assert learn("I left Toronto", HOME | {"ended": True}, agent_id="chef") == ["retired"]


@pytest.mark.parametrize(
    ("later", "left"), [(TRIP, ["Lives in Toronto"]), (HOME | {"ended": True}, ["Some news from me"])]
)
def test_the_order_of_extracting_does_not_matter(api, model, learn, clock, later, left):
    api.say("I live in Toronto", session_id="earlier")
    clock.shift(600)
    learn("Some news from me", later, session_id="later")
    model.script("extraction", facts(HOME | {"quote": "I live in Toronto"}))
    clock.shift(3_600)
    api.tick()
    clock.shift(10 * DAY)
    assert api.contents() == left and api.get("stats")["pending"] == 0


def test_a_stay_can_be_prolonged_but_a_mention_does_not_lift_the_owners_expiry(api, learn, clock):
    learn("I am in Seattle until Sunday", TRIP)
    learn("I am in Seattle until the 30th", TRIP | {"expires_at": "2030-06-30"})
    api.remember("Has a cold", key="illness", ttl_seconds=DAY)
    learn("I have a cold", {"content": "Has a cold", "key": "illness"})
    clock.shift(9 * DAY)
    assert api.contents() == ["Is in Seattle"]


@pytest.mark.parametrize("odd", [{"observed_at": "2019"}, {"observed_at": "0001-01-01"}, {"expires_at": "9999-12-31"}])
def test_a_date_that_is_not_used_does_not_cost_the_fact(learn, odd):
    assert learn("I moved to Toronto in 2019", HOME | odd) == ["created"]


def test_a_quote_is_dated_by_the_message_that_states_it(api, model):
    berlin = {"content": "Lives in Berlin", "key": "home.city", "quote": "I moved to Berlin"}
    model.script("extraction", facts(HOME | {"quote": "I live in Toronto"}, berlin))
    api.say("I live in Toronto", "Sorry, I moved to Berlin", "My bank thinks I live in Toronto", extract="now")
    assert api.contents() == ["Lives in Berlin"]


def test_two_readings_in_one_message_both_stay(api, learn):
    api.use_profile(keys={"glucose": {"series": True}})
    readings = [{"content": f"Glucose was {value}", "key": "glucose", "value": value} for value in ("95", "180")]
    assert learn("It was 95 before lunch and 180 after", *readings) == ["created"] * 2


def test_an_old_message_that_arrives_after_the_change_is_marked(api):
    api.remember(**HOME, observed_at="2023-01-01T00:00:00Z")
    api.remember("Lives in Berlin", key="home.city", value="Berlin", observed_at="2024-01-01T00:00:00Z")
    said = [user("I live in Toronto", created_at="2023-06-01T00:00:00Z"), user("I miss Toronto")]
    api.say(*said, extract="never")
    assert [bool(message["outdated_at"]) for message in api.get("messages")["messages"]] == [True, False]


def test_a_bare_remember_that_points_at_the_users_last_message(api, model):
    api.use_profile(extraction={"policy": "explicit"})
    model.script("extraction", facts(HOME | {"quote": "I live in Toronto"}))
    api.say("I live in Toronto", assistant("Nice."), "Please remember that.")
    assert api.contents() == ["Lives in Toronto"] and "Toronto" in text_of(model.requests["extraction"][0])


def test_work_that_cannot_succeed_stops_costing_calls(api, model, clock, monkeypatch):
    monkeypatch.setattr("fast_memory.store.write.MAX_MEMORIES", 0)
    model.always |= {"extraction": facts(HOME | {"quote": "I live in Toronto"}), "summary": Raw(400)}
    api.say("I live in Toronto", *["garden talk " * 40] * 9)
    for _ in range(30):
        api.tick()
        clock.shift(3_700)
    assert (len(model.requests["extraction"]), len(model.requests["summary"])) == (1, 4)
    assert api.get("stats")["failed"] == 11


def test_an_edited_key_takes_the_profiles_pin(api):
    assert api.patch(api.remember("Is allergic to peanuts")["memory"]["id"], key="allergy.peanut").body["pinned"]


def test_an_update_by_one_agent_is_for_that_agent(api, model):
    memory = api.remember("Is vegan", key="diet")["memory"]
    model.script("answer", calls("update_memory", id=memory["id"], content="Eats soft food", quote="soft food"))
    api.answer("I only eat soft food", session_id="s", agent_id="doctor")
    assert "soft" in api.recall("food", agent_id="doctor")["context"]
    assert "soft" not in api.recall("food", agent_id="shop")["context"]


def test_a_briefing_hears_of_a_correction_before_it_is_extracted(api, model):
    api.remember("Loves peanuts", key="likes.peanuts")
    api.answer()
    api.say("I have just been diagnosed with a peanut allergy")
    assert not api.answer()["cached"] and "diagnosed" in text_of(model.requests["answer"][1])


def test_a_small_models_habits_do_not_break_a_slot(api, learn):
    assert learn("I live in Toronto", *[HOME | {"subject": "Toronto"}] * 3) == ["created"]
    assert learn("I moved to Berlin", {"content": "Lives in Berlin", "key": "home.city"}) == ["updated"]
