"""Looking for many facts at once costs little more than looking for one."""

import pytest

from fast_memory.mentions import parsing, reading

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
