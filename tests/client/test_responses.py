"""`with_memory` on OpenAI's Responses API."""

import json
from types import SimpleNamespace

import httpx2
import openai
import pytest

from fast_memory import AsyncClient, with_memory
from tests.support.harness import user

TURN = ["Suggest a dinner.", "Lentil soup."]
DINNER = {"model": "m", "input": TURN[0]}
THOUGHT = {"type": "reasoning", "id": "r", "summary": [], "content": [{"type": "reasoning_text", "text": "Steak?"}]}
CALL = {"type": "function_call", "call_id": "c", "name": "fridge", "arguments": "{}"}
RESULT = {"type": "function_call_output", "call_id": "c", "output": "lentils"}
SAID = {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": TURN[1]}]}


@pytest.fixture
def provider(api, clock):
    """It answers with the next of `outputs`, or else with the soup."""
    api.remember("Is vegetarian")
    fake = SimpleNamespace(sent=[], outputs=[], ending="response.completed")

    def respond(request):
        fake.sent.append(body := json.loads(request.content))
        response = {"id": f"resp_{len(fake.sent)}", "output": fake.outputs.pop(0) if fake.outputs else [THOUGHT, SAID]}
        if not body.get("stream"):
            return httpx2.Response(200, json=response)
        events = [("response.created", response | {"output": []}), (fake.ending, response)]
        lines = (json.dumps({"type": kind, "response": state, "sequence_number": 0}) for kind, state in events)
        return httpx2.Response(200, text="".join(f"data: {line}\n\n" for line in lines))

    fake.transport = httpx2.MockTransport(respond)
    return fake


@pytest.fixture
def responses(provider, client):
    with openai.OpenAI(api_key="unused", http_client=httpx2.Client(transport=provider.transport)) as plain:
        yield with_memory(plain, "ana", memory=client).responses


def _helper_stream(responses):
    with responses.stream(**DINNER) as stream:
        assert stream.get_final_response().output_text == TURN[1]


@pytest.mark.parametrize(
    "call",
    [
        lambda responses: responses.create(**DINNER),
        lambda responses: responses.parse(**DINNER),
        lambda responses: list(responses.create(**DINNER, stream=True)),
        lambda responses: responses.with_raw_response.create(**DINNER),
        _helper_stream,
    ],
)
def test_every_way_to_ask(responses, provider, api, call):
    call(responses)
    (sent,) = provider.sent
    (question,) = sent["input"]
    assert question["content"].count("vegetarian") == 1 and question["content"].endswith(TURN[0])
    assert sent["instructions"] == api.recall(TURN[0])["instructions"]
    assert api.messages() == TURN


@pytest.mark.anyio
@pytest.mark.parametrize("streamed", [False, True])
async def test_async(provider, client, api, streamed):
    http_client = httpx2.AsyncClient(transport=provider.transport)
    async with openai.AsyncOpenAI(api_key="unused", http_client=http_client) as plain, AsyncClient() as memory:
        responses = with_memory(plain, memory=memory).responses
        if streamed:
            async with responses.stream(**DINNER, safety_identifier="ana") as stream:
                await stream.until_done()
        else:
            await responses.create(**DINNER, safety_identifier="ana")
    assert "vegetarian" in provider.sent[0]["input"][0]["content"]
    assert api.messages() == TURN


def test_the_framing_joins_whichever_system_prompt_there_is(responses, provider):
    question = user([{"type": "input_text", "text": TURN[0]}])
    responses.create(model="m", input=[question], instructions="Be brief.")
    responses.create(model="m", input=[{"role": "developer", "content": "Be brief."}, question])
    first, second = provider.sent
    assert first["instructions"].startswith("Be brief.\n\n") and "2030-06-12" in first["instructions"]
    assert [part["type"] for part in first["input"][0]["content"]] == ["input_text"] * 2
    assert "instructions" not in second and second["input"][0]["content"] == first["instructions"]


@pytest.mark.parametrize("held_by_provider", [False, True])
def test_a_tool_loop_stores_its_turn_once(responses, provider, api, held_by_provider):
    provider.outputs.append([THOUGHT, CALL])
    first = responses.create(**DINNER)
    history = [] if held_by_provider else [user(TURN[0]), *first.output]
    for _ in range(2):
        responses.create(
            model="m", input=[*history, RESULT], previous_response_id=first.id if held_by_provider else openai.omit
        )
    assert "Catalog:" in provider.sent[0]["instructions"] and "Catalog:" in provider.sent[-1]["instructions"]
    assert provider.sent[-1]["input"][-1] == RESULT
    assert api.messages() == TURN


@pytest.mark.parametrize(("name", "values"), [("previous_response_id", "ab"), ("conversation", "aa")])
def test_the_same_words_count_again_further_on(responses, api, name, values):
    for value in values:
        responses.create(**DINNER, **{name: value})
    assert api.messages() == TURN * 2


def test_a_reply_that_failed_is_not_stored(responses, provider, api):
    provider.ending = "response.failed"
    list(responses.create(**DINNER, stream=True))
    assert api.messages() == TURN[:1]


def test_a_follow_up_keeps_its_catalog_entry_where_the_provider_holds_the_history(responses, provider, client, api):
    api.use_profile(briefings={}, keys={})
    client.publish([{"key": "k1", "title": "Zephyr Kettle", "text": "It costs 79 euros."}])
    first = responses.create(model="m", input="Tell me about the Zephyr Kettle")
    responses.create(model="m", input="And how much is it?", previous_response_id=first.id)
    responses.create(model="m", input="And how much is it?")
    assert ["79 euros" in sent["instructions"] for sent in provider.sent] == [True, True, False]
