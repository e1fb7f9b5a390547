"""Only a sentence that states a fact which has ended is outdated, and only a question about the past is shown it."""

import pytest

from tests.support.fake_model import facts, text_of
from tests.support.harness import assistant, user

DAY = 86_400


def city(name, **fields):
    return {"content": f"Lives in {name}", "key": "home.city", "value": name, **fields}


def outdated(api):
    return [message["content"] for message in api.get("messages")["messages"] if message["outdated_at"]]


@pytest.mark.parametrize("session", ["default", "other"])
@pytest.mark.parametrize(
    "true",
    [
        "My mother lives in Utrecht",
        "Tom lives in Utrecht",
        "I studied in Utrecht",
        "I love Utrecht",
        "I lived in Utrecht as a student",
        "Is Utrecht a good place to live?",
        "I don't live in Utrecht at weekends",
    ],
)
def test_a_sentence_that_shares_a_replaced_value_stays_current(api, learn, true, session):
    learn("I live in Utrecht", city("Utrecht"))
    api.say(true, session_id=session, extract="now")
    learn("I live in Leiden now", city("Leiden"))
    assert outdated(api) == ["I live in Utrecht"]
    assert f"user: {true}" in api.recall("Utrecht")["context"]


def test_an_ordinary_word_outdates_nothing_elsewhere(api):
    api.remember("Takes milk in coffee", key="coffee", value="milk")
    api.say("My son is allergic to milk", extract="never")
    api.remember("Takes coffee black", key="coffee", value="black")
    assert outdated(api) == []


@pytest.mark.parametrize("swept", [False, True])
@pytest.mark.parametrize("joint", [". ", " and ", ", "])
def test_only_the_part_of_a_message_that_has_ended_is_outdated(api, learn, clock, joint, swept):
    stay = {"quote": "I'm in Chicago until Friday", "content": "Is in Chicago", "value": "Chicago"}
    said = f"My daughter is allergic to eggs{joint}I'm in Chicago until Friday"
    learn(said, stay | {"key": "stay", "to": "2030-06-14"})
    api.say("I ran my first marathon in Chicago", extract="now")
    clock.shift(3 * DAY)
    if swept:
        api.expire()
    present = api.recall("eggs and Chicago")
    assert "allergic to eggs" in present["context"] and "marathon in Chicago" in present["context"]
    assert "Friday" not in str(present) and "outdated" not in present["context"]
    past = api.recall("When was I in Chicago?")["context"]
    assert "until Friday)" in past and past.count("outdated") == 1


def test_lifting_an_expiry_keeps_its_sentence_current(api, learn, clock):
    said = "I am in Chicago for the robotics fair"
    learn(said, {"content": "Is in Chicago", "key": "stay", "value": "Chicago", "to": "2030-06-14"})
    api.patch(api.get("memories")["memories"][0]["id"], expires_at=None)
    clock.shift(9 * DAY)
    assert outdated(api) == [] and f"user: {said}" in api.recall("Chicago")["context"]


@pytest.mark.parametrize("reply", ["So you live in Porto.", "Porto is a lovely city!"])
def test_the_present_has_the_current_value_alone_and_the_past_has_both(api, model, learn, clock, reply):
    model.script("extraction", facts(city("Porto", quote="I live in Porto")))
    api.say("I live in Porto", assistant(reply), extract="now")
    clock.shift(30 * DAY)
    learn("I live in Madrid", city("Madrid"))
    present = api.recall("Which city do I live in?")["context"]
    assert "Madrid" in present and "Porto" not in present
    for question in ("Where did I live before?", "¿Dónde vivía antes? live", "How has my city changed?"):
        past = api.recall(question)["context"]
        assert "2030-06-12 until 2030-07-12 (outdated): Lives in Porto" in past and "Lives in Madrid" in past
    assert outdated(api) == ["I live in Porto", *[reply] * reply.startswith("So")]


def test_a_question_about_a_change_gets_a_version_that_shares_no_word_with_it(api):
    api.remember("Has two glasses", key="k", observed_at="2020-01-01")
    api.remember("Drinks three litres of water", key="k")
    assert "two glasses" in api.recall("More water or less than I used to?")["context"]
    assert "two glasses" not in api.recall("How much water do I drink?")["context"]


def test_a_value_that_comes_back_makes_its_first_sentence_true_again(api, learn):
    for name in ("Oslo", "Lima", "Oslo"):
        learn(f"I live in {name}", city(name), session_id=name)
    assert outdated(api) == ["I live in Lima"]
    learn("I live in Rome", city("Rome"))
    assert len(outdated(api)) == 3


def test_an_earlier_wording_holds_for_as_long_as_the_fact(api, learn):
    learn("I live in Oslo", city("Oslo"), session_id="1")
    learn("Frogner, in Oslo", city("Oslo", content="Lives in Frogner, Oslo", change="refines"), session_id="2")
    assert outdated(api) == [] and "outdated" not in api.recall("Where did I live?")["context"]
    learn("I live in Lima", city("Lima"), session_id="3")
    assert outdated(api) == ["I live in Oslo", "Frogner, in Oslo"]


def test_words_that_a_lasting_event_rests_on_are_not_outdated(api, learn):
    learn("I moved to Oslo", city("Oslo"), {"content": "Moved to Oslo", "kind": "event", "key": "home.move"})
    learn("I live in Lima", city("Lima"))
    assert outdated(api) == []


@pytest.mark.parametrize("ends_by", ["a move", "expiry"])
def test_a_summary_does_not_state_what_has_ended(api, model, learn, clock, ends_by):
    learn("I live in Oslo", city("Oslo", to="2030-06-20" if ends_by == "expiry" else None), session_id="s")
    model.always["summary"] = lambda request: "They live up north." if "Oslo" in text_of(request) else "Weather."
    api.say(*[f"Remark {n} on the weather. " * 12 for n in range(12)], session_id="s", end_session=True)
    api.work()
    assert api.recall("hi", session_id="s")["summary"] == "They live up north."
    if ends_by == "expiry":
        clock.shift(10 * DAY)
    else:
        learn("I live in Lima", city("Lima"), session_id="other")
    assert api.recall("hi", session_id="s")["summary"] is None
    api.work()
    assert api.recall("hi", session_id="s")["summary"] == "Weather."


def test_the_window_marks_the_sentence_and_keeps_the_rest(api, model, learn):
    learn("I keep bees. I live in Oslo.", city("Oslo", quote="I live in Oslo"), session_id="s")
    api.remember(**city("Lima"))
    api.answer("Any news?", session_id="s")
    assert "I keep bees. (outdated: I live in Oslo.)" in text_of(model.requests["answer"][0])


def test_as_of_gives_facts_and_messages_as_they_stood(api, model):
    for name, year in (("Oslo", 2020), ("Rome", 2024), ("Lima", 2022)):
        model.script("extraction", facts(city(name, quote=f"I live in {name}")))
        api.say(user(f"I live in {name}", created_at=f"{year}-01-01T00:00:00Z"), extract="now", session_id=name)
    for year, expected in ((2019, []), (2021, ["Oslo"]), (2023, ["Lima"]), (2025, ["Rome"])):
        context = api.recall("Where do I live?", as_of=f"{year}-01-01")["context"]
        assert [name for name in ("Oslo", "Lima", "Rome") if name in context] == expected and "outdated" not in context
    assert "Lima" in api.answer("Where do I live?", as_of="2023-01-01T00:00:00Z")["answer"]
    assert "Rome" not in api.answer(briefing="profile_summary", as_of="2023-01-01T00:00:00Z")["answer"]
    assert "Today is 2023-01-01" in text_of(model.requests["answer"][0])


@pytest.mark.parametrize("restriction", [{"sensitive": True}, {"agent_id": "doctor"}])
def test_history_is_as_restricted_as_the_fact(api, restriction):
    api.remember(**city("Oslo"), observed_at="2020-01-01")
    api.patch(api.remember(**city("Lima"))["memory"]["id"], **restriction)
    for when in ({}, {"as_of": "2021-01-01"}):
        assert api.recall("Where did I live?", include_sensitive=False, **when)["context"] == ""


def test_the_last_word_among_facts_without_a_key_is_the_latest(api):
    for seat, year in (("a window", 2024), ("an aisle", 2025), ("a window", 2026)):
        api.remember(f"Prefers {seat} seat", observed_at=f"{year}-01-01")
    assert api.recall("seat")["context"].splitlines()[-2].endswith("2026-01-01: Prefers a window seat")


@pytest.mark.parametrize(("reply", "ends"), [("You are at the Quixote.", True), ("You will love the Quixote.", False)])
def test_a_reply_that_says_only_the_value_of_the_user_ends_with_it(api, model, clock, reply, ends):
    stay = {"quote": "I am staying at the Quixote", "content": "Is staying at the Quixote", "value": "Quixote"}
    model.script("extraction", facts(stay | {"to": "2030-06-14"}))
    api.say(stay["quote"], assistant(reply), extract="now")
    clock.shift(9 * DAY)
    assert (reply in outdated(api)) == ends


@pytest.mark.parametrize(
    ("clause", "is_outdated"),
    [("y Marta lleva los turnos de Huelva", True), ("y Marta nació en Huelva", False)],
)
def test_a_conjunction_in_another_language_adds_nothing_to_a_statement(api, model, learn, clause, is_outdated):
    role = {"key": "job.role", "subject": "Marta", "value": "lleva los turnos de Huelva"}
    told, reply = "Marta es la que lleva los turnos de Huelva", f"Anotado: por correo, {clause}."
    model.script("extraction", facts(role | {"quote": told, "content": "Marta lleva los turnos de Huelva"}))
    api.say(told, assistant(reply), extract="now")
    learn("Marta ya no está en la empresa", role | {"content": "Marta dejó la empresa", "change": "ends"})
    assert (reply in outdated(api)) == is_outdated
