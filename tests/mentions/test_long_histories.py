"""A long history is searched in pages, over several requests if need be, and with the same result as a short one."""

import pytest

from fast_memory.forget import in_conversation, plan
from fast_memory.mentions import candidates, progress
from tests.deploy.test_restore import replay, restore
from tests.support.fake_model import facts
from tests.support.harness import USER, assistant, user

HISTORY = [
    user("I live in Zephyria, near the old harbour.", id="home"),
    assistant("Zephyria is lovely in spring."),
    user("I went to a jazz festival in Bergen with my cousin."),
    assistant("Bergen has a lot of rain."),
    user("Please erase the fact that my town is Zephyria", id="wish"),
    assistant("I will not bring up your town."),
    *(user(f"My cat is {age} now. The catalog came today.") for age in range(3)),
    *(assistant(f'You wrote "I live in Zephyria, near the old harbour" {days} days ago.') for days in range(3)),
    assistant("A long story. " * 200 + "You went to a jazz festival in Bergen with a cousin."),
    *(user(f"Bergen had {days} dry days. Send it to me in Zephyria.") for days in range(3)),
    *(user(f"Note {number}") for number in range(12)),
]
FACTS = [
    {"content": "Lives in Zephyria", "key": "home", "value": "Zephyria"},
    {"content": "Went to a jazz festival in Bergen with a cousin", "key": "trip"},
    {"content": "Has a cat", "key": "pet", "value": "cat"},
]
KEYS = [fact["key"] for fact in FACTS]
ASKING = [user("Please forget what I said about my cat and Zephyria. Please forget what I said about Zephyria")]
WRITES = {
    "forget": ("forget", {"keys": KEYS}),
    "forget a message": ("forget", {"messages": [{"session_id": "default", "id": "home"}]}),
    "replace": ("remember", {"memories": [{"content": "Lives in Lima", "key": "home", "value": "Lima"}]}),
    "restrict": ("remember", {"memories": [fact | {"key": None, "sensitive": True} for fact in FACTS]}),
    "ask to forget": ("remember", {"messages": ASKING, "extract": "never"}),
}


def fill(api, user_id=USER):
    api.post("remember", user_id=user_id, messages=HISTORY, extract="never")
    api.post("remember", user_id=user_id, memories=FACTS)


def state(api, user_id=USER):
    dump = {table: [row for row in rows if row["user_id"] == user_id] for table, rows in api.dump().items()}
    marks = ("position", "kind", "starts", "ends", "sensitive", "flagged")
    return {
        "messages": sorted((row["position"], row["content"]) for row in dump["messages"]),
        "memories": sorted((row["content"], row["status"]) for row in dump["memories"]),
        "ties": sorted((*(row[name] for name in marks), row["outdated_at"] is None) for row in dump["ties"]),
    }


def page_finely(monkeypatch, *, short_of_time):
    for name, size in {"FEW": 1, "PAGE": 2, "SIFTED_AT_ONCE": 5}.items():
        monkeypatch.setattr(candidates, name, size)
    monkeypatch.setattr(progress, "_SECONDS_FOR_A_PAGE", 10_000 if short_of_time else 0)


def until_done(api, route, body):
    """The last reply, and how many came before it."""
    for retries in range(30):
        reply = api.post(route, **body)
        if reply.status != 503:
            assert reply.status == 200, reply.body
            return reply.body, retries
        assert "send the same request again" in reply.error and "Retry-After" in reply.headers
    raise AssertionError("the retries make no progress")


def listed(reply):
    return reply.get("forgotten"), [message["content"] for message in reply.get("left", ())]


@pytest.mark.parametrize("short_of_time", [False, True])
@pytest.mark.parametrize("write", WRITES)
def test_pages_and_retries_change_nothing(api, monkeypatch, write, short_of_time):
    route, body = WRITES[write]
    fill(api), fill(api, "ben")
    before = state(api)
    at_once = api.post(route, user_id="ben", **body).body
    page_finely(monkeypatch, short_of_time=short_of_time)
    reply, retries = until_done(api, route, body)
    assert before != state(api) == state(api, "ben")
    assert listed(reply) == listed(at_once)
    assert bool(retries) == short_of_time


def test_nothing_is_removed_until_the_search_is_done_and_its_note_goes_then(api, monkeypatch):
    fill(api)
    before = state(api)
    page_finely(monkeypatch, short_of_time=True)
    assert api.post("forget", keys=KEYS).status == 503
    [note] = api.dump()["receipts"]
    assert state(api) == before and "zephyria" not in str(note).lower()
    until_done(api, "forget", {"keys": KEYS, "dry_run": True})
    assert state(api) == before
    assert until_done(api, "forget", {"keys": KEYS})[1] == 0, "the preview has done the searching"
    assert api.dump()["receipts"] == []


@pytest.mark.parametrize("write", ["forget", "ask to forget"])
def test_what_is_said_between_two_tries_is_searched_too(api, monkeypatch, write):
    fill(api)
    page_finely(monkeypatch, short_of_time=True)
    assert api.post(WRITES[write][0], **WRITES[write][1]).status == 503
    api.say("My cat is asleep. I still live in Zephyria.", session_id="other", extract="never")
    until_done(api, *WRITES[write])
    assert "Zephyria" not in api.recall("I still live in Zephyria", budget_tokens=4_000)["context"]


def test_the_schedule_carries_a_search_on(api, clock, monkeypatch):
    fill(api)
    api.say("Please forget what I said about Zephyria", extract="never")
    clock.shift(2 * 86_400)
    page_finely(monkeypatch, short_of_time=True)
    assert api.expire()["complete"]
    assert "Zephyria" not in str(state(api))


def test_a_message_with_too_few_of_a_facts_words_is_not_fetched(api, monkeypatch):
    fill(api)
    page_finely(monkeypatch, short_of_time=False)
    fetched, read_at = [], candidates.read_at
    monkeypatch.setattr(candidates, "read_at", lambda who, wanted: fetched.extend(wanted) or read_at(who, wanted))
    api.remember("Stayed at home", key="trip")
    assert sorted(fetched) == [2, 12]


def test_a_later_step_does_not_search_again(api, monkeypatch):
    fill(api), fill(api, "ben")
    api.post("forget", user_id="ben", keys=KEYS)
    page_finely(monkeypatch, short_of_time=False)
    monkeypatch.setattr(plan, "STEP", 4)
    assert "partly blanked" in api.post("forget", keys=KEYS).error
    monkeypatch.setattr(progress, "ties_elsewhere", None)
    until_done(api, "forget", {"keys": KEYS})
    assert state(api) == state(api, "ben") and api.dump()["receipts"] == []


def test_a_forget_that_blanks_very_many_messages_goes_in_steps(api, monkeypatch):
    fill(api), fill(api, "ben")
    api.post("forget", user_id="ben", keys=KEYS)
    monkeypatch.setattr(plan, "STEP", 4)
    assert api.post("forget", keys=KEYS).status == 503
    assert len(api.contents()) == len(FACTS), "they lead the next step to the rest"
    assert 0 < sum("[…]" in content for content in api.messages()) <= 4
    reply, _ = until_done(api, "forget", {"keys": KEYS})
    assert reply["forgotten"]["memories"] == len(FACTS)
    assert state(api) == state(api, "ben")


def test_a_request_hides_and_erases_all_that_it_matches_however_many(api, monkeypatch, clock):
    monkeypatch.setattr(in_conversation, "_MOST_FOLLOWED", 2)
    api.say(*(f"My garden has {number} trees. I own a kayak." for number in range(5)), extract="never")
    api.say("Please forget what I said about my garden", session_id="other", extract="never")
    assert "trees" not in api.recall("garden trees kayak")["context"]
    clock.shift(86_401)
    api.expire()
    stored = [row["content"] for row in api.dump()["messages"] if row["session_id"] != "other"]
    assert len(stored) == 5 and all("kayak" in text and "trees" not in text for text in stored)


@pytest.mark.parametrize("order", [1, -1])
def test_a_sentence_that_a_request_matches_is_hidden_whole_whatever_stands_near_it(api, order):
    api.say(*["I had lunch with Zephyrine.", "Zephyrine owes the bank a fortune."][::order], extract="never")
    api.say("Please forget what I said about Zephyrine", session_id="other", extract="never")
    for row in (row for row in api.dump()["messages"] if row["session_id"] != "other"):
        spans = [(tie["starts"], tie["ends"]) for tie in api.dump()["ties"] if tie["position"] == row["position"]]
        assert (0, len(row["content"])) in spans


def import_messages(api, messages, user_id=USER):
    """Unlike a remember, this carries out no request to forget, and ties nothing to a source that it brings."""
    records = [
        {"type": "message", "session_id": "old", "id": message["content"][:20]} | message for message in messages
    ]
    assert api.post("import", user_id=user_id, records=records).body["messages"] == len(messages)


def test_a_request_that_was_among_the_last_messages_at_the_first_try_is_still_erased(api, monkeypatch):
    asked = [user("Please forget what I said about Bergen"), assistant("Bergen will not come up again.")]
    later = [user(f"Later note {number}") for number in range(30)]
    for name in (USER, "ben"):
        fill(api, name)
        import_messages(api, asked, name)
    import_messages(api, later, "ben")
    api.forget(user_id="ben", keys=["trip"])
    page_finely(monkeypatch, short_of_time=True)
    assert api.post("forget", keys=["trip"]).status == 503
    import_messages(api, later)
    until_done(api, "forget", {"keys": ["trip"]})
    assert api.messages() == api.messages(user_id="ben")
    assert asked[1]["content"] not in api.messages()


def test_a_step_keeps_a_source_that_has_no_tie_for_the_last(api, monkeypatch):
    source = {"session_id": "old", "message_id": "said", "quote": "I have diabetes"}
    fact = {"type": "memory", "content": "Has diabetes", "key": "health", "value": "diabetes", "sources": [source]}
    said = [user("I have diabetes", id="said"), assistant("I am sorry to hear that. Check your blood sugar often.")]
    said += [user(f"Day {number}. I have diabetes.") for number in range(12)]
    for name in (USER, "ben"):
        api.post("import", user_id=name, records=[fact])
        import_messages(api, said, name)
    api.forget(user_id="ben", keys=["health"])
    monkeypatch.setattr(plan, "STEP", 1)
    assert until_done(api, "forget", {"keys": ["health"]})[1]
    assert api.messages() == api.messages(user_id="ben")
    assert "sorry" not in str(api.messages())


@pytest.mark.parametrize(("route", "model_seconds"), [("remember", 24), ("answer", 11)])
def test_a_search_that_a_slow_extraction_leaves_no_time_for_goes_to_the_worker(
    api, model, monkeypatch, deadline_clock, route, model_seconds
):
    said = "Remember that I moved to Lima"
    found = facts({"content": "Lives in Lima", "key": "home", "value": "Lima", "quote": "I moved to Lima"})
    fill(api)
    page_finely(monkeypatch, short_of_time=False)
    monkeypatch.setattr(progress, "_SECONDS_FOR_A_PAGE", 4)
    model.script("extraction", lambda _: deadline_clock.shift(model_seconds) or found, found)
    body = {"messages": [user(said)]} if route == "remember" else {"question": said}
    reply = api.post(route, session_id="new", **body)
    assert reply.status == 200, reply.body
    assert "Lives in Lima" not in api.contents()
    api.work()
    assert "Lives in Lima" in api.contents() and api.messages().count(said) == 1


@pytest.mark.parametrize("has_the_facts", [True, False])
def test_a_forget_that_went_in_steps_is_replayed_whole(api, monkeypatch, has_the_facts):
    api.say(*HISTORY, extract="never")
    early = api.dump()
    api.post("remember", memories=FACTS)
    backup = api.dump() if has_the_facts else early
    monkeypatch.setattr(plan, "STEP", 4)
    retries = until_done(api, "forget", {"keys": KEYS})[1]
    forgotten = state(api)
    restore(api, backup)
    assert replay()["replayed"] == retries + 1 > 1
    assert state(api) == forgotten
