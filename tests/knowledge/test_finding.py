"""Which entries a question gets, from a folder and from a published catalog alike."""

import json

import pytest

from tests.support.fake_model import text_of
from tests.support.harness import USER, assistant, user

ENTRIES = [
    {"key": "c1", "title": "Cargo One – electric bike", "text": "Carries 100 kg. 129 euros a month."},
    {"key": "c2", "title": "City Two", "text": "A commuter bike with seven gears."},
    {"key": "p1", "title": "Basic plan", "text": "Rental only."},
    {"key": "p2", "title": "Plus plan", "text": "With repairs at your door."},
    {"key": "t", "title": "Theft", "text": "If your bike is stolen, tell the police."},
    {"key": "b1", "title": "Beanie", "text": "Merino.", "aliases": ["BN-1"]},
    {"key": "b2", "title": "Beanie with Logo", "text": "Merino."},
    {"key": "w", "title": "Watch", "text": "With GPS."},
    {"key": "l", "title": "Light", "text": "400 lumens."},
    {"key": "n", "title": "New", "text": "This season's arrivals."},
    {"key": "r", "title": "Returns", "text": "Within 30 days."},
    {"key": "ru", "title": "Детское кресло", "text": "До 22 кг."},
    {"key": "de", "title": "Fahrradhelm", "text": "Mit Rücklicht."},
    {"key": "zh", "title": "雨衣", "text": "防水"},
]


@pytest.fixture(params=["folder", "published"])
def shop(api, request):
    folder = api.use_profile(briefings={}, keys={})
    if request.param == "folder":
        (folder / "catalog.json").write_text(json.dumps(ENTRIES))
        api.configure()
    else:
        assert api.request("PUT", "/v1/knowledge", {"entries": ENTRIES}).status == 200
    return api


def found(api, question, **options):
    """A close match ends in a question mark."""
    entries = api.recall(question, **options)["knowledge"]
    return [entry["key"] + "?" * entry.get("close", False) for entry in entries]


def test_what_a_question_names_or_comes_close_to(shop):
    expected = {
        "How much is the Beanie?": ["b1"],
        "do you have beanies": ["b1"],
        "Is the beanie with logo warm?": ["b2"],
        "The cargo one, or BN-1?": ["b1", "c1"],
        "Is the watch waterproof?": ["w"],
        "I want to buy a light for my son's scooter": ["l"],
        "Сколько стоит доставка детского кресла?": ["ru"],
        "Was kosten die Fahrradhelme?": ["de"],
        "雨衣多少钱？": ["zh"],
        "My bike was stolen": ["t?"],
        "What do your plans cost?": ["p1?", "p2?"],
        "Can I return a scratched pump?": ["r?"],
        "My City Two was stolen": ["c2"],
    }
    assert {question: found(shop, question) for question in expected} == expected
    assert found(shop, "My bike was stolen", knowledge_keys=["w"]) == ["w"]


def test_an_unrelated_question_or_a_word_in_another_sense_gets_nothing(shop):
    questions = [
        *("What is the capital of France?", "Hello!", "My door is painted green", "What are my plans for Sunday?"),
        "I return from Spain on Monday",
        *("I watch a lot of films", "What should I watch?", "I'd like a light dinner", "I have a new job"),
    ]
    assert {question: entries for question in questions if (entries := found(shop, question))} == {}


def test_meaning_finds_what_words_do_not_and_the_model_is_told(shop, model):
    shop.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    model.synonyms = {"burglary": "theft", "nicked": "stolen", "cops": "police"}
    shop.tick()
    reply = shop.answer("Burglary! Nicked! Cops!")
    assert reply["knowledge_keys"] == reply["close_knowledge_keys"] == ["t"]
    assert "close matches only" in text_of(model.requests["answer"][-1])
    assert shop.answer("How much is the Beanie?")["close_knowledge_keys"] == []
    assert "close matches" not in text_of(model.requests["answer"][-1])
    assert found(shop, "Volcanoes erupt") == []


def test_an_entry_stays_until_the_subject_changes(shop, model):
    model.always["answer"] = "Certainly. " * 250  # more than the window holds
    turns = [
        ("Tell me about the Cargo One", ["c1"]),
        ("And how much is it a month?", ["c1"]),
        ("How does it compare with the City Two?", ["c2", "c1"]),
        ("How much is the Beanie?", ["b1"]),
        ("What colours are there?", ["b1"]),
        ("What is the capital of France?", []),
        ("How big is it?", []),
    ]
    assert [(asked, shop.answer(asked, session_id="s")["knowledge_keys"]) for asked, _ in turns] == turns


def test_recall_keeps_an_entry_within_its_conversation_alone(shop):
    shop.say("What would suit me?", assistant("Try the City Two."), session_id="s", extract="never")
    assert [found(shop, "How much is it?", session_id=name) for name in ("s", "other")] == [["c2"], []]
    shop.say("What if it is stolen?", session_id="s", extract="never")
    assert found(shop, "What if it is stolen?", session_id="s") == ["c2", "t?"]
    shop.forget(session_id="s")
    assert found(shop, "How much is it?", session_id="s") == []


def test_the_chat_endpoint_keeps_an_entry_from_the_requests_own_messages(shop, model):
    messages = [user("Tell me about the Cargo One"), assistant("Gladly."), user("And how much is it a month?")]
    shop.request("POST", "/v1/chat/completions", {"user": USER, "messages": messages})
    assert "129 euros" in text_of(model.requests["answer"][-1])


def test_long_entries_that_are_compared_share_the_budget(api):
    api.use_profile(briefings={}, keys={})
    long = [entry | {"text": "Sturdy. " * 400, "data": {"price": 9}} for entry in ENTRIES[:2]]
    api.request("PUT", "/v1/knowledge", {"entries": long})
    entries = api.recall("The Cargo One or the City Two?")["knowledge"]
    assert [(entry["key"], entry["data"]) for entry in entries] == [("c1", {"price": 9}), ("c2", {"price": 9})]
    assert 2_000 < sum(len(entry["text"]) for entry in entries) < 2_400


def test_a_question_on_price_gets_the_entry_that_its_best_matches_name(shop):
    suggested = assistant("For the school run I suggest the Cargo One, at 99 euros.")
    shop.say(user("What suits the school run?"), suggested, extract="never")
    assert found(shop, "How much was your suggestion for the school run?") == ["c1?"]
    assert found(shop, "When did we discuss the school run?") == []
    assert found(shop, "How much is the Basic plan for the school run?") == ["p1"]
