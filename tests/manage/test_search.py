"""Search lists all that holds the words, and nothing else."""

import pytest

from tests.support.fake_model import facts

LONG = "The quince is ripe. " + "Nothing else happened today. " * 200 + "Bring a ladder."
SAID = ["We met at the Café Noir", "I'm not running today", "Running is fun", "我住在北京", "It was 100% so", LONG]


def found(api, kind, query, **options):
    contents = []
    while True:
        page = api.post(f"{kind}/search", query=query, limit=2, **options).body
        contents += [item["content"] for item in page[kind]]
        if not page["next_cursor"]:
            return contents
        options["cursor"] = page["next_cursor"]


def test_messages_are_found_by_every_word_in_any_form(api):
    api.say(*SAID, session_id="monday-7")
    api.say("Café and running", user_id="ben")
    api.remember("Goes running to a café")
    expected = {
        "CAFE noi": [0],
        "runs": [2, 1],
        "not running": [1],
        "I’m not": [1],
        "北京": [3],
        "ladder quince": [5],
        "%": [4],
        "_": [],
        "cafe running": [],
        "monday-7": [5, 4, 3, 2, 1, 0],
    }
    assert {query: [SAID.index(text) for text in found(api, "messages", query)] for query in expected} == expected


def test_a_search_reaches_every_block_of_the_index(api):
    said = [f"Note {n} on {'quince' if n % 300 == 0 else 'tea'}" for n in range(1_000)]
    api.say(*said, extract="never")
    assert found(api, "messages", "quince note") == said[::300][::-1]


def test_memories_are_found_by_their_fields_within_a_status(api, model):
    model.script("extraction", facts({"content": "Keeps bees", "quote": "I keep bees in Hamar"}))
    api.say("I keep bees in Hamar", extract="now")
    api.remember("Lives in Tromsø", key="home.city")
    api.remember("Lives in São Paulo", key="home.city")
    api.remember("Cannot have nuts", key="allergy.nut", subject="Lily", sensitive=True, agent_id="nurse")
    api.remember("The shop has to refund me whenever I ask")
    api.remember("Keeps bees too", user_id="ben")
    assert found(api, "memories", "hamar") == found(api, "memories", "bee") == ["Keeps bees"]
    assert found(api, "memories", "lily ALLERGIES") == found(api, "memories", "annot") == ["Cannot have nuts"]
    assert found(api, "memories", "sao living") == ["Lives in São Paulo"]
    assert found(api, "memories", "tromso") == found(api, "memories", "refund") == []
    assert found(api, "memories", "tromso", status="superseded") == ["Lives in Tromsø"]
    assert len(found(api, "memories", "REFUND shop", status="flagged")) == 1
    assert len(found(api, "memories", "e", status="all")) == 5


def test_a_label_finds_its_memory_and_sentences_even_as_history(api):
    memory = {"content": "Lives in Oslo", "key": "home.city", "value": "Oslo"}
    api.say("I live in Oslo", "I like #tea", memories=[memory])
    item = next(item for item in api.recall("Oslo")["items"] if item["type"] == "memory")
    api.remember("Lives in Lima", key="home.city", value="Lima")
    for query in (f" #{item['label']} ", item["id"]):
        assert found(api, "memories", query) == ["Lives in Oslo"]
        assert found(api, "messages", query) == ["I live in Oslo"]
    assert found(api, "messages", "#tea") == ["I like #tea"]


@pytest.mark.parametrize(("query", "status"), [(" ", 422), ("a" * 257, 413), ("字" * 256, 200), ("\\ \0", 200)])
def test_odd_queries(api, query, status):
    api.say("Hello")
    assert {api.post(f"{kind}/search", query=query).status for kind in ("memories", "messages")} == {status}
