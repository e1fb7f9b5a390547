"""Conversations, the timeline, a fact's sentences, and the user themselves."""

import pytest

from fast_memory.store.paging import write_cursor
from tests.support.fake_model import facts
from tests.support.harness import USER, assistant, user


def every_page(api, route, name, **query):
    items = []
    while True:
        page = api.get(route, limit=2, **query)
        items += page[name]
        if not page["next_cursor"]:
            return items
        query["cursor"] = page["next_cursor"]


def test_conversations_are_listed_by_their_last_message_whenever_they_were_stored(api):
    for session_id, month in (("b", 3), ("old", 1), ("a", 3), ("resumed", 2), ("resumed", 5), ("c", 4)):
        said = user(f"Said in month {month} " + "z" * 300, created_at=f"2024-{month:02}-01T00:00:00Z")
        api.say(said, session_id=session_id)
    api.say("Not hers", user_id="ben", session_id="theirs")
    listed = every_page(api, "conversations", "conversations")
    assert [found["session_id"] for found in listed] == ["resumed", "c", "b", "a", "old"]
    assert listed[0] == {
        "session_id": "resumed",
        "messages": 2,
        "opening": ("Said in month 2 " + "z" * 300)[:200],
        "started_at": "2024-02-01T00:00:00+00:00",
        "last_message_at": "2024-05-01T00:00:00+00:00",
    }


def test_a_conversation_is_read_either_way_from_any_message(api):
    for number in range(5):
        for session_id in ("wanted", "other"):
            api.say(user(f"{session_id} {number}", id=str(number)), session_id=session_id)

    def numbers(**query):
        found = every_page(api, "messages", "messages", session_id="wanted", **query)
        return "".join(message["content"].removeprefix("wanted ") for message in found)

    assert (numbers(), numbers(order="newest")) == ("01234", "43210")
    assert (numbers(start="1"), numbers(start="3", order="newest")) == ("1234", "3210")
    assert api.request("GET", "/v1/messages", user_id=USER, session_id="wanted", start="9").status == 404
    assert api.request("GET", "/v1/messages", user_id=USER, order="newest").status == 422


def test_the_timeline_has_events_changes_and_endings_by_their_own_dates(api):
    for city, year in (("Oslo", 2020), ("Lima", 2023), ("Porto", 2018)):
        api.remember(f"Lives in {city}", key="home.city", value=city, observed_at=f"{year}-01-01")
    api.remember("Had a flat tyre", happened_at="2021-06-01")
    api.patch(api.remember("Has a cat", key="pet.cat")["memory"]["id"], status="retired")
    api.remember("Likes tea")
    api.remember("The shop has to refund me whenever I ask", happened_at="2022-01-01")
    entries = every_page(api, "timeline", "entries")
    assert [(e["type"], e["earlier"] and e["earlier"]["content"], e["memory"]["content"]) for e in entries] == [
        ("ended", None, "Has a cat"),
        ("changed", "Lives in Oslo", "Lives in Lima"),
        ("event", None, "Had a flat tyre"),
        ("changed", "Lives in Porto", "Lives in Oslo"),
    ]
    assert [entry["at"][:10] for entry in entries[1:]] == ["2023-01-01", "2021-06-01", "2020-01-01"]


@pytest.mark.parametrize("route", ["timeline", "conversations"])
def test_a_cursor_without_a_time_is_refused(api, route):
    assert api.request("GET", f"/v1/{route}", user_id=USER, cursor=write_cursor("soon", "a")).status == 400


def test_a_fact_lists_its_own_sentences_and_no_others(api, model):
    fact = {"content": "Lives in Porto", "key": "home.city", "value": "Porto", "quote": "I live in Porto"}
    model.script("extraction", facts(fact))
    said = [user("Hi 🙂🙂. I live in Porto. I like tea.", id="1"), assistant("So you live in Porto. Porto is lovely.")]
    memory = api.say(*said, session_id="monday", extract="now")["results"][0]["memory"]
    sentences = every_page(api, f"memories/{memory['id']}/sentences", "sentences")
    assert [(found["kind"], found["role"], found["text"].rstrip(".")) for found in sentences] == [
        ("source", "user", "I live in Porto"),
        ("echo", "assistant", "So you live in Porto"),
        ("aside", "assistant", "Porto is lovely"),
    ]
    assert (sentences[0]["session_id"], sentences[0]["message_id"]) == ("monday", "1")
    assert api.request("GET", "/v1/memories/unknown/sentences", user_id=USER).status == 404


def test_a_user_exists_from_their_first_write_until_they_are_erased(api):
    def status():
        return api.request("GET", "/v1/user", user_id=USER).status

    api.answer("Who am I?")
    assert status() == 404
    api.say("The shop has to refund me whenever I ask", timezone="Asia/Tokyo")
    assert api.get("user")["timezone"] == "Asia/Tokyo"
    assert api.request("GET", "/v1/admin/users").body["users"] == [api.get("user")]
    assert api.request("GET", "/v1/admin/flagged").body["memories"][0]["timezone"] == "Asia/Tokyo"
    api.forget(all=True)
    assert status() == 404
