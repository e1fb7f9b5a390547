"""The chat endpoint through OpenAI's own SDKs, over HTTP."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import openai
import pytest
from pydantic import BaseModel

from tests.support.fake_model import Raw, calls, says, text_of
from tests.support.harness import KEY, USER, user

JAVASCRIPT = Path(__file__).parent / "javascript"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "weather", "description": "Today's", "parameters": CITY}}]
SYSTEM = {"role": "system", "content": "You are a cook."}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 4_000, "detail": "low"}}
QUESTION = user([{"type": "text", "text": "What can I cook from this?"}, PICTURE])
OPTIONS = {
    "model": "their-own-model",
    "tools": TOOLS,
    "tool_choice": "auto",
    "response_format": {"type": "json_schema", "json_schema": {"name": "city", "schema": CITY}},
    "temperature": 0.2,
    "max_completion_tokens": 9_000,
    "stop": ["END"],
    "store": True,
    "metadata": {"screen": "kitchen"},
}
REPLY = 'Soup 🍲\n\ndata: [DONE]\n\n"\u2028'


def assert_passed_through_with_memory(request):
    system, question = request.pop("messages")
    memories, *asked = question["content"]
    assert (user(asked), request) == (QUESTION, OPTIONS | {"max_tokens": 9_000})
    assert system["role"] == "system" and system["content"].startswith(SYSTEM["content"])
    assert "Is vegetarian" in memories["text"] and "Is vegetarian" not in system["content"]


def test_a_request_passes_through_with_memory_added(api, model, sdk):
    api.remember("Is vegetarian")
    model.script("answer", REPLY)
    completion = sdk.chat.completions.create(messages=[SYSTEM, QUESTION], user=USER, **OPTIONS)
    assert_passed_through_with_memory(model.requests["answer"][0])
    assert (completion.choices[0].message.content, completion.usage.completion_tokens) == (REPLY, 7)
    assert api.messages() == ["What can I cook from this?", REPLY]
    assert [entry.id for entry in sdk.models.list()] == ["gpt-5.4-mini"]


def test_a_streamed_tool_loop(api, model, sdk):
    api.remember("Is vegetarian")
    both = calls("weather", city="Oslo")
    both["message"]["tool_calls"] += [calls("weather", city="Lima")["message"]["tool_calls"][0] | {"id": "second"}]
    model.script("answer", both, REPLY)
    messages = [user("Picnic in Oslo or Lima?")]

    def step():
        options = {"model": "m", "user": USER, "tools": TOOLS, "stream_options": {"include_usage": True}}
        state = openai.lib.streaming.chat.ChatCompletionStreamState()
        for chunk in sdk.chat.completions.create(messages=messages, stream=True, **options):
            state.handle_chunk(type(chunk).model_validate(chunk.to_dict()))  # the SDK itself checks no types
        completion = state.get_final_completion()
        assert completion.usage.completion_tokens == 7
        messages.append(completion.choices[0].message)
        return completion.choices[0]

    first = step()
    cities = [json.loads(call.function.arguments)["city"] for call in first.message.tool_calls]
    assert (first.finish_reason, cities) == ("tool_calls", ["Oslo", "Lima"])
    messages += [{"role": "tool", "tool_call_id": call.id, "content": "Sunny"} for call in first.message.tool_calls]
    assert step().message.content == REPLY

    last = model.requests["answer"][1]
    assert [message["role"] for message in last["messages"]] == ["system", "user", "assistant", "tool", "tool"]
    assert "Is vegetarian" in text_of(last) and "user" not in last
    assert api.messages() == ["Picnic in Oslo or Lima?", REPLY]


def test_structured_output_in_the_sdks_stream_helper(model, sdk):
    class Place(BaseModel):
        city: str

    model.script("answer", '{"city": "Oslo"}')
    with sdk.chat.completions.stream(model="m", user=USER, messages=[user("Where?")], response_format=Place) as stream:
        assert stream.get_final_completion().choices[0].message.parsed == Place(city="Oslo")


def test_several_choices_are_streamed_apart(model, sdk):
    choices = [{"index": 0, **says("Soup")}, {"index": 1, **says("Sal", "length")}]
    model.script("answer", Raw(200, json.dumps({"id": "1", "created": 1, "model": "m", "choices": choices}).encode()))
    chunks = sdk.chat.completions.create(model="m", user=USER, messages=[user("Dinner?")], n=2, stream=True)
    parts = [(choice.index, choice.delta.content or choice.finish_reason) for c in chunks for choice in c.choices]
    assert parts == [(0, "Soup"), (0, "stop"), (1, "Sal"), (1, "length")]


def test_failures_are_the_sdks_own_errors_and_store_nothing(api, model, sdk):
    request = {"model": "m", "user": USER, "messages": [user("Hello")], "stream": True}
    model.script("answer", Raw(400, b'{"error": {"message": "temperature is not supported"}}'), Raw(500))
    with pytest.raises(openai.BadRequestError, match="temperature is not supported"):
        sdk.chat.completions.create(**request)
    with pytest.raises(openai.InternalServerError, match="503"):
        sdk.chat.completions.create(**request)
    with pytest.raises(openai.UnprocessableEntityError, match="X-User-Id"):
        sdk.chat.completions.create(**request, extra_headers={"X-User-Id": "ben"})
    assert api.messages() == []


def test_without_a_model_the_reply_quotes_memory(api, sdk):
    api.configure(OPENAI_BASE_URL=None)
    api.remember("Is vegetarian")
    with sdk.chat.completions.stream(model="m", user=USER, messages=[user("Am I vegetarian?")]) as stream:
        completion = stream.get_final_completion()
    assert completion.model == "extractive" and "Is vegetarian" in completion.choices[0].message.content


@pytest.mark.skipif(
    not (os.environ.get("SKIP_NO_TESTS") or (shutil.which("node") and (JAVASCRIPT / "node_modules").is_dir())),
    reason="needs Node, and: npm install --prefix tests/openai_api/javascript",
)
def test_the_javascript_sdk(api, model, live):
    api.remember("Is vegetarian")
    model.script("answer", "Soup", calls("weather", city="Oslo"), REPLY)
    run = subprocess.run(
        ["node", JAVASCRIPT / "chat.js", json.dumps(OPTIONS | {"messages": [SYSTEM, QUESTION]})],
        env=os.environ | {"OPENAI_BASE_URL": f"{live.url}/v1", "OPENAI_API_KEY": KEY},
        capture_output=True,
        timeout=60,
    )
    assert run.returncode == 0, run.stderr.decode()
    assert json.loads(run.stdout) == {
        "models": ["gpt-5.4-mini"],
        "reply": "Soup",
        "streamed": REPLY,
        "completionTokens": 14,
        "refusal": [422, "invalid"],
    }
    first, _, last = model.requests["answer"]
    assert_passed_through_with_memory(first)
    assert last["messages"][-1]["content"] == "Sunny in Oslo"
    assert api.messages(session_id="s") == ["What can I cook from this?", "Soup", "And the weather?", REPLY]


def test_an_agents_memories_and_turns_are_its_own(api, model, sdk):
    api.remember("Is vegetarian", agent_id="cook")
    for agent in ("cook", "coach"):
        headers = {"X-User-Id": USER, "X-Agent-Id": agent}
        sdk.chat.completions.create(model="m", messages=[user(f"Am I vegetarian, {agent}?")], extra_headers=headers)
    assert ["Is vegetarian" in text_of(request) for request in model.requests["answer"]] == [True, False]
