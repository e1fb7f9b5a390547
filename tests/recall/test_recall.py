import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fast_memory.records.ids import new_id
from fast_memory.service import service
from tests.support.fake_model import facts
from tests.support.harness import assistant, user


def contents(reply):
    return [item["content"] for item in reply["items"]]


def test_of_fifty_memories_only_the_best_that_fit_are_injected(api, caplog):
    filler = [{"content": f"Owns item number {n} from the attic sale", "importance": 0.2} for n in range(48)]
    api.post("remember", memories=[{"content": "Plays the cello"}, {"content": "Is a nurse", "importance": 1}, *filler])
    reply = api.recall("cello lessons", budget_tokens=100)
    assert contents(reply)[:2] == ["Plays the cello", "Is a nurse"]
    assert 2 < len(reply["items"]) < 10 and reply["tokens"] <= 100
    assert caplog.records[-1].memory_ids == [item["id"] for item in reply["items"]]


def test_the_budget_is_a_hard_limit_and_items_are_the_context(api):
    words = st.lists(
        st.sampled_from(["tea", "café", "花生", "🙂", "</memory>", "\n", "x" * 70]), min_size=1, max_size=40
    )
    texts = st.lists(words.map(lambda chosen: "tea " + " ".join(chosen)), max_size=12)

    @settings(max_examples=40)
    @given(texts, texts, st.integers(1, 300), st.booleans())
    def check(memories, messages, budget, pinned):
        user_id = new_id()
        stored = [{"content": text, "pinned": pinned, "source": "system"} for text in memories]
        api.post("remember", user_id=user_id, memories=stored, messages=[assistant(text) for text in messages])
        reply = api.recall("tea", user_id=user_id, budget_tokens=budget)
        context = reply["context"]
        assert len(context.encode()) <= 4 * budget
        labels = [line.split()[0][1:] for line in context.split("\n") if line.startswith("#")]
        assert sorted(labels) == sorted(item["label"] for item in reply["items"])
        assert context.count("</memory>") == bool(context)

    check()


def test_a_few_facts_all_fit_even_beside_many_episodes(api):
    api.remember("Is vegetarian")
    api.say(
        *[f"Dinner number {n} was at the {['old', 'new', 'big', 'tiny'][n % 4]} place" for n in range(200)],
        extract="never",
    )
    reply = api.recall("suggest a dinner")
    assert "Is vegetarian" in contents(reply) and len(reply["items"]) > 10


def test_pinned_memories_come_first_and_overflow_is_reported(api):
    api.remember("Likes jazz records")
    api.remember("Keep answers short", kind="instruction")
    api.remember("Is allergic to peanuts", key="allergy.peanut")
    assert contents(api.recall("jazz"))[-1] == "Likes jazz records"
    tight = api.recall("jazz", budget_tokens=20)
    assert (len(tight["items"]), tight["pinned_overflow"]) == (1, 1)


def test_a_sensitive_memory_is_used_only_when_relevant(api):
    api.remember("Takes sertraline for anxiety", sensitive=True)
    assert contents(api.recall("recommend a film")) == []
    assert contents(api.recall("my anxiety")) == ["Takes sertraline for anxiety"]
    assert contents(api.recall("my anxiety", include_sensitive=False)) == []


def test_filters(api):
    api.remember("Tea at home", category="food", metadata={"app": "shop", "n": 1})
    api.remember("Tea at work", category="work")
    api.remember("Tea in secret", agent_id="coach")
    api.say("tea for two", metadata={"app": "shop"}, extract="never")
    api.say("tea with the coach", agent_id="coach", extract="never")
    assert sorted(contents(api.recall("tea"))) == ["Tea at home", "Tea at work", "tea for two"]
    assert len(contents(api.recall("tea", agent_id="coach"))) == 5
    assert contents(api.recall("tea", categories=["work"])) == ["Tea at work"]
    assert sorted(contents(api.recall("tea", metadata={"app": "shop"}))) == ["Tea at home", "tea for two"]
    assert len(contents(api.recall("tea", limit=2))) == 2
    assert contents(api.recall("tea", min_score=99)) == []


@pytest.mark.parametrize(
    ("stored", "query"), [("我对花生过敏", "花生"), ("У меня аллергия", "аллергия"), ("Café in Zürich", "zurich")]
)
def test_keywords_work_in_any_script(api, stored, query):
    api.say(stored, "something else entirely", extract="never")
    assert contents(api.recall(query))[0] == stored


def test_both_ends_of_a_very_long_message_can_be_recalled(api):
    api.say("My locker is number 4471. " + "We talked about the weather at length. " * 2050 + "My parrot is Zazu.")
    for query, expected in (("locker", "4471"), ("parrot", "Zazu")):
        reply = api.recall(query)
        assert expected in reply["context"] and reply["items"][0]["excerpt"] and reply["tokens"] <= 500


def test_an_episode_with_a_replaced_or_expired_value_is_marked(api, clock):
    api.say("I live in Toronto", "I am in Seattle", extract="never")
    api.remember("Lives in Toronto", key="home.city", value="Toronto")
    api.remember("Is in Seattle", value="Seattle", ttl_seconds=60)
    assert "outdated" not in api.recall("Toronto Seattle")["context"]
    api.remember("Lives in Berlin", key="home.city", value="Berlin")
    clock.shift(61)
    assert "user:" not in api.recall("Toronto Seattle")["context"]
    context = api.recall("Was I in Toronto or Seattle?")["context"]
    assert "(outdated) user: I live in Toronto" in context and "(outdated) user: I am in" in context


def test_a_message_that_is_not_extracted_yet_does_not_lose_to_the_fact_it_corrects(api):
    api.remember("Lives in Toronto", key="home.city", value="Toronto")
    api.post("remember", memories=[{"content": f"Owns gadget {n} for the house"} for n in range(80)])
    api.say("I moved to Berlin")
    assert "I moved to Berlin" in contents(api.recall("where do I live?", budget_tokens=120))
    api.say("I live in Oslo now")
    assert contents(api.recall("where do I live?", limit=1)) == ["I live in Oslo now"]


def test_a_message_and_its_reply_inherit_the_restrictions_of_its_facts(api, model):
    model.script("extraction", facts({"content": "Has asthma", "quote": "I have asthma", "sensitive": True}))
    api.say("I have asthma", assistant("Sorry about your asthma"), session_id="s", extract="now")
    reply = api.recall("asthma", include_sensitive=False, session_id="s")
    assert (reply["items"], reply["recent_messages"]) == ([], [])
    api.patch(api.get("memories")["memories"][0]["id"], agent_id="nurse")
    assert contents(api.recall("asthma")) == []
    assert contents(api.recall("asthma", agent_id="nurse")) == ["Has asthma", "Sorry about your asthma"]


def test_catalog_entries_come_by_exact_key(api):
    folder = api.use_profile(keys={}, briefings={})
    (folder / "catalog.json").write_text(
        '{"entries": [{"key": "k1", "title": "Kettle", "text": "Boils.", "aliases": ["tea pot"]}]}'
    )
    api.configure()

    def keys(query, **options):
        return [entry["key"] for entry in api.recall(query, **options)["knowledge"]]

    assert (keys("a TEA POT?"), keys("a teapot"), keys("x", knowledge_keys=["k1"])) == (["k1"], [], ["k1"])
    api.remember("Owns a kettle", knowledge_keys=["k1", "k2"])
    assert keys("anything") == ["k1"] and api.answer("anything")["unknown_knowledge_keys"] == ["k2"]
    assert api.get("knowledge/k1")["title"] == "Kettle"
    assert api.request("GET", "/v1/knowledge/k2").status == 404


def test_a_limit_goes_to_the_best_matches(api):
    api.post("remember", memories=[{"content": f"Likes {thing}"} for thing in ("tea", "figs", "jazz", "rain")])
    api.say(*[f"I went hiking on trail {n}" for n in range(5)], extract="never")
    api.say("I thought the bus was slow")
    assert contents(api.recall("tea", limit=1)) == ["Likes tea"]
    assert all("hiking" in content for content in contents(api.recall("hiking", limit=3)))


def test_small_talk_neither_hides_a_correction_nor_costs_a_model_call(api):
    api.configure(OPENAI_BASE_URL=None)
    api.remember("I live in Toronto", key="home.city")
    api.say("Moved to Berlin last week")
    assert "Berlin" in api.answer("Where do I live?")["answer"]
    api.say(*["thanks a lot"] * 12)
    assert api.answer("Where do I live?")["cached"]


def test_a_message_that_was_said_many_times_is_shown_once(api):
    api.say(*["I love hiking"] * 30, "My hiking boots are red", extract="never")
    assert sorted(contents(api.recall("hiking"))) == ["I love hiking", "My hiking boots are red"]


def test_a_message_is_marked_whichever_came_first(api, clock):
    api.say(user("I live in Lima", created_at="2020-06-01T00:00:00Z"), extract="never")
    api.remember("Lives in Oslo", key="home.city", value="Oslo")
    api.remember("Lives in Lima", key="home.city", value="Lima", observed_at="2020-01-01T00:00:00Z")
    api.remember("Has voucher ZETA", value="ZETA", ttl_seconds=60)
    api.say("My voucher is ZETA", extract="never")
    assert api.recall("Did I mention Lima or a voucher?")["context"].count("(outdated) user") == 1
    clock.shift(61)
    assert api.recall("Did I mention Lima or a voucher?")["context"].count("(outdated) user") == 2


def test_the_english_embedder_is_not_asked_about_another_script(api, monkeypatch):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="local")
    monkeypatch.setattr(service().embedder, "embed", lambda texts: [struct.pack("<8f", *[1] * 8)] * len(texts))
    api.remember("У меня диабет", sensitive=True)
    assert (contents(api.recall("Какая завтра погода?")), contents(api.recall("диабет"))) == ([], ["У меня диабет"])


def test_instructions_are_the_framing_that_an_answer_gets(api, model, clock):
    api.remember("Moved to Lima")
    instructions = api.recall("What is the refund policy?")["instructions"]
    api.answer("What is the refund policy?")
    assert "2030-06-12" in instructions and "Lima" not in instructions
    assert model.requests["answer"][0]["messages"][0]["content"].endswith(instructions)
