"""What an extraction says, it means: short answers, refinements, rejections, and replies that do not fit."""

import json
import re

import pytest

from tests.support.fake_model import facts, says, text_of
from tests.support.harness import USER, assistant

ALLERGY = {"content": "Is allergic to penicillin", "key": "allergy.penicillin", "value": "penicillin"}


def answer(api, model, question, reply, fact):
    model.script("extraction", facts(fact | {"quote": reply}))
    return api.say(assistant(question), reply, extract="now")["results"][0]


def test_a_short_answer_takes_its_meaning_from_the_question(api, model):
    assert answer(api, model, "Are you allergic to penicillin?", "Yes", ALLERGY)["outcome"] == "created"
    ending = ALLERGY | {"change": "ends", "content": "Is no longer allergic to penicillin"}
    assert answer(api, model, "Still allergic to penicillin?", "No", ending)["outcome"] == "retired"
    api.forget(keys=["allergy.penicillin"])
    assert "penicillin" not in str(api.dump())


def test_a_short_answer_supports_only_what_was_asked(api, model):
    assert answer(api, model, "Do you like jazz?", "Yes", ALLERGY)["outcome"] == "rejected"
    model.script("extraction", facts(ALLERGY | {"quote": "Yes"}))
    api.say(assistant("Allergic to penicillin?"), "Yes", assistant("Like jazz?"), "Yes", extract="now", session_id="s")
    api.forget(keys=["allergy.penicillin"])
    assert api.messages(session_id="s") == ["[…]", "[…]", "Like jazz?", "Yes"]


@pytest.mark.parametrize("change", ["refines", None])
def test_the_fuller_wording_stands(api, learn, change):
    law = {"key": "plan.study", "value": "law"}
    learn("I have some interest in law", law | {"content": "Has some interest in law"})
    fuller = law | {"content": "Is leaning towards law school", "change": change}
    assert learn("I am leaning towards law school", fuller) == ["updated"]
    assert api.contents() == ["Is leaning towards law school"]


@pytest.mark.parametrize(("change", "outcome"), [("new", "updated"), ("same", "unchanged")])
def test_the_models_word_decides_where_the_words_cannot(api, learn, change, outcome):
    olives = {"key": "food.olives", "value": "olives"}
    learn("I adore olives", olives | {"content": "Adores olives"})
    assert learn("About olives", olives | {"content": "Has gone off olives", "change": change}) == [outcome]


def test_another_number_is_a_change_whatever_the_model_says(api, learn):
    learn("I have 2 cats", {"content": "Has 2 cats", "key": "pet.count", "value": "2"})
    learn("I have 3 cats", {"content": "Has 3 cats", "key": "pet.count", "value": "3", "change": "same"})
    assert api.contents() == ["Has 3 cats"] and api.get("messages")["messages"][0]["outdated_at"]


def test_a_rejection_says_what_was_proposed_without_its_secret(api, model):
    empty = {"quote": "hello there", "content": "..."}
    secret = {"quote": "hello there", "content": "The wifi takes hunter22", "key": "wifi.password", "value": "hunter22"}
    model.script("extraction", facts(empty, secret))
    results = api.say("hello there", extract="now")["results"]
    assert [(result["outcome"], result["proposed"]["content"]) for result in results] == [
        ("rejected", "..."),
        ("rejected", "The wifi takes [secret]"),
    ]
    assert "hunter22" not in str(results) and api.contents() == []


def test_the_model_is_shown_states_that_share_no_word_with_the_message(api, model):
    trivia = [{"content": f"Liked film number {n}", "importance": 0.4} for n in range(300)]
    states = [{"content": "Works at Stripe", "key": "work.employer"}, {**ALLERGY, "sensitive": True}]
    api.post("remember", memories=states + trivia)
    api.say("They laid me off", extract="now")
    assert all(fact["content"] in text_of(model.requests["extraction"][0]) for fact in states)


def test_the_worker_leaves_a_request_its_own_results(api, model, monkeypatch):
    from fast_memory.remember import remember

    extract_now = remember.extract_now

    def after_the_worker(*arguments, **options):
        api.wake(USER)
        api.work()
        return extract_now(*arguments, **options)

    monkeypatch.setattr(remember, "extract_now", after_the_worker)
    api.say(*[f"Line {n}" for n in range(10)])
    model.always["extraction"] = facts(ALLERGY | {"quote": "allergic to penicillin"})
    assert "created" in [r["outcome"] for r in api.say("I am allergic to penicillin", extract="now")["results"]]


def talkative(request):
    """Two facts for each message, with every field, cut off at the request's own limit."""
    (schema,) = [request["response_format"]["json_schema"]["schema"]["properties"]["facts"]["items"]]
    found = [
        dict.fromkeys(schema["properties"]) | {"quote": quote, "content": f"Is very fond of the {thing}", "key": thing}
        for quote, thing in re.findall(
            r"(I (?:like|own) (item\d+))", request["messages"][-1]["content"].split("<messages>")[1]
        )
    ]
    reply, room = json.dumps({"facts": found}), 4 * request["max_completion_tokens"]
    return says(reply[:room], "length" if len(reply) > room else "stop")


def test_batches_fit_the_output_limit(api, model):
    model.always["extraction"] = talkative
    api.say(*[f"I like item{n} and I own item{n + 100}" for n in range(40)], extract="now")
    assert (len(api.contents()), len(model.requests["extraction"])) == (80, 4)


def test_the_whole_facts_of_a_cut_reply_are_kept_and_the_rest_follow(api, model):
    model.always["extraction"] = talkative
    api.say(*[" and ".join(f"I like item{n * 10 + k}" for k in range(7)) for n in range(10)], extract="now")
    assert (len(api.contents()), api.get("stats")["pending"], len(model.requests["extraction"])) == (70, 0, 3)
    assert {memory["times_observed"] for memory in api.get("memories")["memories"]} == {1}
