"""A forget that lands while the model is at work. The fake model forgets before it replies, so the order is certain."""

import pytest

from tests.promises.residue import extract_my_facts, holds, readable_entries, tables_with
from tests.support.fake_model import calls
from tests.support.harness import USER, SpaceId, assistant, user

VALUE = "Zephyrinas"
QUESTION = "Which town do I live in?"


@pytest.fixture(params=["key", "user"])
def forget_during(request, api, model):
    """Makes the next model call of a kind forget first. What the model was sent until then is set aside."""
    api.remember(f"I live in {VALUE}", key="town", value=VALUE)
    seen = []

    def arrange(kind, reply=None):
        def forget_then_reply(sent):
            api.forget(**{"keys": ["town"]} if request.param == "key" else {"all": True})
            seen.append(sent)
            model.requests.clear()
            return reply(sent) if callable(reply) else reply

        model.script(kind, forget_then_reply)

    arrange.erases = request.param == "user"
    yield arrange
    assert holds(seen, VALUE), "the model had been shown the value when the forget landed"
    api.tick()
    assert tables_with(api, VALUE) == set()
    assert not holds([readable_entries(api), model.requests], VALUE)
    assert not (arrange.erases and api.holds_any_user()), "late work must not make the user again"


def chat(api, text):
    return api.request("POST", "/v1/chat/completions", {"user": USER, "messages": [user(text)]})


ASKS = {
    "question": lambda api: api.post("answer", question=QUESTION),
    "briefing": lambda api: api.post("answer", briefing="profile_summary"),
    "turn": lambda api: api.post("answer", question=f"Is {VALUE} my town?", session_id="s"),
    "chat": lambda api: chat(api, QUESTION),
}


@pytest.mark.parametrize("ask", ASKS)
def test_an_answer_is_made_again_without_it(api, forget_during, ask):
    """hindsight 3294"""
    forget_during("answer")
    reply = ASKS[ask](api)
    assert reply.status == (409 if forget_during.erases else 200)
    assert not holds(reply.body, VALUE)


def test_a_tool_call_cannot_save_it_again(api, forget_during):
    forget_during("answer", calls("save_memory", content=f"Lives in {VALUE}", quote=f"Is {VALUE} my town"))
    assert not holds(ASKS["turn"](api).body, VALUE)


@pytest.mark.parametrize("extract", ["now", "later"])
def test_an_extraction_is_done_again_on_what_is_left(api, model, forget_during, extract):
    """hindsight 3294"""
    model.always["extraction"] = extract_my_facts
    forget_during("extraction", extract_my_facts)
    reply = api.say(f"My village is {VALUE} and my dog is Rex", extract=extract, end_session=True)
    api.work()
    assert not holds(reply, VALUE)
    assert api.contents() == ([] if forget_during.erases else ["Their dog is Rex"])


ASKS_TO_REMEMBER = {
    "turn": lambda api, text: api.post("answer", question=text, session_id="s"),
    "chat": chat,
    "remember": lambda api, text: api.post(
        "remember", memories=[{"content": f"I live in {VALUE}", "key": "town"}], messages=[user(text)]
    ),
}


@pytest.mark.parametrize("ask", ASKS_TO_REMEMBER)
def test_a_reply_that_waited_for_an_extraction_does_not_hold_it(api, forget_during, ask):
    forget_during("extraction")
    assert not holds(ASKS_TO_REMEMBER[ask](api, "Remember that I love my town").body, VALUE)


def test_a_summary_is_written_again(api, model, forget_during):
    forget_during("summary", f"They live in {VALUE}.")
    api.say(f"Greetings from {VALUE}", *(f"Remark {n} on the weather. " * 9 for n in range(12)), end_session=True)
    api.work()
    assert forget_during.erases or api.recall("weather", session_id="default")["summary"]


@pytest.mark.parametrize("by_a_recall", [True, False])
def test_a_vector_is_not_kept(api, model, forget_during, by_a_recall):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake", FAST_MEMORY_KNOWLEDGE_DIR=None)
    forget_during("embedding")
    api.say(f"Greetings from {VALUE}", extract="never")
    assert not (by_a_recall and holds(api.recall("Where from?"), VALUE))
    api.tick()
    kept = {row["vector"] for row in api.dump()["vectors"]}

    api.say("Greetings from […]", user_id="ben", extract="never")
    api.tick()
    expected = {row["vector"] for row in api.dump()["vectors"] if row["user_id"] == "ben"}
    api.forget(user_id="ben", all=True)
    assert kept == (set() if forget_during.erases else expected)


@pytest.mark.parametrize("by_a_recall", [False, True])
def test_no_vector_is_kept_of_a_sentence_that_is_blanked_later(api, model, by_a_recall):
    """The schedule blanks what a space has lent, and that replaces no secret of the member's."""
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake", FAST_MEMORY_KNOWLEDGE_DIR=None)
    api.remember(f"The depot is in {VALUE}", user_id=SpaceId("acme"), key="depot", value=VALUE)
    api.say(assistant(f"The depot is in {VALUE}. Enjoy your afternoon."), spaces=["acme"], extract="never")
    api.forget(user_id=SpaceId("acme"), all=True)
    model.script("embedding", lambda _: api.expire() and None)
    if by_a_recall:
        api.recall("Any news?")
    else:
        api.wake(USER)
    api.work()

    (blanked,) = api.messages()
    api.say(assistant(blanked), user_id="ben", extract="never")
    api.tick()
    anas, bens = (row["vector"] for row in api.dump()["vectors"])
    assert VALUE not in blanked and anas == bens


@pytest.mark.parametrize("owner", [USER, SpaceId("acme")])
def test_a_recall_that_calls_the_embedder_only_for_the_catalog_is_made_again(api, model, owner):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    api.tick()
    api.remember(f"I live in {VALUE}", user_id=owner, key="town", value=VALUE)
    model.script("embedding", lambda _: api.forget(user_id=owner, keys=["town"]) and None)
    assert not holds(api.recall("Where can I buy a harpsichord?", spaces=["acme"]), VALUE)
