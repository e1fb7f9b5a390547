"""A request to forget that no pattern is sure of is carried out once the extracting model ties it to a fact."""

import json

import pytest

from tests.promises.residue import tables_with
from tests.support.harness import assistant, user

KEY, VALUE = "health.treatment", "fertilidad"
TOLD = "Estoy con un tratamiento de fertilidad"
FACT = {"quote": TOLD, "content": "Sigue un tratamiento de fertilidad", "key": KEY, "value": VALUE, "sensitive": True}
REQUEST = "Olvida lo del médico, porfa"


def reply(said, way, facts=()):
    ending = {"quote": said, "content": "Pidió olvidar un asunto personal", "key": KEY, "change": "ends"}
    echoes = [[KEY, said]] if way != "ends" else []
    return json.dumps({"facts": [*facts, *([ending] if way != "echo" else [])], "echoes": echoes})


@pytest.fixture
def told(learn):
    learn(f"{TOLD}. Tengo abejas.", FACT)


def shown(api):
    return str([api.recall(query) for query in ("¿Qué tratamiento tenía antes?", "médico", "abejas")])


@pytest.mark.parametrize("way", ["echo", "ends", "both"])
@pytest.mark.parametrize("is_known", [True, False])
def test_it_is_hidden_and_erased_a_day_later(api, model, clock, learn, way, is_known):
    if is_known:
        learn(f"{TOLD}. Tengo abejas.", FACT)
    else:
        api.say(f"{TOLD}. Tengo abejas.")
    model.script("extraction", reply(REQUEST, way, [] if is_known else [FACT]))
    api.say(REQUEST, assistant("Hecho."))
    api.work()
    assert not any(word in shown(api) for word in (VALUE, "médico", "olvidar")) and "Tengo abejas" in shown(api)
    assert tables_with(api, VALUE)
    clock.shift(86_401)
    api.expire()
    assert tables_with(api, VALUE) == tables_with(api, "médico") == set()


def test_the_owner_can_restore_it(api, model, clock, told):
    model.script("extraction", reply(REQUEST, "both"))
    api.say(REQUEST, extract="now")
    (held,) = api.request("GET", "/v1/admin/flagged").body["memories"]
    assert api.patch(held["id"], status="active").status == 200
    clock.shift(86_401)
    api.expire()
    assert api.contents() == [FACT["content"]]


def test_a_request_that_the_owner_took_back_is_not_carried_out_again(api, model, told):
    said = "Olvida lo que te conté del tratamiento"
    api.say(said)
    (held,) = api.request("GET", "/v1/admin/flagged").body["memories"]
    api.patch(held["id"], status="active")
    model.script("extraction", reply(said, "echo"))
    api.say(extract="now")
    assert api.contents() == [FACT["content"]]


@pytest.mark.parametrize(
    "said",
    [
        user("Is coffee safe before the embryo transfer?"),
        user("I always forget my injections"),
        user("Don't let me forget my injections"),
        user("Delete my clinic appointment"),
        user("Drop the bit about my treatment from the letter"),
        user("Forget the clinic, let's talk about bees"),
        user("Forget how I feel for today"),
        user("Vergiss meine Spritzen nicht"),
        assistant("Forget how hard the injections were"),
    ],
    ids=lambda said: said["content"],
)
def test_other_words_about_the_fact_forget_nothing(api, model, told, said):
    model.script("extraction", reply(said["content"], "echo"))
    api.say("Hola", said, extract="now")
    assert api.contents() == [FACT["content"]] and api.get("stats")["flagged"] == 0


def test_a_system_memory_stays(api, model):
    api.remember(FACT["content"], key=KEY, value=VALUE, source="system")
    model.script("extraction", reply(REQUEST, "both"))
    api.say(REQUEST, extract="now")
    assert api.contents() == [FACT["content"]] and api.get("stats")["flagged"] == 0


def test_what_was_stated_after_the_request_stays(api, model, clock):
    api.say(REQUEST)
    clock.shift(60)
    api.remember(FACT["content"], key=KEY, value=VALUE)
    model.script("extraction", reply(REQUEST, "echo"))
    api.work()
    assert model.requests["extraction"] and api.contents() == [FACT["content"]]


@pytest.mark.parametrize("sensitive", [True, False])
def test_an_ending_repeats_only_a_value_that_is_not_sensitive(api, learn, sensitive):
    learn(TOLD, FACT | {"sensitive": sensitive})
    learn("Eso ya no va conmigo", {"content": "Dejó un asunto personal", "key": KEY, "change": "ends"})
    (event,) = api.get("memories")["memories"]
    assert event["value"] == (None if sensitive else VALUE)
