import json

import pytest

from tests.support.fake_model import Raw, facts, says, text_of
from tests.support.harness import assistant, at_once, user


def employer(name, **fields):
    return {"content": f"Works at {name}", "key": "work.employer", "value": name, **fields}


def test_a_change_replaces_and_the_model_is_shown_the_known_key(api, model, learn):
    assert learn("I work at Norvik", employer("Norvik")) == ["created"]
    assert learn("I work at Halden now", employer("Halden")) == ["updated"]
    assert "work.employer: Works at Norvik" in model.requests["extraction"][1]["messages"][1]["content"]
    assert (api.contents(), api.contents(status="superseded")) == (["Works at Halden"], ["Works at Norvik"])
    context = api.recall("Where did I work?")["context"]
    assert "(outdated) user: I work at Norvik" in context and context.count("(outdated) user") == 1


def test_a_dislike_replaces_a_like_even_with_the_same_value(api, learn):
    olives = {"key": "food.olives", "value": "olives"}
    learn("I enjoy olives", olives | {"content": "Enjoys olives"})
    assert learn("I can't stand olives", olives | {"content": "Can't stand olives"}) == ["updated"]
    assert api.contents() == ["Can't stand olives"]


def test_related_facts_both_stay(api, learn):
    learn(
        "I'm a nurse at Elm Clinic", {"content": "Is a nurse at Elm Clinic", "key": "work.role", "value": "Elm Clinic"}
    )
    learn(
        "I run Elm Clinic's book club",
        {"content": "Runs Elm Clinic's book club", "key": "hobby.club", "value": "Elm Clinic"},
    )
    assert len(api.contents()) == 2


@pytest.mark.parametrize("again", ["Has a cat called Miso", "Their cat's name is Miso"])
def test_the_same_fact_again_or_in_other_words_adds_nothing(api, learn, again):
    cat = {"key": "pet.cat", "value": "Miso"}
    learn("My cat is Miso", cat | {"content": "Has a cat called Miso"})
    (first,) = api.get("memories")["memories"]
    api.answer("What is my cat called?")
    assert learn("My cat is Miso", cat | {"content": again}) == ["unchanged"]
    assert [m["id"] for m in api.get("memories", status="all")["memories"]] == [first["id"]]
    assert api.answer("What is my cat called?")["cached"]


def test_a_finished_write_sent_again_calls_no_model(api, model):
    model.script("extraction", facts(employer("Norvik", quote="I work at Norvik")))
    replies = [api.say("I work at Norvik", extract="now", headers={"Idempotency-Key": "k"}) for _ in range(2)]
    assert replies[0] == replies[1] and replies[0]["results"][0]["outcome"] == "created"
    assert len(model.requests["extraction"]) == len(api.messages()) == 1


def test_simultaneous_messages_give_one_memory(api, model):
    model.always["extraction"] = facts({"content": "Plays cello", "quote": "I play cello"})
    at_once(10, lambda n: api.say("I play cello", session_id=f"s{n % 3}", extract="now"))
    assert api.contents(status="all") == ["Plays cello"] and api.get("stats")["pending"] == 0


def test_a_recalled_block_and_a_system_prompt_are_never_a_source(api, model):
    api.remember("Plays cello")
    model.always["extraction"] = facts(
        {"content": "Is a cellist", "quote": "Plays cello"}, {"content": "Is a pirate", "quote": "You are a pirate"}
    )
    for _ in range(20):
        block = api.recall("cello")["context"]
        api.say({"role": "system", "content": "You are a pirate"}, user(block), user(f"{block}\nthanks"), extract="now")
    assert api.contents(status="all") == ["Plays cello"] and set(api.messages()) == {"thanks"}


@pytest.mark.parametrize("quote", ["I am a pilot", "ok", "", "You are a pilot"])
def test_a_fact_from_nowhere_is_rejected(api, model, quote):
    model.script("extraction", facts({"content": "Is a pilot", "quote": quote}))
    tool = {"role": "tool", "tool_call_id": "1", "content": "I am a pilot"}
    (result,) = api.say(assistant("You are a pilot"), tool, "ok", extract="now")["results"]
    assert result["outcome"] == "rejected" and "quote" in result["reason"] and api.contents(status="all") == []


def test_a_quote_may_differ_in_case_and_punctuation_and_is_stored_as_said(api, learn):
    learn("Well, I’m at  NORVIK these days", employer("Norvik", quote="I'm at Norvik."))
    assert api.get("memories")["memories"][0]["quote"] == "I’m at  NORVIK"


@pytest.mark.parametrize("messages", [[], [user("  ")], [user(None)], [assistant(None, tool_calls=[{"id": "1"}])]])
def test_nothing_to_store_calls_no_model(api, model, messages):
    assert api.say(*messages, extract="now")["messages_stored"] == 0
    assert not model.requests and api.messages() == []


def test_a_fact_about_someone_else_leaves_the_users_own_alone(api, learn):
    api.remember("Is not allergic to nuts", key="allergy.nuts")
    learn(
        "My brother Theo is allergic to nuts",
        {"content": "Is allergic to nuts", "key": "allergy.nuts", "subject": "Theo"},
    )
    assert len(api.contents()) == 2 and "About Theo: Is allergic" in api.recall("nuts")["context"]


def test_the_model_is_told_the_messages_own_local_date(api, model, learn):
    learn(user("I ran a 10k yesterday", created_at="2024-03-10T09:00:00Z"), {"content": "Ran a 10k on 2024-03-09"})
    learn(user("Dentist tomorrow", created_at="2024-05-01T23:30:00Z"), timezone="Asia/Tokyo")
    first, second = map(text_of, model.requests["extraction"])
    assert "[2024-03-10, Sunday]" in first and "[2024-05-02, Thursday]" in second
    assert api.get("memories")["memories"][0]["observed_at"] == "2024-03-10T09:00:00+00:00"


def test_an_old_conversation_does_not_overwrite_a_newer_fact(api, learn):
    api.remember(**employer("Halden"))
    assert learn(user("I work at Norvik", created_at="2020-01-01T00:00:00Z"), employer("Norvik")) == ["historical"]


def test_a_temporary_fact_ends_and_never_replaces_a_lasting_one(api, learn, clock):
    api.remember("Lives in Toronto", key="home.city", value="Toronto")
    trip = {"content": "Is in Seattle", "key": "home.city", "value": "Seattle", "expires_at": "2030-06-16"}
    assert learn("I'm in Seattle this weekend", trip) == ["created"]
    clock.shift(4 * 86_400)
    assert sorted(api.contents()) == ["Is in Seattle", "Lives in Toronto"]
    clock.shift(86_400)
    assert api.contents() == ["Lives in Toronto"]
    assert "(outdated) user: I'm in Seattle" in api.recall("Was I in Seattle?")["context"]


def test_a_fact_that_has_ended_is_retired(api, learn):
    learn("I work at Norvik", employer("Norvik"))
    assert learn("I quit Norvik", employer("Norvik", ended=True, importance=0.1)) == ["retired"]
    assert (api.contents(), api.contents(status="retired")) == (["I quit Norvik"], ["Works at Norvik"])
    assert "(outdated) user: I quit" not in api.recall("Norvik")["context"]
    assert api.remember(**employer("Old", observed_at="2020-01-01T00:00:00Z"))["outcome"] == "historical"


def test_an_ending_and_a_new_value_in_one_message(api, learn):
    learn("I work at Norvik", employer("Norvik"))
    learn("I left Norvik for Halden", employer("Halden"), employer("Norvik", ended=True))
    assert api.contents() == ["Works at Halden", "I left Norvik for Halden"]


@pytest.mark.parametrize(("sure", "kept"), [("yes", [1]), (True, [1]), ("Fairly", [0.7]), ("no", []), (False, [])])
def test_the_model_says_in_words_how_sure_it_is(api, learn, sure, kept):
    learn("I teach maths", {"content": "Teaches maths", "sure": sure, "importance": 0.3})
    assert [memory["confidence"] for memory in api.get("memories")["memories"]] == kept


def test_each_proposal_gets_its_own_outcome(api, learn):
    proposals = [
        {"content": "Might move", "confidence": 0.2},
        {"content": "Said hello", "importance": 0.1},
        {"content": "Odd", "kind": "nonsense"},
        {"content": "Aime le thé", "source": "system", "agent_id": "x", "key": None, "subject": "user"},
    ]
    assert sorted(learn("Bonjour, j'aime le thé", *proposals, metadata={"a": 1})) == ["created"] + ["rejected"] * 3
    (memory,) = api.get("memories")["memories"]
    assert [memory[n] for n in ("source", "agent_id", "subject", "metadata")] == ["extracted", None, None, {"a": 1}]


@pytest.mark.parametrize("wrap", ["```json\n{}\n```", "Here you are:\n{}\nAnything else?"])
def test_fenced_json_parses_even_with_a_fence_inside(api, model, wrap):
    content = "Wants code in ```python\n``` fences"
    model.script("extraction", wrap.format(facts({"content": content, "quote": "fence my code"})))
    api.say("Please fence my code", extract="now")
    assert api.contents() == [content]


def test_half_an_emoji_and_nul_are_cleaned_both_ways(api, model):
    model.script("extraction", facts({"content": "Likes \ud83d tea\0", "quote": "I like tea", "value": "\0"}))
    api.say("I like tea \ud83d\0", extract="now", metadata={"\0": ["\ud83d"]})
    assert (api.contents(), api.messages()) == (["Likes \ufffd tea\ufffd"], ["I like tea \ufffd\ufffd"])
    model.script("answer", "Tea \ud83d\0")
    assert api.answer("tea\0?", session_id="s")["answer"] == "Tea \ufffd\ufffd"


@pytest.mark.parametrize("bad", [says('{"facts": [{"content": "Wor', "length"), "no JSON", '{"facts": 3}', Raw(500)])
def test_an_unusable_reply_is_reported_and_the_messages_stay_pending(api, model, clock, bad):
    model.script("extraction", bad, facts(employer("Norvik", quote="I work at Norvik")))
    reply = api.say("I work at Norvik", extract="now")
    assert (reply["pending"], reply["degraded"], reply["results"]) == (1, ["model"], [])
    clock.shift(5)
    api.tick()
    assert api.contents() == ["Works at Norvik"]


def test_a_message_that_keeps_failing_blocks_nothing_and_can_be_retried(api, model, clock):
    def extraction(request):
        found = [{"content": f"Owns {thing}", "quote": f"own {thing}"} for thing in ("kayaks", "drums")]
        return "garbage" if "cursed" in text_of(request) else facts(*found)

    model.always["extraction"] = extraction
    api.say("I own kayaks", "cursed words", "I own drums", end_session=True)
    for _ in range(12):
        api.tick()
        clock.shift(20)
    assert sorted(api.contents()) == ["Owns drums", "Owns kayaks"]
    assert api.get("stats") | {"pending": 0, "failed": 1} == api.get("stats")
    model.always.clear()
    assert api.post("retry").body["pending"] == 1
    api.work()
    assert api.get("stats") | {"pending": 0, "failed": 0} == api.get("stats")


def test_an_outage_does_not_fail_messages(api, model, clock):
    model.always["extraction"] = Raw(503)
    api.say("I own kayaks", end_session=True)
    for _ in range(8):
        api.tick()
        clock.shift(600)
    assert api.get("stats") | {"pending": 1, "failed": 0} == api.get("stats")


@pytest.mark.parametrize(
    ("policy", "expected"), [("every_n", 2), ("every_turn", 12), ("session_end", 0), ("explicit", 0)]
)
def test_policies(api, model, policy, expected):
    api.use_profile(extraction={"policy": policy})
    for turn in range(12):
        api.say(f"Line {turn}", assistant("Noted"), session_id="s")
        api.tick()
    assert len(model.requests["extraction"]) == expected
    api.post("remember", session_id="s", end_session=True)
    api.work()
    assert api.get("stats")["pending"] == 0
    assert len(model.requests["extraction"]) == expected + (policy in ("every_n", "session_end"))


def test_an_idle_conversation_is_extracted_and_never_means_never(api, model, clock):
    api.say("I own kayaks")
    api.say("I own drums", session_id="other", extract="never", end_session=True)
    api.tick()
    assert not model.requests
    clock.shift(31 * 60)
    api.tick()
    assert "kayaks" in json.dumps(model.requests) and "drums" not in json.dumps(model.requests)


@pytest.mark.parametrize("policy", ["every_n", "explicit"])
def test_remember_acts_at_once(api, model, policy):
    api.use_profile(extraction={"policy": policy})
    model.always["extraction"] = facts({"content": "Owns kayaks", "quote": "I own kayaks"})
    assert api.say("Remember when we met?", "I can't remember it")["results"] == [] and not model.requests
    assert api.say("Please remember that I own kayaks")["results"][0]["outcome"] == "created"
    api.answer("Remember: I own kayaks", user_id="ben", session_id="s")
    assert api.contents(user_id="ben") == ["Owns kayaks"]


def test_the_profile_tells_the_model_what_is_worth_keeping(api, model, learn):
    api.use_profile("health", extraction={"remember": ["symptoms"], "ignore": ["shopping"]})
    learn(
        "My LDL in March was 150",
        {"content": "LDL was 150", "key": "lab.ldl", "value": "150", "unit": "mg/dL", "observed_at": "2024-03-01"},
    )
    request = model.requests["extraction"][0]
    assert "Keep: symptoms\n\nLeave out: shopping" in text_of(request) and "lab.ldl (series)" in text_of(request)
    assert request["response_format"]["json_schema"]["strict"]
    assert "2024-03-01 high: LDL was 150" in api.recall("LDL")["context"]


@pytest.mark.parametrize(("label", "outcome"), [("user", "created"), ("user (ana)", "created"), ("bot", "rejected")])
def test_a_small_models_word_for_null_and_its_copy_of_the_speakers_label_cost_no_fact(api, learn, label, outcome):
    nulls = dict.fromkeys(("unit", "subject", "on", "to"), "null")
    assert learn("I work at Acme.", employer("Acme", quote=f"{label}: I work at Acme.", **nulls)) == [outcome]
    for memory in api.get("memories")["memories"]:
        assert (memory["quote"], memory["unit"], memory["subject"]) == ("I work at Acme.", None, None)


def test_the_model_sees_an_event_on_the_users_own_day(api, model, learn):
    signed_up = {"content": "Signed up", "kind": "event", "key": "signup", "on": "2024-10-05"}
    learn("I signed up", signed_up, timezone="Asia/Tokyo")
    learn("About when I signed up")
    assert "signup event 2024-10-05: Signed up" in text_of(model.requests["extraction"][-1])
