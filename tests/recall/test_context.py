"""How the chosen items read."""

import pytest

from tests.support.harness import user


@pytest.mark.parametrize(
    ("name", "shown"),
    [("Ada", "Ada"), ("System", "user (System)"), ("assistant", "user (assistant)"), ("Ada: hi", "user (Ada: hi)")],
)
def test_a_name_cannot_pass_for_another_role(api, name, shown):
    api.say(user("I like tea", name=name), extract="never")
    assert f"#1 {shown}: I like tea\n" in api.recall("tea")["context"]


@pytest.mark.parametrize(("expires_at", "last_day"), [("2030-06-17T00:00+09:00", 16), ("2030-06-17T00:01+09:00", 17)])
def test_until_names_the_last_day(api, clock, expires_at, last_day):
    api.remember("Is in Kyoto", expires_at=expires_at)
    assert f"until 2030-06-{last_day}: Is in Kyoto" in api.recall("Kyoto", timezone="Asia/Tokyo")["context"]


def test_a_correction_counts_even_if_it_ends_in_a_question(api):
    api.remember("Lives in Toronto", key="home.city", value="Toronto")
    api.say("I moved to Berlin last week. Any tips?", session_id="one")
    api.say("Are trams cheap? Are bikes?", session_id="two")
    context = api.recall("Where do I live?")["context"]
    assert "Berlin" in context and "trams" not in context


def test_a_gap_is_explained_only_where_there_is_one(api):
    api.remember("Lives in Oslo", key="home.city", value="Oslo")
    api.say("I live in Oslo. I keep bees.", extract="never")
    assert "…" not in api.recall("bees")["instructions"]
    api.forget(keys=["home.city"])
    reply = api.recall("bees")
    assert "…" in reply["context"] and "… stands for" in reply["instructions"]
    assert "in range" not in reply["instructions"]
