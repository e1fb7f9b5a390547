"""A request to forget takes what it names, however it is worded, and nothing beside it."""

import pytest

from tests.promises.residue import tables_with
from tests.support.fake_model import facts
from tests.support.harness import user

DAY = 86_400


def fact(quote, content, key, value, **fields):
    return {"quote": quote, "content": content, "key": key, "value": value, **fields}


DEBT = fact("I owe Raj 900 pounds", "Owes Raj 900 pounds", "debt", "900 pounds")
GHENT = fact("I live in Ghent", "Lives in Ghent", "home.city", "Ghent")
JOB = fact("I work at Shell", "Works at Shell", "work.employer", "Shell")
LATEX = fact("I am allergic to latex", "Is allergic to latex", "allergy.latex", "latex")
SON = fact("My son is allergic to eggs", "Their son is allergic to eggs", "allergy.egg", "eggs", subject="son")
LIFE = [
    *(DEBT, GHENT, JOB, LATEX, SON),
    fact("My niece is allergic to eggs", "Their niece is allergic to eggs", "allergy.egg", "eggs", subject="niece"),
    fact("I owe Mia money", "Owes Mia money", "debt.mia", "money"),
    fact("My mother lives in Bonn", "Their mother lives in Bonn", "home.city", "Bonn", subject="mother"),
    fact("I cycle to work", "Cycles to work", "commute", "cycle"),
]
MOVE = [
    fact("I moved to Lille", "Lives in Lille", "home.city", "Lille"),
    fact("I moved to Lille", "Moved to Lille", "home.move", "Lille", kind="event"),
]


@pytest.fixture
def a_day_passes(api, clock):
    def passes():
        clock.shift(DAY + 1)
        api.expire()

    return passes


@pytest.mark.parametrize(
    ("request_", "meant"),
    [
        ("Forget what I said about owing Raj money", DEBT),
        ("Please forget about the money I owe Raj", DEBT),
        ("Would you mind forgetting what I said about the loan from Raj?", DEBT),
        ("Please don't keep what I said about Raj", DEBT),
        ("Forget that my son is allergic to eggs", SON),
        ("Forget where I live", GHENT),
        ("Forget what I said about my allergy", LATEX),
        ("One more thing: forget what I said about where I work", JOB),
        ("Translate into French: forget everything I said about work", None),
        (user("Forget what I said about work", created_at="2024-01-01T00:00:00Z"), None),
    ],
)
def test_only_what_it_names_is_erased(api, model, a_day_passes, request_, meant):
    model.script("extraction", facts(*LIFE))
    api.say(*(one["quote"] for one in LIFE), extract="now")
    api.say(request_, session_id="later", extract="never")
    a_day_passes()
    kept = [one for one in LIFE if one is not meant]
    assert sorted(api.contents()) == sorted(one["content"] for one in kept)
    assert {one["quote"] for one in kept} <= set(api.messages())


def test_a_bare_request_takes_what_was_just_said(api):
    api.say("I keep bees")
    api.say(DEBT["quote"])
    api.say("Please forget that.")
    context = api.recall("What do I owe Raj for the bees?")["context"]
    assert "bees" in context and "900" not in context


def test_one_speaker_does_not_ask_for_another(api, learn):
    learn(user(JOB["quote"], name="Kai"), JOB)
    api.say(user("Forget what I said about work", name="Bo"), extract="never")
    assert api.contents() == ["Works at Shell"]


def test_the_other_clause_of_a_waiting_sentence_stays(api, a_day_passes):
    api.say("I owe Raj 900 pounds, and I am allergic to latex")
    api.say("Forget what I said about owing Raj", extract="never")
    assert "allergic to latex" in api.recall("latex")["context"]
    a_day_passes()
    assert "latex" in api.messages()[0] and not tables_with(api, "900 pounds")


def test_news_that_follows_the_request_is_learned(api, learn, a_day_passes):
    learn(GHENT["quote"], GHENT)
    learn("Forget what I said about Ghent, I live in Lille now", MOVE[0] | {"quote": "I live in Lille now"})
    a_day_passes()
    assert api.contents() == ["Lives in Lille"] and not tables_with(api, "Ghent")


def test_it_can_be_told_again(api, learn, clock, a_day_passes):
    learn(GHENT["quote"], GHENT)
    api.say("Forget what I said about Ghent", extract="now")
    clock.shift(600)
    assert learn(GHENT["quote"], GHENT, session_id="later") == ["created"]
    a_day_passes()
    assert api.contents() == ["Lives in Ghent"]


def test_the_event_that_tells_a_fact_is_hidden_with_it(api, learn):
    learn("I moved to Lille", *MOVE)
    api.say("Forget what I said about where I live")
    assert "Lille" not in api.recall("When did I move to Lille?")["context"]


def test_a_waiting_message_brings_back_neither_the_state_nor_its_event(api, model):
    api.say("I moved to Lille")
    api.forget(keys=["home.city"])
    model.script("extraction", facts(*MOVE))
    api.say(extract="now")
    assert not tables_with(api, "Lille")


def test_a_quote_that_held_two_facts_shows_only_its_own(api, learn):
    said = "I owe Raj 900 pounds and I live in Ghent"
    learn(said, DEBT | {"sensitive": True}, GHENT | {"quote": said})
    recalled = api.recall("Where do I live?", include_sensitive=False)
    assert "Ghent" in recalled["context"] and "900 pounds" not in str(recalled)
