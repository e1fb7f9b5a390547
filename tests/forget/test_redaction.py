"""The less obvious places to which a fact spreads, and what a forget must leave alone."""

import pytest

from tests.promises.residue import holds, tables_with
from tests.support.fake_model import facts
from tests.support.harness import assistant, user

BLANK = "[…]"


def learn(api, model, said, *found, **options):
    model.script("extraction", facts(*found))
    return [result["memory"]["id"] for result in api.say(said, extract="now", **options)["results"]]


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("Zéphyria", "ZEPHYRIA"),
        ("555-0142", "5550142"),
        ("5550142", "555 01 42"),
        (85000, "85,000"),
        (120000.0, "120,000"),
        ("ana@example.com", "Ana@Example.com"),
    ],
)
def test_a_value_that_identifies_by_itself_is_blanked_however_it_is_written(api, value, written):
    api.say(f"Before {written} after", extract="never")
    api.remember("A fact", key="k", value=value)
    api.forget(keys=["k"])
    assert api.messages() == [f"Before {BLANK} after"]


@pytest.mark.parametrize("value", ["no", 42, "dislikes", "likes", "loves", "allergic"])
def test_a_common_value_is_left_where_it_means_something_else(api, value):
    said = "No, I dislike Mondays, like 42 others who love Fridays and are allergic to work"
    api.say(said, extract="never")
    api.remember("Their view of olives", key="food.olives", value=value)
    assert api.forget(keys=["food.olives"])["forgotten"]["messages"] == 0
    assert api.messages() == [said]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_facts_whose_quotes_overlap_can_be_forgotten_one_after_the_other(api, model, order):
    ids = learn(
        api,
        model,
        "Well, I keep axolotls with my brother who breeds quokkas, you know",
        {"quote": "I keep axolotls with my brother", "content": "Has amphibians"},
        {"quote": "my brother who breeds quokkas", "content": "A sibling has marsupials"},
    )
    first, second = (("axolotls", "quokkas")[index] for index in order)
    api.forget(ids=[ids[order[0]]])
    assert tables_with(api, first) == set()
    assert holds(api.messages(), second)
    api.forget(ids=[ids[order[1]]])
    assert tables_with(api, second) == set()


def test_the_users_words_are_blanked_where_a_reply_repeats_them(api, model):
    fact = {"quote": "I can't stand olives", "content": "Dislikes olives", "key": "food.olives", "value": "dislikes"}
    learn(api, model, "I can't stand olives", fact)
    api.say(assistant("You said: I can't stand olives."), session_id="other", extract="never")
    api.forget(keys=["food.olives"])
    assert tables_with(api, "olives") == set()


def test_a_quote_that_says_nothing_alone_is_blanked_only_in_its_source(api, model):
    ids = learn(api, model, "Since last spring", {"quote": "Since last spring", "content": "Is vegan"})
    api.say("I have cycled since last spring", session_id="other", extract="never")
    api.forget(ids=ids)
    assert api.messages() == [BLANK, "I have cycled since last spring"]


def test_a_fact_saved_by_a_callers_own_agent_takes_its_quote_along(api):
    said = "I keep three axolotls"
    arguments = {"content": "Has axolotls as pets", "quote": said}
    saved = api.post("tools/call", name="save_memory", arguments=arguments, turn_id="1", user_message=said)
    api.say(said, extract="never")
    api.forget(ids=[saved.body["result"]["id"]])
    assert tables_with(api, "axolotls") == set()


@pytest.mark.parametrize(("change", "target"), [({"key": "home"}, {"keys": ["home"]}), ({"subject": "Theo"}, None)])
def test_forgetting_a_key_takes_the_versions_from_before_it_was_renamed(api, change, target):
    api.remember("Lives in Quillhaven", key="town", value="Quillhaven")
    memory = api.remember("Lives in Zephyria", key="town", value="Zephyria")["memory"]
    assert api.patch(memory["id"], **change).status == 200
    assert api.forget(**target or {"keys": ["town"], "subject": "theo"})["forgotten"]["versions"] == 1
    assert tables_with(api, "Quillhaven") == set()


def test_a_subject_called_none_is_not_the_user(api):
    api.remember("Lives in Oslo", key="town")
    assert api.forget(keys=["town"], subject="None")["forgotten"]["memories"] == 0


@pytest.mark.parametrize("target", [{"session_id": "first"}, {"ids": ["code"]}])
def test_a_forgotten_message_goes_from_the_replies_that_quoted_it(api, target):
    api.configure(OPENAI_BASE_URL=None)
    api.say(user("My locker is next to the Zephyria poster", id="code"), "Good morning to you", session_id="first")
    api.say("Good morning to you", session_id="second")
    assert "Zephyria" in api.answer("Where is my locker?", session_id="second")["answer"]
    api.forget(**target)
    assert tables_with(api, "Zephyria") == set()
    assert api.messages(session_id="second")[0] == "Good morning to you"


def test_a_stored_reply_does_not_name_the_catalog_entries_of_a_forgotten_fact(api, model):
    api.remember("My favourite dish", key="dish", knowledge_keys=["lentil-soup", "zephyria-stew"])
    model.always["answer"] = "Enjoy."
    request = {"question": "What is my favourite dish?", "session_id": "s", "headers": {"Idempotency-Key": "k"}}
    for _ in range(2):
        reply = api.post("answer", **request).body
        assert (reply["knowledge_keys"], reply["unknown_knowledge_keys"]) == (["lentil-soup"], ["zephyria-stew"])
    api.forget(keys=["dish"])
    assert tables_with(api, "lentil") == tables_with(api, "zephyria") == set()
    assert api.post("answer", **request).body["knowledge_keys"] == []


def test_an_imported_source_is_blanked_even_without_a_quote(api):
    source = {"session_id": "s", "message_id": "m", "quote": "I walk my dog in Zephyria"}
    api.post("import", records=[{"type": "memory", "content": "Has a dog", "sources": [source]}])
    api.remember("Lives in Zephyria", key="town", value="Zephyria")
    api.forget(keys=["town"])
    assert tables_with(api, "Zephyria") == set()


def test_forgetting_one_old_version_does_not_reopen_a_slot_that_has_ended(api):
    old = api.remember("Lives in Oslo", key="town", observed_at="2020-01-01T00:00:00Z")["memory"]
    api.patch(api.remember("Lives in Lima", key="town")["memory"]["id"], status="retired")
    api.forget(ids=[old["id"]])
    assert api.remember("Lives in Rome", key="town", observed_at="2021-01-01T00:00:00Z")["outcome"] == "historical"


def test_forgetting_a_conversation_does_not_let_an_older_value_past_the_history_that_stays(api, model):
    api.remember("Lives in Oslo", key="town", observed_at="2022-01-01T00:00:00Z")
    learn(api, model, "I moved to Lima", {"quote": "moved to Lima", "content": "Lives in Lima", "key": "town"})
    api.forget(session_id="default")
    assert api.remember("Lives in Rome", key="town", observed_at="2021-01-01T00:00:00Z")["outcome"] == "historical"
    assert api.remember("Lives in Kyiv", key="town")["outcome"] == "created"


def test_a_forgotten_key_leaves_no_hash_of_its_name(api, clock):
    api.patch(api.remember("Has gout", key="condition.gout")["memory"]["id"], status="retired")
    (slot,) = {row["slot"] for row in api.dump()["memories"]}
    api.forget(keys=["condition.gout"])
    assert slot not in str(api.dump())


def test_a_dry_run_does_not_show_what_has_expired(api, clock):
    api.remember("Is in Zephyria", key="trip", ttl_seconds=60)
    clock.shift(61)
    assert not holds(api.forget(keys=["trip"], dry_run=True), "Zephyria")


def summarised_conversation(api):
    said = {"type": "message", "session_id": "s", "id": "m", "role": "user", "content": "Hello", "extraction": "done"}
    summary = {"type": "conversation", "session_id": "s", "summary": "About Zephyria", "through_message_id": "m"}
    api.post("import", records=[said, summary])


def test_the_receipt_counts_a_summary_that_has_outlived_its_messages(api):
    api.use_profile(retention={"messages_until_distilled": True})
    summarised_conversation(api)
    api.say("Hello again", session_id="s", extract="never")
    api.expire()
    assert api.forget(session_id="s")["forgotten"] == {"memories": 0, "versions": 0, "messages": 1, "summaries": 1}
    assert tables_with(api, "Zephyria") == set()


def test_a_summary_does_not_outlive_a_message_that_is_too_old_to_keep(api, clock):
    api.use_profile(retention={"messages_days": 1})
    summarised_conversation(api)
    api.expire()
    assert tables_with(api, "Zephyria") == {"conversations"}
    clock.shift(2 * 86_400)
    api.say("Hello again", session_id="s", extract="never")
    api.expire()
    assert (tables_with(api, "Zephyria"), api.messages()) == (set(), ["Hello again"])


@pytest.mark.parametrize(
    ("memory", "said", "left"),
    [
        ({"value": "+1 416 555 0142"}, "call 416-555-0142 or 555 0142", "call […] or […]"),
        ({"value": "+44 7700 900123"}, "on 07700 900123", "on […]"),
        ({"value": "416-555-0142"}, "call +14165550142", "call +[…]"),
        ({"value": "416-555-0142"}, "call 905 5550 1420", "call 905 5550 1420"),
        ({"content": "Phone is 555-0142"}, "call me on 555-0142", "call me on […]"),
        ({"content": "Mail is a.b@example.org"}, "write to a.b@example.org!", "write to […]!"),
        ({"content": "Married on 2020-06-01"}, "It rained on 2020-06-01", "It rained on 2020-06-01"),
    ],
)
def test_a_number_or_an_address_is_blanked_in_its_other_forms(api, memory, said, left):
    api.say(said, extract="never")
    api.remember(**{"content": "A way to reach them", "key": "k"} | memory)
    api.forget(keys=["k"])
    assert api.messages() == [left]


def test_a_preview_finds_a_value_that_is_only_history(api):
    for city in ("Toronto", "Oslo"):
        api.remember(f"Lives in {city}", key="home.city")
    assert [memory["content"] for memory in api.forget(query="Toronto")["matches"]] == ["Lives in Toronto"]
