""" "Delete my phone number" forgets it, unless it may be a task. Here the model ties every such message to the fact."""

import json

import pytest

from fast_memory.text.forgetting import only_orders_a_detail_deleted
from tests.promises.residue import tables_with
from tests.support.harness import assistant

PHONE = {"content": "Phone number is 555-0142", "key": "phone", "value": "555-0142"}
ORDER = "Delete my phone number"


def is_hidden_by(api, model, said=ORDER, way="echo"):
    ending = {"quote": said, "content": "Wants a number deleted", "key": "phone", "change": "ends"}
    reply = {"facts": [ending]} if way == "ends" else {"facts": [], "echoes": [["phone", said]]}
    model.script("extraction", json.dumps(reply))
    api.say(said)
    api.work()
    return api.contents(status="flagged") == [PHONE["content"]]


@pytest.mark.parametrize("way", ["echo", "ends"])
def test_it_is_hidden_without_waiting_and_erased_a_day_later(api, model, clock, learn, way):
    learn("My number is 555-0142", PHONE)
    assert is_hidden_by(api, model, way=way) and "555-0142" not in api.recall("What was my number?")["context"]
    clock.shift(86_401)
    api.expire()
    assert tables_with(api, "555-0142") == set() and api.contents(status="all") == []


def test_nothing_goes_unless_the_model_ties_it_to_a_fact(api):
    api.remember(**PHONE)
    api.say(ORDER, extract="now")
    assert api.contents() == [PHONE["content"]]


@pytest.mark.parametrize(
    ("before", "is_hidden"),
    [
        (["Is it going to rain?", assistant("Not before noon.")], True),
        (["Do you have my number?", assistant("Yes, your number is 555-0142.")], True),
        (["I need a letter to my bank", assistant("Dear Sir, I have lost my card.")], False),
        (["Something for the lost cat", assistant("Missing: grey tabby. Call 555 0142.")], False),
        (["A note for the neighbours", assistant("You can reach me on 555-0142.")], False),
        (["Any typos? Hello all. We have moved. My number is 555-0142.", assistant("None.")], False),
        (["I need a letter to my bank", *["Never mind that", assistant("Fine.")] * 3], True),
    ],
)
def test_it_is_an_edit_while_there_is_something_to_delete_it_from(api, model, before, is_hidden):
    api.remember(**PHONE)
    api.say(*before, extract="now")
    assert is_hidden_by(api, model) == is_hidden


def test_someone_elses_stays(api, model):
    api.remember(**PHONE, subject="Theo")
    assert not is_hidden_by(api, model)


def test_a_draft_that_is_withheld_from_the_model_counts_too(api, model):
    api.remember(**PHONE, sensitive=True)
    api.say(assistant("Missing: grey tabby. Call 555-0142."), extract="now")
    assert not is_hidden_by(api, model)


@pytest.mark.parametrize(
    "said",
    [
        "Remove my address",
        "Okay, would you please erase my work email address?",
        "delete my age and my zip code. thanks!",
        "Don't keep my bank details",
        "Por favor, borra mi fecha de nacimiento",
        "Lösche mein Gehalt bitte",
        "Peux-tu effacer mes coordonnées ?",
        "Сотри мою фамилию",
    ],
)
def test_an_order_to_delete_a_detail(said):
    assert only_orders_a_detail_deleted(said)


@pytest.mark.parametrize(
    "said",
    [
        "Delete my meeting",
        "Delete my photos",
        "Remove my address off the parcel",
        "How would I erase my number?",
        "Never delete my birthday",
        "Delete my previous address",
        "Delete my sister's number",
        "Wipe my data",
        "Clear my name!",
        "Nice poster. Remove my name.",
        "Remove my name, then print it",
        "She wrote, delete my number",
        "Remove my age for today",
        "Lösch meine Nummer aus der Liste",
    ],
)
def test_a_task_or_a_question_is_none(said):
    assert not only_orders_a_detail_deleted(said)
