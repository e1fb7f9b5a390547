"""Looking for many facts at once costs little more than looking for one."""

import pytest

from fast_memory.forget import topic
from fast_memory.mentions import changes, parsing, reading, searching
from fast_memory.records.rows import BLOCK_SIZE
from tests.support.fake_model import facts
from tests.support.harness import assistant, user

PETS = ["rabbit", "parrot", "hamster", "tortoise", "ferret", "canary", "lizard", "goldfish"]


def count_calls(monkeypatch, module, name):
    calls, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(arguments) or original(*arguments))
    return calls


def test_a_message_is_split_once_for_all_the_facts(api, monkeypatch):
    api.say(" ".join(f"I have a {pet}." for pet in PETS) + " The weather is fine.", extract="never")
    for pet in PETS:
        api.remember(f"Has a {pet}", key=f"pet.{pet}", value=pet)
    splits = count_calls(monkeypatch, parsing, "sentences")
    readings = count_calls(monkeypatch, reading, "_Reading")
    api.forget(keys=[f"pet.{pet}" for pet in PETS])
    assert api.messages()[0].replace("[…]", "").strip() == "The weather is fine."
    assert len(splits) == 1
    assert len(readings) == len(PETS)


@pytest.mark.parametrize("others", [3, 30])
def test_a_sentence_with_too_few_of_a_long_facts_words_is_not_read(api, monkeypatch, others):
    told = "I went to a jazz festival in Bergen with my cousin."
    api.say(told, *(f"Bergen had {days} days of rain." for days in range(others)), extract="never")
    api.remember("Went to a jazz festival in Bergen with a cousin", key="trip")
    readings = count_calls(monkeypatch, reading, "_Reading")
    assert api.forget(keys=["trip"])["forgotten"]["messages"] == 1
    assert [sentence.text for *_, sentence in readings] == [told]


@pytest.mark.parametrize(("is_edited", "read_again"), [(False, 1), (True, 2)])
def test_expiry_reads_earlier_messages_again_only_for_a_fact_that_changed(
    api, clock, monkeypatch, is_edited, read_again
):
    api.say("I am staying in Zephyria", *(f"Note {number}" for number in range(BLOCK_SIZE)), extract="never")
    memory = api.remember("Is staying in Zephyria", key="stay", value="Zephyria", ttl_seconds=60)["memory"]
    api.say("Send it to me in Zephyria", session_id="later", extract="never")
    clock.shift(1)
    if is_edited:
        api.patch(memory["id"], importance=0.9)
    clock.shift(60)
    read = count_calls(monkeypatch, searching, "Parsed")
    assert api.expire()["memories"] == 1
    assert len(read) == read_again
    assert api.forget(keys=["stay"])["forgotten"]["messages"] == 2


@pytest.mark.parametrize(("agent_id", "facts_read"), [("travel", 0), ("bank", 1), (None, 1)])
def test_an_agents_facts_are_not_looked_for_in_its_own_new_messages(api, monkeypatch, agent_id, facts_read):
    api.remember("Is staying in Zephyria", key="stay", value="Zephyria", agent_id="travel")
    finders = count_calls(monkeypatch, changes, "Finder")
    api.say("I am staying in Zephyria", agent_id=agent_id, extract="never")
    assert len(finders) == facts_read
    assert "Zephyria" not in api.recall("Zephyria", agent_id="bank")["context"]
    assert api.forget(keys=["stay"])["forgotten"]["messages"] == 1


@pytest.mark.parametrize("change", [{"agent_id": "bank"}, {"sensitive": True}])
def test_an_agents_own_message_is_withheld_once_the_fact_is(api, change):
    memory = api.remember("Is staying in Zephyria", key="stay", value="Zephyria", agent_id="travel")["memory"]
    api.say("I am staying in Zephyria", agent_id="travel", extract="never")
    asked = {"agent_id": "travel", "include_sensitive": False}
    assert "I am staying" in api.recall("I am staying in Zephyria", **asked)["context"]
    api.patch(memory["id"], **change)
    assert "Zephyria" not in api.recall("I am staying in Zephyria", **asked)["context"]


@pytest.mark.parametrize("fact_comes_first", [True, False])
@pytest.mark.parametrize("restriction", [{"agent_id": "diary"}, {"sensitive": True}])
def test_one_word_of_a_long_fact_hides_a_sentence_only_if_the_fact_is_sensitive(api, restriction, fact_comes_first):
    told, unrelated = "I went to a wedding in Lisbon with my cousin.", "The weather in Lisbon is lovely."
    steps = [
        lambda: api.remember("Went to a wedding in Lisbon with a cousin", **restriction),
        lambda: api.say(told, unrelated, extract="never"),
    ]
    for step in steps if fact_comes_first else reversed(steps):
        step()
    context = api.recall("Lisbon", include_sensitive=False)["context"]
    assert told not in context
    assert (unrelated in context) == ("agent_id" in restriction)


def test_a_question_is_read_once_for_all_the_sentences_of_its_reply(api, model, monkeypatch):
    model.script("extraction", facts({"quote": "I live in Ghent", "content": "Lives in Ghent", "value": "Ghent"}))
    question = "I live in Ghent. " + " ".join(f"Does tram {number} run in Ghent?" for number in range(20))
    reply = " ".join(f"Tram {number} runs in Ghent." for number in range(20))
    readings = count_calls(monkeypatch, reading, "_Reading")
    api.say(user(question), assistant(reply), extract="now")
    assert 20 <= len(readings) < 150


def test_a_request_to_forget_compares_each_pair_of_words_once(api, monkeypatch):
    api.say("I owe Tom money.", *["Tom is at the market."] * 20, extract="never")
    compared = count_calls(monkeypatch, topic, "same_word")
    api.say("Please forget that I owe Tom money", extract="never")
    assert len(compared) == len(set(compared)) > 0
    assert "I owe Tom" not in api.recall("Do I owe Tom money?")["context"]
