"""`with_memory` on Anthropic's SDK."""

import asyncio

import anthropic
import pytest

from fast_memory import with_memory
from tests.recipes.replies import TURN, claude, soup

DINNER = {"model": "claude", "max_tokens": 9, "messages": [{"role": "user", "content": TURN[0]}]}
CALL = {"type": "tool_use", "id": "t", "name": "fridge", "input": {}}


@pytest.fixture
def chat(memory, model):
    model.always["answer"] = soup
    with anthropic.Anthropic() as plain:
        yield with_memory(plain, "ana")


def _helper(messages, read):
    with messages.stream(**DINNER) as stream:
        read(stream)


def _events(chat):
    stream = chat.messages.create(**DINNER, stream=True)
    assert isinstance(stream, anthropic.Stream) and list(stream)[-1].type == "message_stop"


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda chat: chat.messages.create(**DINNER), TURN),
        (lambda chat: chat.messages.parse(**DINNER), TURN),
        (lambda chat: chat.with_options(timeout=9).beta.messages.create(**DINNER), TURN),
        (lambda chat: chat.messages.with_raw_response.create(**DINNER).parse(), TURN),
        (lambda chat: list(chat.with_raw_response.messages.create(**DINNER, stream=True).parse()), TURN),
        (_events, TURN),
        (lambda chat: _helper(chat.beta.messages, lambda stream: stream.get_final_text()), TURN),
        (lambda chat: _helper(chat.messages, lambda stream: next(stream.text_stream)), TURN[:1]),
        (lambda chat: _helper(chat.messages, lambda stream: None), TURN[:1]),
    ],
)
def test_every_way_to_ask(chat, model, stored, call, expected):
    call(chat)
    (sent,) = model.requests["answer"]
    assert "Today is" in sent["system"] and str(sent["messages"]).count("vegetarian") == 1
    assert stored() == expected


async def _async_events(messages):
    assert [event async for event in await messages.create(**DINNER, stream=True)]


async def _async_helper(messages):
    async with messages.stream(**DINNER) as stream:
        assert await stream.get_final_text() == TURN[1]


async def _async_raw_events(messages):
    response = await messages.with_raw_response.create(**DINNER, stream=True)
    assert [event async for event in await response.parse()]


@pytest.mark.parametrize(
    "call",
    [
        lambda messages: messages.create(**DINNER),
        lambda messages: messages.with_raw_response.create(**DINNER),
        _async_events,
        _async_helper,
        _async_raw_events,
    ],
)
def test_every_way_to_ask_async(chat, model, stored, call):
    async def ask():
        async with anthropic.AsyncAnthropic() as plain:
            await call(with_memory(plain, "ana").messages)

    asyncio.run(ask())
    assert "vegetarian" in str(model.requests["answer"][0]["messages"])
    assert stored() == TURN


def test_tools_results_are_not_the_users_words_and_stay_first(chat, model, stored):
    model.script("answer", claude(CALL))
    result = {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "lentils"}]}
    history = [*DINNER["messages"], {"role": "assistant", "content": chat.messages.create(**DINNER).content}]
    for said in ([result], [result, {"type": "text", "text": "Quickly."}]):
        chat.messages.create(**DINNER | {"messages": [*history, {"role": "user", "content": said}]})
    _, alone, with_words = (request["messages"] for request in model.requests["answer"])
    assert "vegetarian" in alone[0]["content"] and alone[-1]["content"] == [result]
    assert with_words[-1]["content"][0] == result and "vegetarian" in with_words[-1]["content"][1]["text"]
    assert stored() == [*TURN, "Quickly.", TURN[1]]


@pytest.mark.parametrize("streamed", [False, True])
def test_the_sdks_tool_runner(chat, model, stored, streamed):
    @anthropic.beta_tool
    def fridge() -> str:
        """Says what is in the fridge."""
        return "lentils"

    model.script("answer", claude(CALL))
    chat.beta.messages.tool_runner(**DINNER, tools=[fridge], stream=streamed).until_done()
    first, second = model.requests["answer"]
    assert "vegetarian" in str(first["messages"]) and "Today is" in first["system"]
    assert second["thread"]["type"] == "continue" and "system" not in second
    assert stored() == TURN


def test_a_cached_system_prompt_is_kept_and_the_request_may_name_the_user(chat, model, stored):
    system = [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
    with_memory(chat).messages.create(**DINNER, system=system, metadata={"user_id": "ben"})
    (sent,) = model.requests["answer"]
    assert sent["system"][:-1] == system and sent["messages"] == DINNER["messages"]
    assert (stored("ben"), stored()) == (TURN, [])
