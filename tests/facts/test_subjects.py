"""Whom a fact is about."""

import json

import pytest

from tests.support.fake_model import facts, text_of
from tests.support.harness import user


def about(subject, content, key, value, **fields):
    return {"subject": subject, "content": content, "key": key, "value": value, **fields}


def introduce(api, model, said, names, *found):
    model.script("extraction", json.dumps({"facts": [{"quote": said} | fact for fact in found], "names": [names]}))
    api.say(said, extract="now")


def test_a_relation_and_a_later_name_are_one_subject(api, model, learn):
    learn("My daughter is allergic to eggs", about("daughter", "Is allergic to eggs", "allergy.egg", "eggs"))
    learn("My daughter is six", about("daughter", "Is six", "age", "6"))
    introduce(api, model, "Lily, my daughter, is seven", ["Lily", "daughter"], about("Lily", "Is seven", "age", "7"))
    for name in ("Lily", "daughter"):
        assert sorted(api.contents(subject=name)) == ["Is allergic to eggs", "Is seven"]
    assert "About Lily: Is allergic to eggs" in api.recall("Lily", limit=2)["context"]
    assert learn("My daughter is eight", about("daughter", "Is eight", "age", "8")) == ["updated"]
    assert "People: Lily = daughter" in text_of(model.requests["extraction"][-1])
    assert api.forget(keys=["age"], subject="daughter")["forgotten"]["versions"] == 2


def test_two_subjects_that_turn_out_to_be_one_keep_the_later_value(api, model, learn):
    learn("林梅住在上海", about("林梅", "林梅住在上海", "home.city", "上海"))
    learn("Mei lives in Paris", about("Mei", "Mei lives in Paris", "home.city", "Paris"))
    introduce(api, model, "Mei is 林梅", ["林梅", "Mei"])
    assert api.contents(subject="Mei") == api.contents(subject="林梅") == ["Mei lives in Paris"]


def test_a_second_daughter_is_not_the_first(api, model):
    for name in ("Lily", "Emma"):
        introduce(api, model, f"My daughter {name}", [name, "daughter"], about(name, f"Is {name}", "name", name))
    assert len(api.contents()) == 2


def test_a_name_that_nobody_said_is_not_learned(api, model):
    introduce(api, model, "Lily is six", ["Lily", "Zorblat"], about("Lily", "Is six", "age", "6"))
    assert "Zorblat" not in str(api.dump())


def test_a_relation_is_a_fact_of_its_own_and_can_end(api, model, learn):
    wife = about("Priya", "Priya is their wife", "relation", "wife")
    nurse = about("Priya", "Priya is a nurse", "work.role", "nurse", quote="is a nurse")
    introduce(api, model, "My wife Priya is a nurse", ["Priya", "wife"], wife | {"quote": "My wife Priya"}, nurse)
    assert learn("We got divorced", wife | {"content": "Divorced Priya", "change": "ends"}) == ["retired"]
    context = api.recall("Who is my wife?")["context"]
    assert "Divorced Priya" in context and "wife Priya" not in context and "is their wife" not in context
    assert api.contents(subject="wife") == [] and "Priya is a nurse" in api.contents()


def test_each_named_speaker_keeps_their_own(api, model):
    for said in ([("Mira", "Oslo"), ("Jon", "Lima")], [("Mira", "Rome")]):
        found = (
            {"quote": f"I live in {c}", "content": f"Lives in {c}", "key": "home.city", "value": c} for _, c in said
        )
        model.script("extraction", facts(*found))
        api.say(*(user(f"I live in {city}", name=name) for name, city in said), extract="now")
    assert (api.contents(subject="Mira"), api.contents(subject="Jon")) == (["Lives in Rome"], ["Lives in Lima"])
    assert api.forget(keys=["home.city"])["forgotten"]["memories"] == 0


def test_the_only_speaker_is_the_user_to_a_forget(api, learn):
    learn(user("I live in Oslo", name="Ana Ruiz"), {"content": "Lives in Oslo", "key": "home.city"})
    assert api.forget(keys=["home.city"])["forgotten"]["memories"] == 1


def test_the_user_is_no_subject_under_their_own_name(api, learn):
    api.remember("Is called Odell Hart", key="name", value="Odell Hart")
    api.remember("Lives in Toledo", key="home.city", value="Toledo")
    assert learn("I live in Duluth", about("Odell", "Lives in Duluth", "home.city", "Duluth")) == ["updated"]
    assert learn(user("I live in Lima", name="Odell"), about(None, "Lives in Lima", "home.city", "Lima")) == ["updated"]


@pytest.mark.parametrize(
    ("first", "said", "later", "subjects"),
    [
        ("son", "My son Theo is nine", "Theo", 1),
        ("王芳", "王芳 (Fang) is nine", "Fang", 1),
        ("son", "My younger son Theo is nine", "Theo", 2),
        ("son", "My son likes Theo, who is nine", "Theo", 2),
    ],
)
def test_two_names_side_by_side_are_one_subject(api, learn, clock, first, said, later, subjects):
    learn("They are eight", about(first, "Is eight", "age", "8"))
    clock.shift(60)
    learn(said, about(later, "Is nine", "age", "9"))
    assert len(api.contents()) == subjects


def test_words_about_a_relation_that_has_ended_are_outdated(api, learn, clock):
    learn("My husband Marco is a chef", about("Marco", "Their husband Marco is a chef", "work", "chef"))
    clock.shift(60)
    learn("My ex-husband Marco is a chef", about("Marco", "Their ex-husband Marco is a chef", "work", "chef"))
    context = api.recall("Who is my husband?")["context"]
    assert "ex-husband" in context and " husband" not in context
