import json

import pytest

from fast_memory import deadline
from fast_memory.recall.deep import MOST_SEARCHES
from tests.cli.running import wait_until
from tests.support.fake_model import Raw, text_of

QUESTION = "Which sports have I tried?"
KAYAK, BOXING = "We paddled a kayak down the Ourthe.", "My first kickboxing class left me sore."


def searches(*written):
    return json.dumps({"searches": written})


@pytest.fixture(autouse=True)
def history(api, model):
    for number, said in enumerate([KAYAK, BOXING, "Sports on television bore me.", "The boiler is broken."]):
        api.say(said, session_id=str(number), extract="never")
    model.always["searches"] = searches("kayak", "kickboxing")


def test_the_searches_find_what_the_question_does_not(api, model):
    assert KAYAK not in api.recall(QUESTION)["context"]
    assert not model.requests["searches"]

    reply = api.recall(QUESTION, effort="deep", explain=True)
    assert [item["content"] for item in reply["items"]] == [KAYAK, BOXING, "Sports on television bore me."]
    assert all(sum(item["explain"].values()) == pytest.approx(item["score"], abs=0.002) for item in reply["items"])
    (request,) = model.requests["searches"]
    assert "television" in request["messages"][1]["content"]
    assert "television" not in request["messages"][0]["content"]


def test_each_search_gets_a_place_in_the_one_budget(api):
    api.say(*(f"The kayak of hut {number} leaks." for number in range(30)), session_id="huts", extract="never")
    reply = api.recall(QUESTION, effort="deep", budget_tokens=60)
    assert reply["tokens"] <= 60
    assert "kayak" in reply["context"]
    assert BOXING in reply["context"]


def test_neither_the_model_nor_its_searches_leave_the_scope(api, model):
    api.remember("Gave up sports and the kayak for asthma", sensitive=True)
    api.remember("Tried sports in a rented kayak", agent_id="coach")
    context = api.recall(QUESTION, effort="deep", include_sensitive=False)["context"]
    for shown in (context, text_of(model.requests["searches"][0])):
        assert "asthma" not in shown
        assert "rented" not in shown


@pytest.mark.parametrize("failure", [Raw(401), "No.", '{"searches": "kayak"}'])
def test_a_failing_model_gives_the_fast_result(api, model, failure):
    model.always["searches"] = failure
    assert api.recall(QUESTION, effort="deep") == api.recall(QUESTION) | {"degraded": ["model"]}


def test_so_does_a_service_without_a_model(api):
    api.configure(OPENAI_BASE_URL=None, OPENAI_API_KEY=None)
    assert api.recall(QUESTION, effort="deep") == api.recall(QUESTION) | {"degraded": ["model"]}


def test_a_slow_model_leaves_time_for_the_fast_result(api, model, silence, deadline_clock):
    model.always["searches"] = silence
    with deadline.within(6):
        reply = api.recall(QUESTION, effort="deep")
    assert wait_until(lambda: model.requests["searches"])
    assert reply["degraded"] == ["model"]
    assert "television" in reply["context"]


def test_the_call_counts_against_the_hourly_limit(api, model):
    api.configure(FAST_MEMORY_MODEL_CALLS_PER_HOUR=1)
    assert api.recall(QUESTION, effort="deep")["degraded"] == []
    assert api.recall("What is broken?", effort="deep")["degraded"] == ["model"]
    assert len(model.requests["searches"]) == 1


def test_odd_searches_are_passed_over_and_surplus_ones_dropped(api, model):
    filler = (f"nothing{'x' * number}" for number in range(MOST_SEARCHES))
    model.always["searches"] = searches(7, None, " ", "kayak\0 " + "far " * 5_000, *filler, "boiler")
    context = api.recall(QUESTION, effort="deep")["context"]
    assert KAYAK in context
    assert "boiler" not in context


def test_an_unknown_user_and_an_empty_query_cost_no_call(api, model):
    assert api.recall(QUESTION, effort="deep", user_id="nobody")["items"] == []
    api.recall("", effort="deep")
    assert not model.requests["searches"]
    assert api.post("recall", query=QUESTION, effort="high").status == 422


def test_a_forget_during_the_call_throws_its_searches_away(api, model):
    def forget_meanwhile(_):
        api.forget(session_id="2")
        return searches("boiler")

    model.script("searches", forget_meanwhile)
    context = api.recall(QUESTION, effort="deep")["context"]
    assert KAYAK in context
    assert "boiler" not in context
    assert "television" not in context + text_of(model.requests["searches"][1])


def test_a_deep_answer_is_cached_apart_from_a_fast_one_and_outlasts_an_unrelated_write(api, model):
    assert "kayak" not in api.answer(QUESTION)["answer"]
    first = api.answer(QUESTION, effort="deep")
    assert "kayak" in first["answer"]
    assert first["usage"]["completion_tokens"] == 2 * 7
    api.say("The roof is fine.", session_id="roof", extract="never")
    again = api.answer(QUESTION, effort="deep")
    assert (again["cached"], again["usage"]["total_tokens"]) == (True, 0)
    assert len(model.requests["searches"]) == 1


def test_an_answer_without_its_searches_is_not_kept_as_the_deep_one(api, model):
    model.script("searches", "No.")
    assert api.answer(QUESTION, effort="deep")["degraded"] == ["model"]
    assert "kayak" in api.answer(QUESTION, effort="deep")["answer"]


def test_in_a_conversation_the_model_sees_what_the_question_refers_to(api, model):
    api.say("Let us talk about sports.", session_id="now", extract="never")
    assert "kayak" in api.answer("Which have I tried?", session_id="now", effort="deep")["answer"]
    assert "Let us talk about sports." in text_of(model.requests["searches"][0])
