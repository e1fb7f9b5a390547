"""Events add up and outlast their date. An ending is one."""

import pytest

from tests.support.harness import user

DAY = 86_400
STRIPE = {"content": "Works at Stripe", "key": "work.employer", "value": "Stripe"}


def flat_tyre(day, **fields):
    return {"content": "Had a flat tyre", "kind": "event", "key": "bike.puncture", "on": day, **fields}


@pytest.mark.parametrize("ending", [{"change": "ends", "content": "Was laid off in November"}, {"ended": True}])
def test_an_ending_is_an_event_that_a_question_about_the_state_finds(api, learn, ending):
    learn("I work at Stripe", STRIPE)
    assert learn("They laid me off in November", STRIPE | ending | {"on": "2026-11"}) == ["retired"]
    (event,) = api.get("memories")["memories"]
    assert (event["kind"], event["happened_at"][:10]) == ("event", "2026-11-01")
    context = api.recall("Where do I work?")["context"]
    assert "laid" in event["content"] and event["content"] in context and "at Stripe" not in context


def test_an_ending_whose_content_only_repeats_the_fact_is_told_in_the_users_words(api, learn):
    learn("I work at Stripe", STRIPE)
    learn("They let me go", STRIPE | {"change": "ends"})
    assert api.contents() == ["They let me go"]


def test_an_ending_is_as_sensitive_as_what_it_ends(api, learn):
    api.remember("Takes sertraline", key="drug", value="sertraline", sensitive=True)
    learn("I came off it", {"content": "Came off sertraline", "key": "drug", "change": "ends"})
    assert api.recall("Did I come off sertraline?", include_sensitive=False)["context"] == ""


def test_a_fact_without_a_key_can_be_ended_by_its_label(api, learn):
    label = api.remember("Plays the cello")["memory"]["id"][:6]
    assert learn("I gave it up", {"content": "Gave up the cello", "key": f"#{label}", "change": "ends"}) == ["retired"]
    assert api.contents() == ["Gave up the cello"]


def test_events_under_one_key_add_up_and_one_told_twice_is_one(api, learn):
    assert learn("I had a flat in October", flat_tyre("2026-10-03")) == ["created"]
    assert learn("Another flat in December", flat_tyre("2026-12-09")) == ["created"]
    assert learn("That October flat", flat_tyre("2026-10-03", content="Got a puncture")) == ["unchanged"]
    assert learn("The flat back in October", flat_tyre("2026-10", change="same")) == ["unchanged"]
    assert api.recall("How many flat tyres?")["context"].count("event: Had a flat tyre") == 2


def test_a_callers_events_add_up_and_leave_the_state_alone(api):
    api.remember("Rides a Brompton", key="bike")
    days = ("2026-10-03", "2026-12-09", "2026-10-03")
    outcomes = [api.remember("Had a flat", key="bike", happened_at=day)["outcome"] for day in days]
    assert outcomes == ["created", "created", "unchanged"] and len(api.contents()) == 3


@pytest.mark.parametrize("kind", ["event", "fact"])
def test_a_trip_that_is_over_stays_known_under_its_own_date(api, learn, clock, kind):
    learn("We were in Japan last week", {"content": "Was in Japan", "kind": kind, "expires_at": "2030-06-08"})
    clock.shift(400 * DAY)
    api.expire()
    assert "2030-06-08 event: Was in Japan" in api.recall("Japan")["context"]


def test_ranking_goes_by_when_it_happened(api, model, clock):
    for place, day in (("Japan", "2030-03-10"), ("Peru", "2029-11-10")):
        api.remember(f"Travelled to {place}", happened_at=day)
    api.say(user("hello"))
    for month, place in (("March", "Japan"), ("November", "Peru")):
        assert place in api.recall(f"Where did I travel in {month}?", limit=1)["context"]


def test_forgetting_a_state_takes_the_events_that_tell_it_and_no_others(api, learn):
    joined = {"content": "Joined Stripe", "kind": "event", "key": "work.start"}
    learn("I joined Stripe", STRIPE, joined)
    learn("I had a flat", flat_tyre("2026-10-03"))
    learn("They laid me off", STRIPE | {"change": "ends", "content": "Was laid off by Stripe"})
    api.forget(ids=[api.get("memories", status="retired")["memories"][0]["id"]])
    assert api.contents(status="all") == ["Had a flat tyre"]


@pytest.mark.parametrize(("value", "outcome"), [("cleared up", "retired"), ("Lima", "created")])
def test_an_endings_value_may_be_the_news_but_not_another_name(api, learn, value, outcome):
    learn("I have Covid", {"content": "Has Covid", "key": "k", "value": "Covid"})
    assert learn(f"News: {value}", {"content": "It is over", "key": "k", "value": value, "change": "ends"}) == [outcome]


@pytest.mark.parametrize(
    ("contents", "days_apart", "events"),
    [
        (["Had a puncture"] * 2, 60, 2),
        (["Had a puncture"] * 2, 2, 1),
        (["Had a puncture in October"] * 2, 60, 1),
        (["Had a puncture on 2030-06-12", "Got a flat tyre on 2030-06-12"], 2, 1),
    ],
)
def test_events_without_a_date_of_their_own_go_by_their_words(api, learn, clock, contents, days_apart, events):
    for content in contents:
        learn("I had a puncture", {"content": content, "key": "bike", "value": "puncture", "kind": "event"})
        clock.shift(days_apart * 86_400)
    assert len(api.contents()) == events
