"""How the budget is spent: on the telling parts of long messages, and hardly at all on an unrelated question."""

import pytest

from fast_memory.recall.core import CORE_TOKENS
from tests.promises.residue import holds
from tests.support.harness import assistant, user

UNRELATED = "What is the capital of Australia?"


def rambling(topic, *points):
    filler = " ".join(f"Then {topic} step {topic}{'x' * number} took a while to sort out." for number in range(9))
    return f"{filler} {f' {filler} '.join(points)}"


def test_long_messages_give_their_telling_sentences_and_leave_room_for_others(api):
    points = ["The deposit is 900 euros.", "Maud holds the deposit.", "The deposit comes back in May."]
    said = [rambling("packing", *points[:2]), rambling("cleaning", points[2]), rambling("moving", "A deposit is due.")]
    for number, text in enumerate([*said, "I paid the deposit by card."]):
        api.say(text, session_id=str(number), extract="never")
    reply = api.recall("deposit", budget_tokens=250)
    assert all(point in reply["context"] for point in [*points, "A deposit is due.", "by card"])
    assert reply["tokens"] <= 250
    assert not any(item["excerpt"] for item in api.recall("deposit", budget_tokens=2_000)["items"])


def test_a_long_message_without_a_rival_stays_whole(api):
    said = rambling("packing", "The deposit is 900 euros.", "That is all.")
    api.say(said, session_id="1", extract="never")
    api.say("The boiler is broken.", session_id="2", extract="never")
    assert said in api.recall("deposit")["context"]


@pytest.fixture
def a_life(api):
    things = [{"content": f"Keeps crate {number} under the stairs"} for number in range(60)]
    api.post("remember", memories=things)
    api.remember("Is called Ana", pinned=True)
    api.remember("Answer briefly", kind="instruction")
    api.remember("Lives in Leiden", importance=0.9)
    api.remember("Phone number is +31 6 1234 5678", importance=0.95)
    api.remember("Is vegetarian", importance=0.4)


@pytest.mark.usefixtures("a_life")
def test_an_unrelated_question_gets_pins_instructions_and_a_small_core(api):
    reply = api.recall(UNRELATED)
    assert all(text in reply["context"] for text in ("Is called Ana", "Answer briefly", "Lives in Leiden"))
    assert not holds(reply["context"], "1234")
    assert reply["tokens"] <= CORE_TOKENS + 30


@pytest.mark.usefixtures("a_life")
@pytest.mark.parametrize("query", ["", "Where should I go?", "Suggest a dinner", "What is under the stairs?"])
def test_any_other_gets_the_whole_budget(api, query):
    assert api.recall(query)["tokens"] > 450


@pytest.mark.usefixtures("a_life")
def test_a_request_meets_the_preference_that_it_shares_no_word_with(api):
    assert "Is vegetarian" in api.recall("Suggest a dinner", budget_tokens=80)["context"]


@pytest.mark.usefixtures("a_life")
def test_the_core_holds_a_correction_that_is_not_extracted_yet(api):
    api.say("I moved to Berlin.")
    assert "Berlin" in api.recall(UNRELATED)["context"]


def test_a_reply_of_a_word_or_two_is_shown_only_after_a_match(api):
    api.say(user("Is the boiler covered?"), assistant("Fully."), session_id="1", extract="never")
    api.say(user("Keep your answers short"), assistant("Will do."), session_id="2", extract="never")
    context = api.recall("What did you say about the boiler today?")["context"]
    assert "Fully." in context and "Keep your answers short" in context
    assert "Will do." not in context


def test_a_value_is_shown_only_if_it_adds_to_the_content(api):
    api.remember("Became supervisor at the Salthill shop", value="supervisor at Salthill")
    api.remember("Priya does the books", value="colleague, bookkeeper")
    context = api.recall("")["context"]
    assert "Salthill shop\n" in context and "books (colleague, bookkeeper)\n" in context
