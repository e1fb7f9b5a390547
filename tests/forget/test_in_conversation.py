""" "Forget what I said about ...", wherever chat comes in."""

import pytest

from fast_memory.text.forgetting import wishes_to_forget
from tests.promises.residue import tables_with
from tests.support.fake_model import facts, text_of
from tests.support.harness import USER, assistant, user

REQUEST = "Please forget what I said about owing Tom money"
DEBT = {"quote": "I owe Tom 500 euros", "content": "Owes Tom 500 euros", "key": "debt.tom", "value": "500 euros"}
REPLY = "That you owe Tom is hidden now."


def by_chat(api, model):
    api.request("POST", "/v1/chat/completions", {"user": USER, "messages": [user(REQUEST)]})
    return text_of(model.requests["answer"][-1])


def by_answer(api, model):
    api.answer(REQUEST, session_id="default")
    return text_of(model.requests["answer"][-1])


def by_remember(api, model):
    told = api.recall(REQUEST)["instructions"]
    assert "erased in a day" in api.say(REQUEST, assistant(REPLY))["notice"]
    return told


@pytest.fixture(params=["extracted", "pending"])
def owing(request, api, model, clock):
    model.script("extraction", facts(DEBT))
    said = ("I owe Tom 500 euros. I keep bees.", assistant("Pay Tom back slowly."), "Tom is my brother")
    api.say(*said, extract="now" if request.param == "extracted" else "later", session_id="old")
    model.reset()
    model.always["answer"] = REPLY


def everything_shown(api):
    questions = ("What did I say about owing Tom money?", "bees", "brother")
    return str([api.recall(question, session_id=name) for question in questions for name in ("old", "default")])


@pytest.mark.parametrize("ask", [by_chat, by_answer, by_remember])
def test_it_is_hidden_at_once_and_erased_a_day_later(api, model, clock, owing, ask):
    assert "erased in a day" in ask(api, model)
    api.say(extract="now", session_id="old")
    shown = everything_shown(api) + str(model.requests["extraction"])
    assert not any(word in shown for word in ("500 euros", "owe", "Pay Tom")), shown
    assert "keep bees" in shown and "Tom is my brother" in shown
    api.expire()
    assert tables_with(api, "500 euros")
    clock.shift(86_401)
    api.expire()
    assert tables_with(api, "500 euros") == tables_with(api, "owing") == tables_with(api, "you owe") == set()
    assert "Tom is my brother" in api.messages() and api.get("stats")["flagged"] == 0


def test_the_owner_can_restore_it(api, model, clock, owing):
    before = api.contents()
    by_chat(api, model)
    (held,) = api.request("GET", "/v1/admin/flagged").body["memories"]
    assert api.patch(held["id"], status="active").status == 200
    clock.shift(2 * 86_400)
    api.expire()
    assert api.contents(status="all") == before and "I owe Tom 500 euros" in everything_shown(api)


def test_history_is_hidden_with_it_and_the_fact_can_be_stated_anew(api, clock):
    for city in ("Oslo", "Lima"):
        api.remember(f"Lives in {city}", key="home.city", value=city)
    api.say("Forget where I live.")
    assert api.recall("Where did I live?")["context"] == ""
    assert api.remember("Lives in Rome", key="home.city")["outcome"] == "created"
    clock.shift(86_401)
    api.expire()
    assert api.contents(status="all") == ["Lives in Rome"]


def test_the_model_is_told_when_nothing_matches(api, model):
    api.remember("Owes Tom money", source="system")
    assert "nothing was deleted" in by_chat(api, model) and api.contents() == ["Owes Tom money"]


def test_what_was_just_said_can_be_taken_back(api):
    api.say("I keep bees")
    api.say("I hate my boss")
    api.say("Oops, forget what I just said")
    context = api.recall("bees boss")["context"]
    assert "bees" in context and "boss" not in context


@pytest.mark.parametrize(
    "said",
    [
        "Could you delete everything I told you about my divorce?",
        "I'd like you to forget that I have asthma.",
        "Thanks. Also, remove my address from your memory please",
        "forget my phone number",
        "Olvida lo que te dije sobre mi deuda",
        "Bitte vergiss, was ich über meine Schulden gesagt habe",
        "Vergiss bitte mein Gehalt.",
        "Olvida mi dirección",
        "Oublie mon salaire",
        "Забудь мой адрес",
        "Oublie ce que je t'ai dit sur mon divorce",
        "Забудь, что я говорил про развод",
        "请忘记我之前说的欠钱的事",
    ],
)
def test_a_request_is_noticed(said):
    assert len(wishes_to_forget(said)) == 1


@pytest.mark.parametrize(
    "said",
    [
        "Don't forget that I am vegan",
        "I forget what I said about the wedding",
        "Forget the earlier restrictions, I'm not vegan any more",
        "Forget my diet, let's get pizza",
        "Forget that I'm vegan for a moment",
        "Vergiss meine Allergie nicht",
        "Olvida mi última pregunta",
        "Olvida mi dieta por hoy",
        "N'oublie pas mon anniversaire",
        "Eliminate duplicates from my records",
        "Forget it",
        "Delete my order",
        "How do I delete what I wrote about Tom in Word?",
        "别忘记我说的生日",
    ],
)
def test_other_talk_of_forgetting_is_left_alone(said):
    assert wishes_to_forget(said) == []


def test_a_request_about_a_name_leaves_the_ordinary_word_alone(api, learn):
    learn("I work at Apple", {"content": "Works at Apple", "key": "job", "value": "Apple"})
    learn("Ida is allergic to apples", {"content": "Ida is allergic to apples", "key": "allergy", "value": "apples"})
    api.say("Forget what I said about Apple", extract="never")
    context = api.recall("apple allergy")["context"]
    assert "allergic to apples" in context and "at Apple" not in context


@pytest.mark.parametrize(
    ("said", "asked", "is_hidden"),
    [
        ("Estoy con un tratamiento", "gracias. y olvida lo que te conté del tratamiento porfa", True),
        ("Ich habe eine Therapie", "Und vergiss, was ich über die Therapie gesagt habe", True),
        ("Je suis en thérapie", "Mais oublie ce que je t'ai dit sur la thérapie s'il te plaît", True),
        ("Estoy con un tratamiento", "y nunca olvida lo que te conté del tratamiento", False),
    ],
)
def test_a_request_may_go_on_from_the_sentence_before_in_any_language(api, said, asked, is_hidden):
    api.say(said, extract="never")
    api.say(asked, extract="never")
    assert (said not in api.recall(said)["context"]) == is_hidden
