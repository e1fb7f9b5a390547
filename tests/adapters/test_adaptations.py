"""A provider refuses or passes over part of a request, and the service works all the same."""

import json

import pytest

from tests.adapters.imitation import SAID, is_extraction, refuses, replies

LIMITS = {"max_tokens", "max_completion_tokens"}
SAVE = {"id": "1", "type": "function", "function": {"name": "list_memories", "arguments": "{}"}, "signature": "abc"}


def extra_forbidden(name):
    return 422, {}, {"detail": [{"type": "extra_forbidden", "loc": ["body", name]}]}


def format_of(request):
    return request.get("response_format", {}).get("type")


@pytest.mark.parametrize(
    ("refused", "refusal"),
    [
        ("store", (400, {}, [{"error": {"message": 'Unknown name "store": Cannot find field.'}}])),
        ("store", extra_forbidden("store")),
        ("store", refuses("Unrecognized request argument supplied: store")),
        ("max_completion_tokens", extra_forbidden("max_completion_tokens")),
        ("max_completion_tokens", refuses("max_completion_tokens is not supported, use max_tokens")),
        ("max_tokens", refuses("Unsupported: 'max_tokens'. Use 'max_completion_tokens'.", param="max_tokens")),
        ("max_tokens", refuses("max_tokens and max_completion_tokens cannot both be set")),
    ],
)
def test_a_refused_parameter_is_left_out_from_then_on_and_the_output_stays_capped(api, provider, refused, refusal):
    provider.habit = lambda request: refused in request and refusal
    assert [api.answer(question)["answer"] for question in ("One?", "Two?")] == ["Hello"] * 2
    assert api.say(SAID, extract="now")["results"]
    assert [refused in request for request in provider.requests] == [True, False, False, False]
    assert all({request[name] for name in LIMITS & request.keys()} == {2_000} for request in provider.requests)


def test_several_refusals_are_overcome_in_one_request(api, provider):
    def habit(request):
        unknown = sorted(request.keys() & {"store", "max_completion_tokens", "response_format"})
        return unknown and extra_forbidden(unknown[0])

    provider.habit = habit
    api.say(SAID, extract="now")
    assert api.contents() == ["Plays the cello"]


@pytest.mark.parametrize("message", ["cannot store so long a prompt", "max_tokens is too large"])
def test_any_other_refusal_is_not_sent_again_and_teaches_nothing(api, provider, message):
    provider.habit = lambda request: len(provider.calls) == 1 and refuses(message)
    assert api.post("answer", question="One?").status == 503
    api.answer("Two?")
    assert [request.keys() >= {"store", *LIMITS} for request in provider.requests] == [True, True]


def test_a_change_that_did_not_help_is_not_remembered(api, provider):
    provider.habit = lambda request: refuses("the prompt is too long")
    api.say(SAID, extract="now")
    provider.habit = lambda request: None
    api.say(SAID, extract="now", session_id="another")
    assert format_of(provider.requests[-1]) == "json_schema"


def test_a_server_that_knows_only_the_older_limit_is_given_it(api, provider, chat, token):
    api.answer("One?")
    chat(max_completion_tokens=50)
    api.request("POST", "/v1/chat/completions", {"messages": [{"role": "user", "content": "Hi"}]}, bearer=token)
    assert [request["max_tokens"] for request in provider.requests] == [2_000, 50, 2_000]


@pytest.mark.parametrize(
    "refusal",
    [
        refuses("This response_format type is unavailable now"),
        refuses("`json_schema` is unavailable", 422),
        refuses("1 validation error for response_format", 500),
        refuses("Grammars are switched off"),
    ],
)
@pytest.mark.parametrize("accepted", ["json_object", None])
def test_facts_are_learned_from_a_provider_that_refuses_schemas(api, provider, refusal, accepted):
    provider.habit = lambda request: format_of(request) not in (accepted, None) and refusal
    api.say(SAID, extract="now")
    assert api.contents() == ["Plays the cello"]
    provider.calls.clear()
    api.say(SAID, extract="now", session_id="another")
    (request,) = provider.requests
    assert format_of(request) == accepted
    assert '"properties"' in request["messages"][0]["content"]


def test_a_refused_briefing_schema_leaves_extraction_its_own(api, provider):
    schema = {"type": "object", "properties": {"tip": {"type": "string"}}}
    api.use_profile(briefings={"tip": {"task": "Give a tip.", "schema": schema}})

    def habit(request):
        if is_extraction(request):
            return None
        return refuses("Invalid json_schema") if format_of(request) == "json_schema" else replies('{"tip": "Rest"}')

    provider.habit = habit
    assert api.answer(briefing="tip")["data"] == {"tip": "Rest"}
    api.say(SAID, extract="now")
    assert format_of(provider.requests[-1]) == "json_schema"


def test_a_schema_is_made_strict_for_a_provider_that_takes_no_other(api, provider):
    api.use_profile(briefings={"tip": {"task": "Give a tip.", "schema": {"type": "object"}}})
    refusal = refuses("response_format.json_schema.strict: Field required")
    provider.habit = lambda request: replies("{}") if "strict" in request["response_format"]["json_schema"] else refusal
    assert api.answer(briefing="tip")["data"] == {}


def test_a_callers_own_schema_is_never_weakened(provider, chat):
    provider.habit = lambda request: format_of(request) == "json_schema" and refuses("response_format is unavailable")
    reply = chat(response_format={"type": "json_schema", "json_schema": {"name": "city", "schema": {}}})
    assert (reply.status, len(provider.calls)) == (400, 1)
    assert "parameter response_format" in reply.error


def test_reasoning_is_switched_off_only_where_tools_need_it(api, provider, chat):
    refusal = refuses("Function tools with reasoning_effort are not supported", param="reasoning_effort")
    provider.habit = lambda request: "tools" in request and request.get("reasoning_effort") != "none" and refusal
    for question in ("One?", "Two?"):
        assert api.answer(question, session_id="s")["answer"] == "Hello"
    api.answer("With no tools?")
    assert [request.get("reasoning_effort") for request in provider.requests] == [None, "none", "none", None]
    tools = [{"type": "function", "function": {"name": "weather"}}]
    assert (chat(tools=tools).status, chat(tools=tools, reasoning_effort="high").status) == (200, 400)


@pytest.mark.parametrize(
    "message",
    [
        {"content": "", "reasoning_content": "I should look."},
        {"content": None, "reasoning_details": [{"type": "reasoning.encrypted", "data": "xyz"}]},
        {"content": [{"type": "thinking", "thinking": "I should look."}]},
    ],
)
def test_reasoning_goes_back_with_its_tool_call(api, provider, message):
    provider.habit = lambda request: len(provider.calls) == 1 and replies(**message, tool_calls=[SAVE], refusal=None)
    assert api.answer("What do you know?", session_id="s")["answer"] == "Hello"
    assert provider.requests[1]["messages"][-2] == {"role": "assistant", "tool_calls": [SAVE], **message}
    assert "should look" not in json.dumps(api.dump())


def test_reasoning_stays_behind_if_the_provider_will_not_have_it_back(api, provider):
    def habit(request):
        if request["messages"][-1]["role"] == "user":
            return replies(None, reasoning="I should look.", tool_calls=[SAVE])
        return "reasoning" in request["messages"][-2] and refuses("property 'reasoning' is unsupported")

    provider.habit = habit
    assert api.answer("What do you know?", session_id="s")["answer"] == "Hello"


@pytest.mark.parametrize("refusal", [refuses("base64 is not supported"), refuses("Bad request", 422)])
def test_an_embedder_that_refuses_base64_is_asked_for_plain_numbers(api, provider, refusal):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="any")
    provider.habit = lambda request: "encoding_format" in request and refusal
    api.remember("Plays the cello")
    for _ in range(2):
        assert (api.recall("instrument", min_score=0)["degraded"], len(api.dump()["vectors"])) == ([], 1)
    assert ["encoding_format" in request for request in provider.requests] == [True, False, False]
