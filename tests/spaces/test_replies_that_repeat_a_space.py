"""A member's stored reply may repeat a space. It counts only while the space is named and still holds the item."""

import pytest

from fast_memory.recall.search import Search
from tests.promises.residue import holds, tables_with
from tests.support.fake_model import calls, text_of
from tests.support.harness import assistant, at_once, user

DOCK, QUESTION = "4711", "What is the loading dock?"
REPLY = f"The loading dock is {DOCK}. Enjoy your afternoon."


@pytest.fixture
def dock(acme):
    return acme.remember(f"The loading dock is {DOCK}", key="dock", value=DOCK)


def by_answer(api, model):
    model.script("answer", REPLY)
    api.answer(QUESTION, spaces=["acme"], session_id="s")


def by_remember(api, model):
    api.say(user(QUESTION), assistant(REPLY), spaces=["acme"], session_id="s")


def by_chat(api, model):
    model.script("answer", REPLY)
    body, headers = {"user": "ana", "messages": [user(QUESTION)]}, {"X-Spaces": "acme", "X-Session-Id": "s"}
    assert api.request("POST", "/v1/chat/completions", body, headers=headers).status == 200


def replies_seen(api, **options):
    """In the window, and as an episode."""
    window = api.recall("Hello", session_id="s", **options)["recent_messages"]
    episodes = api.recall("What did you say about the loading dock?", **options)["items"]
    said = [[m["content"] for m in messages if m.get("role") == "assistant"] for messages in (window, episodes)]
    return [holds(texts, DOCK) for texts in said]


CHANGES = {
    "forget": lambda acme, dock: acme.forget(keys=["dock"]),
    "erase": lambda acme, dock: acme.forget(all=True),
    "new value": lambda acme, dock: acme.remember("The loading dock is 9090", key="dock", value="9090"),
    "edit": lambda acme, dock: acme.patch(dock, content="The loading dock is 9090", value="9090"),
    "retire": lambda acme, dock: acme.patch(dock, status="retired"),
    "one agent's": lambda acme, dock: acme.patch(dock, agent_id="guard"),
}


@pytest.mark.parametrize(
    ("store", "change"), [*((by_answer, change) for change in CHANGES), (by_remember, "forget"), (by_chat, "forget")]
)
def test_it_is_shown_until_the_item_changes(api, model, acme, dock, store, change):
    store(api, model)
    other = acme.remember("Lunch is at noon")
    acme.forget(ids=[other["id"]])
    assert replies_seen(api, spaces=["acme"]) == [True, True]
    assert replies_seen(api) == replies_seen(api, spaces=["design"]) == [False, False]
    CHANGES[change](acme, dock)
    model.requests.clear()
    assert replies_seen(api, spaces=["acme"]) == [False, False]
    api.answer("And the loading dock again?", spaces=["acme"], session_id="s")
    assert not holds(model.requests, DOCK)


@pytest.mark.parametrize(("store", "change"), [(by_answer, "forget"), (by_remember, "erase"), (by_chat, "forget")])
def test_the_schedule_then_blanks_the_sentence_and_no_other(api, model, acme, design, dock, store, change):
    store(api, model)
    design.remember("The studio key hangs in Maastricht")
    api.say(assistant("The studio key hangs in Maastricht."), spaces=["acme", "design"], session_id="t")
    CHANGES[change](acme, dock)
    assert api.expire()["complete"]
    assert api.messages()[1:] == ["[…] Enjoy your afternoon.", "The studio key hangs in Maastricht."]
    assert api.dump()["forgotten_in_spaces"] == []


def test_a_reply_that_was_stored_while_the_forget_was_under_way_is_blanked(api, clock, model, acme, dock):
    """Its time is later than the forget's, which is taken when the forget begins."""
    clock.shift(1)
    by_chat(api, model)
    clock.shift(-1)
    acme.forget(keys=["dock"])
    assert api.expire()["complete"] and tables_with(api, DOCK) == set()


def test_a_new_space_of_the_same_name_keeps_its_replies(api, model, acme, dock):
    acme.forget(keys=["dock"])
    acme.forget(all=True)
    acme.remember(f"The loading dock is {DOCK}", key="dock", value=DOCK)
    by_chat(api, model)
    assert api.expire()["complete"] and api.messages()[-1] == REPLY


def test_a_chat_reply_in_other_words_is_lent_by_meaning(api, model, acme):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake", FAST_MEMORY_KNOWLEDGE_DIR=None)
    model.synonyms = {"physician": "doctor"}
    acme.remember("Our doctor: Mon", key="clinic")
    model.script("answer", "Early each week.")
    body, headers = {"user": "ana", "messages": [user("Physician?")]}, {"X-Spaces": "acme", "X-Session-Id": "s"}
    api.request("POST", "/v1/chat/completions", body, headers=headers)
    assert holds(api.recall("Hello", session_id="s", spaces=["acme"]), "each week")
    acme.forget(keys=["clinic"])
    assert not holds(api.recall("Hello", session_id="s", spaces=["acme"]), "each week")


def test_a_message_of_a_space_is_lent_in_the_same_way(api, model, acme):
    acme.say("We moved the server keys to Zephyria", session_id="minutes", extract="never")
    model.script("answer", "The server keys were moved to Zephyria.")
    api.answer("Where are the server keys?", spaces=["acme"], session_id="s")
    assert holds(api.recall("Hello", session_id="s", spaces=["acme"])["recent_messages"], "Zephyria")
    acme.forget(session_id="minutes")
    assert not holds(api.recall("server keys", session_id="s", spaces=["acme"]), "Zephyria")
    api.expire()
    assert tables_with(api, "Zephyria") == set()


def test_a_reply_in_other_words_or_from_an_earlier_turn_is_covered(api, model, acme, dock):
    model.script("answer", "Vier sieben eins eins!", f"Sure: {DOCK}.")
    api.answer(QUESTION, spaces=["acme"], session_id="s")
    api.answer("In digits, please", spaces=["acme"], session_id="s", categories=["nothing"])
    acme.forget(keys=["dock"])
    window = api.recall("Hello", session_id="s", spaces=["acme"])["recent_messages"]
    assert [message["content"] for message in window] == [QUESTION, "In digits, please"]


def test_a_reply_about_something_else_stays(api, model, acme, dock):
    api.remember("Has a dog called Rex")
    model.script("answer", "Your dog is called Rex.")
    api.answer("What is my dog called?", spaces=["acme"], session_id="s")
    acme.forget(all=True)
    api.expire()
    assert api.recall("Hello", session_id="s")["recent_messages"][-1]["content"] == "Your dog is called Rex."


def test_background_work_never_reads_it(api, model, dock):
    by_answer(api, model)
    model.requests.clear()
    api.say(*[user("The weather has been changeable. " * 8)] * 12, session_id="s", end_session=True)
    api.work()
    assert QUESTION in text_of(model.requests["extraction"][0]) and QUESTION in text_of(model.requests["summary"][0])
    assert not holds(model.requests, DOCK)


def test_a_chain_of_responses_follows_the_same_rule(api, model, acme, dock):
    def respond(previous, spaces="acme", **more):
        model.requests.clear()
        body = {"user": "ana", "input": QUESTION, "previous_response_id": previous}
        return api.request("POST", "/v1/responses", body, headers={"X-Spaces": spaces, **more}).body["id"]

    def replayed(previous, spaces):
        respond(previous, spaces, **{"X-Memory": "off"})
        return holds(model.requests["answer"], DOCK)

    model.script("answer", REPLY, calls("open_gate", dock=DOCK))
    first = respond(None)
    second = respond(first)
    assert (replayed(first, "acme"), replayed(first, "")) == (True, False)
    acme.forget(keys=["dock"])
    assert not replayed(second, "acme")


def test_a_forget_that_lands_just_after_the_check_is_noticed(api, model, acme, dock, monkeypatch):
    lunch = acme.remember("Lunch is served in Zephyria")
    api.say(assistant(REPLY), assistant("Lunch is served in Zephyria."), spaces=["acme"], session_id="s")
    acme.forget(ids=[lunch["id"]])
    search, waiting = Search.within, [lambda: acme.forget(keys=["dock"])]

    def forget_before_the_second_search(self, scope):
        if scope.upheld and waiting:
            at_once(1, lambda _: waiting.pop()())
        return search(self, scope)

    monkeypatch.setattr(Search, "within", forget_before_the_second_search)
    api.answer("Go on", spaces=["acme"], session_id="s")
    assert not waiting and not holds(model.requests, DOCK)


def test_a_retry_does_not_bring_it_back(api, model, acme, dock):
    def ask():
        headers = {"Idempotency-Key": "1"}
        return api.post("answer", question=QUESTION, spaces=["acme"], session_id="s", headers=headers).body["answer"]

    model.script("answer", REPLY)
    assert ask() == ask() == REPLY
    acme.forget(keys=["dock"])
    assert DOCK not in ask()


def test_an_export_keeps_it_withheld(api, model, dock):
    by_answer(api, model)
    assert api.post("import", user_id="ben", records=api.get("export")["records"]).body["refused"] == []
    assert api.messages(user_id="ben") == [QUESTION, REPLY]
    assert replies_seen(api, user_id="ben") == [False, False]


@pytest.mark.parametrize("target", [{"keys": ["dock"]}, {"all": True}])
def test_tool_calls_and_their_results_follow_the_same_rule(api, model, acme, dock, target):
    def respond(input, previous=None, spaces="acme"):
        body = {"user": "ana", "input": input, "previous_response_id": previous}
        return api.request("POST", "/v1/responses", body, headers={"X-Spaces": spaces}).body["id"]

    def replayed(spaces):
        respond("Thanks", last, spaces)
        _, _, call, result, *_ = model.requests["answer"][-1]["messages"]
        return holds(call, DOCK), holds(result, DOCK)

    model.script("answer", calls("open_gate", dock=DOCK))
    model.always["answer"] = "Done."
    first = respond([{"role": "system", "content": "Be brief."}, user(QUESTION)])
    last = respond([{"type": "function_call_output", "call_id": "call-open_gate", "output": f"{DOCK} is open"}], first)
    assert holds(model.requests["answer"][-1]["messages"][2], DOCK)
    assert (replayed("acme"), replayed("")) == ((True, True), (False, False))
    acme.forget(**target)
    assert replayed("acme") == (False, False)
    api.tick()
    assert not any(holds(record.get("texts"), DOCK) for record in api.get("export")["records"])
    assert replayed("acme") == (False, False) and holds(model.requests["answer"][-1], "Be brief.")


@pytest.mark.parametrize(
    ("fact", "value", "repeating", "other"),
    [
        ("La titular de la cuenta es Lucía", "Lucía", "Pregunta a Lucía.", "La garantía es de dos años."),
        ("The fault was fixed by firmware 2.3", "2.3", "You need 2.3 or later.", "Is your router on 2.4 GHz?"),
        ("Invoices go to Priya", "Priya", "Ask Priya.", "I will credit 15 euros on the next invoice."),
    ],
)
def test_a_word_in_common_by_chance_does_not_hide_a_sentence(api, model, acme, fact, value, repeating, other):
    acme.remember(fact, key="fact", value=value)
    model.script("answer", f"{repeating} {other}")
    api.answer("Help me", spaces=["acme"], session_id="s")
    acme.forget(keys=["fact"])
    assert api.recall("Hello", session_id="s", spaces=["acme"])["recent_messages"][-1]["content"] == f"… {other}"


def test_a_reply_that_gives_the_best_match_plainly_may_give_it_again_in_other_words(api, model, acme, dock):
    model.script("answer", f"The loading dock is {DOCK}. I will tell the driver forty-seven eleven.")
    api.answer(QUESTION, spaces=["acme"], session_id="s")
    acme.forget(keys=["dock"])
    assert not holds(api.recall("Hello", session_id="s", spaces=["acme"]), "forty-seven")
