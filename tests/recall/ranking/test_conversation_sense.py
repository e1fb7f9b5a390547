"""What is recalled for its place in a conversation, or for the kind of thing that it says."""

from datetime import timedelta

import pytest

from fast_memory.records.times import utc_now
from fast_memory.upgrade import users as upgrade
from tests.recall.ranking.test_ranking import recalled, talk
from tests.support.harness import assistant, user

PROMISE = "I will credit you 15 euros on the December invoice."
RULE = "Always give distances in kilometres."
LIKING = "I can't stand crowded places."


def days_ago(days, content):
    return user(content, created_at=(utc_now() - timedelta(days)).isoformat())


def test_a_question_comes_with_its_answer(api):
    talk(api, "The chain keeps slipping.", assistant("It may be worn."))
    talk(api, "Is there a workshop nearby?", assistant("Yes, at Stationsweg 12."), "My saddle squeaks as well.")
    found = recalled(api, "the workshop's address", limit=2)
    assert found == ["Is there a workshop nearby?", "Yes, at Stationsweg 12."]


def test_a_bare_answer_comes_with_its_question(api):
    talk(api, assistant("Which colour should the frame be?"), "Teal, please.", assistant("Noted."), "And a bell.")
    assert recalled(api, "teal", limit=2) == ["Teal, please.", "Which colour should the frame be?"]


def test_advice_that_is_asked_for_comes_with_what_it_was_given_on(api):
    talk(api, "I have 120 euros for the winter.", assistant("Buy used paperbacks and borrow the rest."), "Fine by me.")
    assert "I have 120 euros for the winter." in recalled(api, "Which paperbacks did you suggest?", limit=2)


def test_a_promise_is_found_when_one_is_asked_about(api):
    talk(api, "I was charged twice.", assistant("That was our mistake."), assistant(PROMISE))
    assert recalled(api, "What did you promise about my bill?")[0] == PROMISE
    assert recalled(api, "What about my bill?") == []


@pytest.mark.parametrize("query", ["What did we talk about last time?", "Where did we leave off?", "上次"])
def test_last_time_is_the_latest_conversation_before_this_one(api, query):
    talk(api, days_ago(30, "The last time I talked to the shop it was shut."), session_id="old")
    talk(api, days_ago(3, "My brakes squeal."), days_ago(3, "The pads are two years old."), session_id="latest")
    talk(api, "I am back.", session_id="now")
    assert set(recalled(api, query, session_id="now")) == {"My brakes squeal.", "The pads are two years old."}


def test_the_last_time_that_something_happened_is_no_conversation(api):
    talk(api, days_ago(30, "I flew to Oslo."), session_id="old")
    talk(api, days_ago(3, "My brakes squeal."), session_id="latest")
    assert recalled(api, "When was the last time I flew?") == ["I flew to Oslo."]


def test_a_standing_preference_comes_back_with_a_request_and_not_with_a_question_of_fact(api):
    for number, said in enumerate([RULE, LIKING, "I have never been to Ghent.", "The boiler is broken."]):
        talk(api, said, session_id=str(number))
    assert set(recalled(api, "Suggest an outing for Sunday")) == {RULE, LIKING}
    assert recalled(api, "When does my passport run out?") == []


def test_what_was_stored_without_these_marks_gets_them_in_the_background(api, monkeypatch):
    monkeypatch.setattr(upgrade, "STEP", 2)
    api.remember("Prefers aisle seats")
    talk(api, "I was charged twice.", "Twice over. " * 400, assistant(PROMISE), "A secret of mine", session_id="kept")
    talk(api, LIKING, session_id="forgotten")
    api.forget(session_id="forgotten")
    marked = api.dump()["passages"]
    api.sql("UPDATE passages SET traits = set_byte(traits, 19, get_byte(traits, 19) & 28)")
    api.sql("UPDATE users SET format = 2")
    assert recalled(api, "What did you promise?") == ["Prefers aisle seats"]
    assert PROMISE in recalled(api, "the invoice")

    assert api.expire()["complete"]
    assert api.dump()["passages"] == marked
    assert PROMISE in recalled(api, "What did you promise?")
