import json

import pytest

from fast_memory.adapters.thoughts import without_thoughts
from tests.adapters.imitation import FOUND, SAID, is_extraction, replies
from tests.support.fake_model import facts

DRAFT = "Perhaps { or " + facts({"content": "Plays the tuba", "quote": SAID})
SHAPES = {
    "tags": lambda text: f"<think>{DRAFT}</think>{text}",
    "two blocks": lambda text: f"\n<thinking>\n{DRAFT}\n</thinking>\n<reasoning>tuba</reasoning>\n\n{text}",
    "opened by the template": lambda text: f"{DRAFT}\n</think>\n\n{text}",
    "brackets": lambda text: f"[THINK]{DRAFT}[/THINK]{text}",
    "channels": lambda text: f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{text}",
    "parts": lambda text: [
        {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]},
        {"type": "reasoning", "text": DRAFT},
        {"type": "text", "text": text[:2]},
        {"type": "text", "text": text[2:]},
    ],
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_thoughts_are_neither_read_nor_stored(api, provider, chat, shape):
    provider.habit = lambda request: replies(shape(FOUND if is_extraction(request) else "Hello"))
    api.say(SAID, extract="now")
    assert api.contents() == ["Plays the cello"]
    assert api.answer("How are you?", session_id="s")["answer"] == "Hello"
    assert chat().body["choices"][0]["message"]["content"].endswith("Hello")
    assert api.messages().count("Hello") == 2
    assert "tuba" not in json.dumps(api.dump())


def test_thoughts_that_use_up_the_output_are_no_answer(api, provider):
    provider.habit = lambda request: replies("<think>Let me see", "length")
    assert "ran out of output tokens" in api.post("answer", question="Why?").error


def test_thoughts_after_the_first_words_go_too():
    assert without_thoughts("One moment.\n<think>tuba</think>\nThe cello.") == "One moment.\nThe cello."


@pytest.mark.parametrize(
    "reply",
    [
        "  I think so.\n",
        "Such a model writes <think> and </think> around its thoughts.",
        "Split at `</think>`.",
        "Like this:\n```\n<think>\nhm\n</think>\n```",
        '{"facts": [{"quote": "my parser breaks on a</think>b"}]}',
    ],
)
def test_a_reply_that_only_mentions_the_tags_stays_whole(reply):
    assert without_thoughts(reply) == reply
