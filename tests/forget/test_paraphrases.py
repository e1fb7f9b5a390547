"""What the extracting model points out as a known fact in other words goes with that fact."""

import json

import pytest

from tests.support.harness import assistant

BLANK = "[…]"
SAID = "Is brie safe in my first trimester? I also need a lamp."


@pytest.fixture
def point_out(api, model):
    def point_out(*echoes, said=(SAID,), facts=()):
        model.script("extraction", json.dumps({"facts": facts, "echoes": echoes}))
        api.say(*said, session_id="later", extract="now")

    api.remember("Is pregnant", key="health.pregnancy", value="pregnant")
    return point_out


@pytest.mark.parametrize("name", ["health.pregnancy", "health.pregnancy: Is pregnant"])
def test_the_users_and_the_assistants_words_go_with_the_fact(api, point_out, name):
    said = SAID, assistant("Not until the baby is born. Try a brass one.")
    point_out([name, "my first trimester"], [name, "the baby is born"], said=said)
    assert api.messages() == [SAID, said[1]["content"]]
    api.forget(keys=["health.pregnancy"])
    assert api.messages() == [f"{BLANK} I also need a lamp.", f"{BLANK} Try a brass one."]


def test_only_the_users_clause_goes(api, point_out):
    point_out(["health.pregnancy", "the bump"], said=["Keep the bump out of it, and I need a lamp."])
    api.forget(keys=["health.pregnancy"])
    assert api.messages() == [f"{BLANK} and I need a lamp."]


@pytest.mark.parametrize(
    "echo", [["health.diet", "first trimester"], ["health.pregnancy", "never said"], ["health.pregnancy", "I"], []]
)
def test_what_names_no_known_fact_or_no_telling_words_is_passed_over(api, point_out, echo):
    point_out(echo)
    api.forget(keys=["health.pregnancy"])
    assert api.messages() == [SAID]


def test_it_goes_only_with_the_subjects_own_fact(api, point_out):
    api.remember("Lena is pregnant", key="health.pregnancy", value="pregnant", subject="Lena")
    point_out(["health.pregnancy (Lena)", "due in May"], said=["She is due in May."])
    api.forget(keys=["health.pregnancy"])
    assert api.messages() == ["She is due in May."]
    api.forget(keys=["health.pregnancy"], subject="Lena")
    assert api.messages() == [BLANK]


def test_it_is_withheld_with_a_sensitive_fact(api, point_out):
    point_out(["health.pregnancy", "first trimester"])
    assert "trimester" in api.recall("brie trimester", include_sensitive=False)["context"]
    api.remember("Is pregnant", key="health.pregnancy", value="pregnant", sensitive=True)
    assert "trimester" not in api.recall("brie trimester", include_sensitive=False)["context"]


def test_the_users_other_words_for_a_new_fact_go_too(api, point_out):
    fact = {"quote": "My brother is in prison", "content": "Brother is in prison", "key": "k", "value": "prison"}
    said = "My brother is in prison. Visits are on Sundays. Any good novels?"
    point_out([fact["quote"], "Visits are on Sundays"], said=[said], facts=[fact])
    api.forget(keys=["k"])
    assert api.messages() == [f"{BLANK} {BLANK} Any good novels?"]


def test_a_memory_that_was_drawn_from_those_words_stays_and_is_listed(api, point_out):
    scan = {"quote": "My twelve-week scan is on Monday", "content": "Has a scan on Monday", "key": "plan.scan"}
    lamp = {"quote": "I collect lamps", "content": "Collects lamps", "key": "hobby"}
    said = f"{scan['quote']}. {lamp['quote']}."
    point_out(["health.pregnancy", "twelve-week scan"], said=[said], facts=[scan, lamp])
    for dry_run in (True, False):
        receipt = api.forget(keys=["health.pregnancy"], dry_run=dry_run)
        assert [(m["content"], m["quote"]) for m in receipt["left_memories"]] == [(scan["content"], BLANK)]
    assert api.messages() == [f"{BLANK} I collect lamps."]
    assert sorted(api.contents()) == ["Collects lamps", "Has a scan on Monday"]
