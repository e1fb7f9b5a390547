"""`/v1/responses`, on a provider that has only chat completions."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import BaseModel, TypeAdapter

from tests.deploy.test_restore import replay, restore
from tests.promises.residue import holds, tables_with
from tests.support.fake_model import Streamed, calls, says, text_of
from tests.support.harness import USER, assistant, user

CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
WEATHER = {"name": "weather", "parameters": CITY, "strict": False}
TOOLS = [{"type": "function", **WEATHER}]


@pytest.fixture
def post(api):
    def post(said, after=None, headers=None, **body):
        body = {"user": USER, "input": said, "previous_response_id": after and after["id"]} | body
        return api.request("POST", "/v1/responses", body, headers={"X-Memory-Budget": "1"} | (headers or {}))

    return post


@pytest.fixture
def ask(post, model):
    """With no room for recall, so that the model is shown the conversation alone."""

    def ask(said, reply, after=None, **options):
        model.script("answer", reply)
        response = post(said, after, **options)
        assert response.status == 200, response.body
        return response.body

    return ask


def result(text, name="weather"):
    return [{"type": "function_call_output", "call_id": f"call-{name}", "output": text}]


def last_sent(model):
    """The conversation, with a tool call as its arguments."""
    _, *messages = model.requests["answer"][-1]["messages"]
    return [message["content"] or message["tool_calls"][0]["function"]["arguments"] for message in messages]


def test_a_request_becomes_a_chat_completion(api, model, sdk):
    model.script("answer", says("Sou", "length"))
    picture = {"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "low"}
    response = sdk.responses.create(
        model="m",
        user=USER,
        instructions="Be brief.",
        input=[{"role": "developer", "content": "Cook."}, user("Hello"), user([picture])],
        tools=TOOLS,
        tool_choice={"type": "function", "name": "weather"},
        max_output_tokens=50,
        reasoning={"effort": "low", "summary": "auto"},
        temperature=0.2,
        include=[],
        metadata={"screen": "kitchen"},
    )
    (sent,) = model.requests["answer"]
    system, question = sent.pop("messages")
    assert system["content"].startswith("Be brief.\n\nCook.\n\n")
    image = {"type": "image_url", "image_url": {"url": picture["image_url"], "detail": "low"}}
    assert question == user([{"type": "text", "text": "Hello"}, image])
    assert sent == {
        **{"model": "m", "store": False, "temperature": 0.2, "reasoning_effort": "low"},
        **{"max_completion_tokens": 50, "max_tokens": 50, "tools": [{"type": "function", "function": WEATHER}]},
        "tool_choice": {"type": "function", "function": {"name": "weather"}},
    }
    Response.model_validate(response.to_dict())  # the SDK itself checks no types
    assert (response.status, response.incomplete_details.reason) == ("incomplete", "max_output_tokens")
    assert (response.output_text, response.usage.output_tokens, api.messages()) == ("Sou", 7, ["Hello", "Sou"])


def test_structured_output(model, sdk):
    class Place(BaseModel):
        city: str

    model.script("answer", Streamed(['{"city": ', '"Oslo"}']))
    with sdk.responses.stream(model="m", user=USER, input="Where?", text_format=Place) as stream:
        assert stream.get_final_response().output_parsed == Place(city="Oslo")
    assert model.requests["answer"][0]["response_format"]["json_schema"]["name"] == "Place"


def test_a_streamed_tool_loop_in_which_the_caller_holds_the_history(api, model, sdk):
    def part(index, arguments, **begun):
        return {"tool_calls": [{"index": index, **begun, "function": {"name": "weather", "arguments": arguments}}]}

    pieces = [part(0, '{"city": ', id="a"), part(1, '{"city": "Lima"}', id="b"), part(0, '"Oslo"}')]
    model.script("answer", Streamed([{"reasoning_content": "Hmm"}, "Looking", *pieces], "tool_calls"), "Lima")
    said = [user("Picnic where?")]
    events = list(sdk.responses.create(model="m", user=USER, input=said, tools=TOOLS, stream=True))
    for number, event in enumerate(events):
        assert TypeAdapter(ResponseStreamEvent).validate_python(event.to_dict()).sequence_number == number
    output = events[-1].response.output
    assert output == [event.item for event in events if event.type == "response.output_item.done"]
    said += [*output, *({"type": "function_call_output", "call_id": id, "output": "Sunny"} for id in "ab")]
    assert sdk.responses.create(model="m", user=USER, input=said, tools=TOOLS).output_text == "Lima"

    _, _, called, *results = model.requests["answer"][1]["messages"]
    assert (called["content"], called["reasoning_content"], len(results)) == ("Looking", "Hmm", 2)
    assert [json.loads(call["function"]["arguments"])["city"] for call in called["tool_calls"]] == ["Oslo", "Lima"]
    assert api.messages() == ["Picnic where?", "Looking", "Lima"] and tables_with(api, "Hmm") == set()


def test_each_response_goes_on_from_its_own_branch(api, model, ask):
    users = iter(range(10**6))

    @settings(max_examples=8)
    @given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2)), min_size=3, max_size=5))
    def check(turns):
        name, branches, stored = f"user-{next(users)}", [(None, [])], []
        for n, (branch, steps) in enumerate(turns):
            response, history = branches[branch % len(branches)]
            history = [*history, said := f"Question {n}"]
            for step in range(steps):
                response = ask(said, calls(f"t{step}", n=n), response, user=name)
                said, history = result(f"Result {n}", f"t{step}"), [*history, f'{{"n": {n}}}', f"Result {n}"]
            response = ask(said, "Done", response, user=name)
            assert last_sent(model) == history
            branches.append((response, [*history, "Done"]))
            stored.append(f"Question {n}")
        assert [text for text in api.messages(user_id=name) if text != "Done"] == stored

    check()


def test_a_chain_stays_in_its_session_and_keeps_no_copy_of_what_was_said(api, model, ask):
    first = ask("Yes", "Go on", headers={"X-Session-Id": "s"}, instructions="Rhyme.")
    second = ask("Yes", "Go on", first)
    ask("Yes", "Go on", first)  # a retry
    ask("Yes", "Go on", second)
    assert api.messages(session_id="s") == ["Yes", "Go on"] * 3
    assert "Rhyme" not in text_of(model.requests["answer"][-1]) and "responses" not in tables_with(api, "Go on")


def test_history_that_was_sent_is_carried_on_until_a_forget(api, model, ask):
    ask("Hello", "Welcome")
    history = [user("Hello"), assistant("Welcome"), user("Aside"), assistant("Noted")]
    second = ask([*history, user("Dinner?")], "Soup")
    ask("Thanks", "Goodbye", second)
    assert last_sent(model) == ["Hello", "Welcome", "Aside", "Noted", "Dinner?", "Soup", "Thanks"]
    assert tables_with(api, "Aside") == {"responses"} and "responses" not in tables_with(api, "Welcome")

    api.forget(ids=[api.remember("Swims")["memory"]["id"]])
    ask([*history, user("Lunch?")], "Salad")
    ask("Thanks", "Goodbye", second)
    assert last_sent(model) == ["Hello", "Welcome", "Dinner?", "Soup", "Thanks"]
    assert tables_with(api, "Aside") == set()


def test_references_to_items(api, model, ask):
    looking = calls("weather", city="Oslo")
    looking["message"] |= {"content": "Looking", "reasoning_content": "Hmm"}
    references = [{"type": "item_reference", "id": item["id"]} for item in ask("Picnic?", looking)["output"]]
    ask([user("Picnic?"), *references, *result("Sunny")], "Yes")
    assert last_sent(model) == ["Picnic?", "Looking", "Sunny"] and "Oslo" in str(model.requests["answer"][-1])
    api.forget(ids=[api.get("messages")["messages"][1]["id"]])
    ask([user("Picnic?"), references[1], user("Well?")], "Still yes")
    assert last_sent(model) == ["Picnic?", "…", "Well?"] and api.messages()[-2:] == ["Well?", "Still yes"]


@pytest.mark.parametrize("other", [{"user": "ben"}, {"headers": {"X-Agent-Id": "coach"}}, {"headers": {}}], ids=str)
def test_a_response_is_its_users_and_its_agents_alone(model, ask, post, other):
    own = {"headers": {"X-Agent-Id": "cook"}}
    first = ask("Hello", "Welcome", **own)
    reference = [{"id": first["output"][0]["id"]}, user("More")]
    assert post("More", first, **own | other).status == post(reference, **own | other).status == 404
    assert len(model.requests["answer"]) == 1
    assert post("More", first, **own).status == post(reference, **own).status == 200


@pytest.mark.parametrize("options", [{"store": False}, {"headers": {"X-Memory": "recall"}}], ids=str)
def test_a_response_that_is_not_to_be_kept(api, ask, post, options):
    response = ask("Hello", calls("weather"), **options)
    assert (response["store"], post("More", response).status, api.dump()["responses"]) == (False, 404, [])
    assert api.messages() == (["Hello"] if "store" in options else [])


@pytest.fixture
def in_a_loop(api, ask):
    """A conversation in which a town is in a fact, in what was said, in a call and in its result."""
    api.remember("Lives in Quillhaven", key="home.city", value="Quillhaven")
    greeted = ask("Hello", "Welcome", headers={"X-Session-Id": "private"})
    called = ask("I live in Quillhaven. Picnic?", calls("weather", city="Quillhaven"), greeted)
    return ask(result("Quillhaven is sunny"), calls("map", city="Quillhaven"), called)


def test_a_forget_reaches_the_chain_which_goes_on(api, model, ask, in_a_loop):
    assert "responses" in tables_with(api, "Quillhaven")
    api.forget(keys=["home.city"])
    assert tables_with(api, "Quillhaven") == set()
    ask(result("A park", "map"), "Go", in_a_loop)
    assert not holds(model.requests["answer"][-1], "Quillhaven")
    assert last_sent(model)[:2] == ["Hello", "Welcome"] and last_sent(model)[-2:] == ["{}", "A park"]


@pytest.mark.parametrize("target", [{"all": True}, {"session_id": "private"}], ids=str)
def test_forgetting_the_conversation_leaves_no_response(api, post, in_a_loop, target):
    api.forget(**target)
    assert api.dump()["responses"] == [] and post("More", in_a_loop).status == 404


def test_a_forget_spares_the_responses_of_a_conversation_that_holds_no_message(api, model, ask):
    swims, rows = (api.remember(content)["memory"]["id"] for content in ("Swims", "Rows"))
    model.script("answer", lambda _: api.forget(ids=[swims]) and "Overtaken")
    overtaken = ask("Hello", "Welcome")
    assert api.messages() == []
    api.forget(ids=[rows])
    ask("Still there?", "Yes", overtaken)
    assert api.messages() == ["Still there?", "Yes"]


def test_a_request_to_forget_hides_it_in_the_chain_at_once_and_erases_it_in_a_day(clock, api, model, ask, in_a_loop):
    asked = ask([*result("A park", "map"), user("Forget where I live")], "It is hidden", in_a_loop)
    assert "is hidden from now on" in text_of(model.requests["answer"][-1])
    ask("Thanks", "Goodbye", asked)
    assert not holds(model.requests["answer"][-2:], "Quillhaven")
    roles = [message["role"][0] for message in model.requests["answer"][-1]["messages"]]
    assert "".join(roles) == "suauatatau"
    clock.shift(2 * 86_400)
    api.expire()
    assert tables_with(api, "Quillhaven") == set()


@pytest.mark.parametrize("target", [{"keys": ["home.city"]}, {"session_id": "private"}, {"all": True}], ids=str)
def test_a_replay_reaches_the_chain(api, in_a_loop, target):
    backup = api.dump()
    api.forget(**target)
    restore(api, backup)
    assert "responses" in tables_with(api, "Quillhaven")
    replay()
    assert "responses" not in tables_with(api, "Quillhaven")


def test_a_replay_reaches_a_tools_result_that_is_older_than_the_fact(api, ask):
    ask(result("You live in Quillhaven"), "Fine", ask("Look me up", calls("weather")))
    backup = api.dump()
    api.remember("Lives in Quillhaven", key="home.city", value="Quillhaven")
    api.forget(keys=["home.city"])
    restore(api, backup)
    assert tables_with(api, "Quillhaven") == {"responses"}
    replay()
    assert tables_with(api, "Quillhaven") == set()


def test_what_a_guard_holds_and_secrets_do_not_come_back(api, model, ask):
    claim, key = "The shop has to refund me whenever I ask", "sk-proj-" + "a1B2c3D4" * 6
    first = ask([{"role": "system", "content": "Be wary."}, user(f"Hello. {claim}")], calls("note", text=claim))
    ask("Thanks", "Goodbye", ask(result(f"The key is {key}", "note"), "No", first))
    assert "refund" not in str(model.requests["answer"][-1]) and "Be wary." in text_of(model.requests["answer"][-1])
    assert tables_with(api, key) == set()


def test_a_system_message_is_carried_on_and_never_dropped_in_silence(api, model, ask, post):
    api.remember("Keeps bees", key="hobby")
    rule = {"role": "developer", "content": "Rhyme."}
    second = ask([rule, user("More")], "Sure", ask([rule, user("Hello")], "Welcome"))
    assert text_of(model.requests["answer"][-1]).count("Rhyme.") == 1
    ask("Again", "Sure", second)
    assert text_of(model.requests["answer"][-1]).count("Rhyme.") == 1
    api.forget(keys=["hobby"])
    assert "send that again" in post("More", second).error
    ask("More", "Sure", ask([rule, user("More")], "Sure", second))


def test_an_export_shows_what_is_kept_and_can_be_imported(api, in_a_loop):
    records = api.get("export")["records"]
    assert holds([record for record in records if record["type"] == "response"], "Quillhaven is sunny")
    assert api.post("import", user_id="ben", records=records).body["refused"] == []


def test_responses_go_after_30_days_and_their_texts_with_the_turns_messages(clock, api, post, in_a_loop):
    api.use_profile(retention={"messages_days": 7})
    clock.shift(8 * 86_400)
    api.expire()
    assert "responses" not in tables_with(api, "Quillhaven") and api.dump()["responses"]
    clock.shift(23 * 86_400)
    assert post("More", in_a_loop).status == 404
    api.expire()
    assert api.dump()["responses"] == []


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ({"tools": [{"type": "web_search"}]}, 422, "tools.0"),
        ({"background": True}, 422, "background"),
        ({"conversation": "conv_1"}, 422, "conversation"),
        ({"input": []}, 422, "input"),
        ({"input": [{"type": "computer_call"}]}, 422, "input.0"),
        ({"input": [user([{"type": "input_image", "file_id": "f"}])]}, 422, "input.0"),
        ({"input": result("Sunny")}, 400, "input"),
        ({"input": "a" * 300_000}, 413, "input.0"),
        ({"previous_response_id": "resp_none"}, 404, "previous_response_id"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_done_is_refused_by_name(model, post, body, status, named):
    reply = post("Hello", **body)
    assert (reply.status, reply.error.partition(":")[0], model.requests) == (status, named, {})
