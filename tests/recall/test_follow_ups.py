"""A question that means nothing alone is searched together with the one that it follows."""

import pytest

from tests.support.fake_model import text_of
from tests.support.harness import assistant, user

ASKED = [user("Who runs the Huelva shifts?"), assistant("Andrés does.")]
FORMER = "Marta runs the Huelva shifts"


@pytest.fixture(autouse=True)
def shifts(api):
    api.remember(FORMER, key="shifts", observed_at="2024-01-01")
    api.remember("Andrés runs the Huelva shifts", key="shifts", observed_at="2025-01-01")


@pytest.mark.parametrize(
    "question", ["And before that?", "¿y antes?", "Und vorher?", "那之前呢？", "Who was it before?"]
)
def test_it_finds_what_the_last_question_was_about(api, question):
    assert FORMER not in api.recall(question)["context"]
    assert FORMER in api.recall(question, earlier_messages=ASKED)["context"]


def test_a_stored_conversation_and_a_chats_own_messages_serve_too(api, model):
    chat = [*ASKED, user("Since when?"), assistant("Since 2025."), user("And before that?")]
    api.say(*chat, session_id="s", extract="never")
    assert FORMER in api.recall("And before that?", session_id="s")["context"]
    body = {"user": "ana", "messages": chat}
    assert api.request("POST", "/v1/chat/completions", body, headers={"X-Memory": "recall"}).status == 200
    assert FORMER in text_of(model.requests["answer"][-1])


@pytest.mark.parametrize("question", ["Where did I live before?", "And what was the capital of Prussia?", "Thanks"])
def test_any_other_text_is_searched_alone(api, question):
    api.remember("Takes pills to get through the Huelva shifts", sensitive=True)
    context = api.recall(question, earlier_messages=ASKED)["context"]
    assert FORMER not in context and "pills" not in context
