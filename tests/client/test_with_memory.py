import copy

import httpx2
import openai
import pydantic
import pytest

from fast_memory import Client, ServiceError, with_memory
from tests.client.streams import events
from tests.support.fake_model import Raw, calls, text_of
from tests.support.harness import assistant, user

STREAM = Raw(200, b"".join(events("Lentil ", "soup.")))
DINNER = {"model": "m", "messages": [user("Suggest a dinner.")]}
TURN = ["Suggest a dinner.", "Lentil soup."]


@pytest.fixture(scope="module")
def provider(model_server):
    with openai.OpenAI(base_url=model_server.url, api_key="unused", max_retries=0) as plain:
        yield plain


@pytest.fixture
def chat(provider, client, api, clock):
    api.remember("Is vegetarian")
    return with_memory(provider, "ana", memory=client)


def test_memory_goes_beside_the_question_and_all_else_passes_through(chat, provider, api, model):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    parts = [{"type": "text", "text": "Suggest a dinner."}, image]
    history = [{"role": "system", "content": "Be brief."}, user("Hello"), assistant("Hi"), user(parts)]
    request = {"model": "m", "messages": history, "seed": 7}
    untouched = copy.deepcopy(request)
    model.script("answer", "Lentil soup.")

    assert chat.chat.completions.create(**request).choices[0].message.content == "Lentil soup."
    (sent,) = model.requests["answer"]
    assert "Is vegetarian\n</memory>" in sent["messages"][-1]["content"].pop(0)["text"]
    assert sent["messages"][0]["content"] == "Be brief.\n\n" + api.recall("Suggest a dinner.")["instructions"]
    sent["messages"][0]["content"] = "Be brief."
    assert sent == request == untouched
    assert api.messages() == TURN

    assert isinstance(chat, openai.OpenAI)
    assert len(chat.embeddings.create(model="e", input=["hello"]).data) == 1
    provider.chat.completions.create(**DINNER)
    assert model.requests["answer"][-1] == DINNER


@pytest.mark.parametrize(
    ("before", "framed"),
    [
        ([], 0),
        ([{"role": "developer", "content": [{"type": "text", "text": "Be brief."}]}], 0),
        ([assistant("Welcome"), {"role": "system", "content": "Be brief."}], 1),
    ],
)
def test_the_framing_is_in_the_one_system_message_and_users_text_is_not(chat, model, before, framed):
    chat.chat.completions.create(model="m", messages=[*before, *DINNER["messages"]])
    sent = model.requests["answer"][0]["messages"]
    assert [message["role"] for message in sent] == [*([m["role"] for m in before] or ["system"]), "user"]
    system = str(sent[framed]["content"])
    assert "2030-06-12" in system and "vegetarian" not in system and "dinner" not in system


def test_thoughts_are_not_stored(chat, api, model):
    model.script("answer", "<think>Steak? No.</think>\nLentil soup.")
    chat.chat.completions.create(**DINNER)
    assert api.messages() == TURN


def test_what_is_no_sdks_client_is_refused(client):
    with pytest.raises(TypeError, match="not dict"):
        with_memory({}, "ana", memory=client)


def test_retries_and_tool_loops_store_a_turn_once(chat, api, model):
    model.script("answer", Raw(500), calls("fridge"), "Lentil soup.", "A second try.")
    with pytest.raises(openai.InternalServerError):
        chat.chat.completions.create(**DINNER)
    history = [user("Hello"), assistant("Hi"), *DINNER["messages"]]
    history.append(chat.chat.completions.create(model="m", messages=history).choices[0].message)
    history.append({"role": "tool", "tool_call_id": "call-fridge", "content": "lentils"})
    for _ in range(2):
        chat.chat.completions.create(model="m", messages=history[1:])  # trimmed, as a sliding window would
    assert api.messages() == TURN
    assert all("vegetarian" in text_of(request) for request in model.requests["answer"])


def test_the_same_words_count_again_after_another_reply_or_on_another_day(chat, api, model, clock):
    model.always["answer"] = "Noted."
    for question, seconds in (("Tea?", 0), ("Cake?", 0), ("Cake?", 86_400)):
        clock.shift(seconds)
        chat.chat.completions.create(model="m", messages=[assistant(question), user("yes")])
    assert api.messages() == ["yes", "Noted."] * 3


def test_chunks_are_handed_on_as_they_come(client, api):
    produced = []

    def respond(_):
        return httpx2.Response(200, content=(produced.append(event) or event for event in events("Lentil ", "soup.")))

    with openai.OpenAI(api_key="unused", http_client=httpx2.Client(transport=httpx2.MockTransport(respond))) as plain:
        stream = with_memory(plain, "ana", memory=client).chat.completions.create(**DINNER, stream=True)
        assert isinstance(stream, openai.Stream)
        assert next(stream).choices[0].delta.content == "Lentil "
        assert (len(produced), api.messages()) == (1, TURN[:1])
        next(chunk for chunk in stream if chunk.choices[0].finish_reason)
        assert api.messages() == TURN
        stream.close()


class Dish(pydantic.BaseModel):
    name: str


def _helper_stream(chat):
    with chat.chat.completions.stream(**DINNER) as stream:
        stream.until_done()


def _from_iterators(chat):
    parts = iter([{"type": "text", "text": TURN[0]}])
    chat.chat.completions.create(model="m", messages=iter([user(parts)]))


def _unread_body(chat):
    with chat.chat.completions.with_streaming_response.create(**DINNER) as response:
        assert "Lentil" in response.text()


@pytest.mark.parametrize(
    ("call", "reply", "stored"),
    [
        (_helper_stream, STREAM, TURN),
        (lambda chat: chat.with_options(timeout=9).chat.completions.create(**DINNER), TURN[1], TURN),
        (lambda chat: chat.with_raw_response.chat.completions.create(**DINNER).parse(), TURN[1], TURN),
        (
            lambda chat: list(chat.chat.completions.with_raw_response.create(**DINNER, stream=True).parse()),
            STREAM,
            TURN,
        ),
        (
            lambda chat: chat.chat.completions.parse(**DINNER, response_format=Dish),
            '{"name":"Dal"}',
            [TURN[0], '{"name":"Dal"}'],
        ),
        (lambda chat: chat.chat.completions.create(**DINNER, stream=True).close(), STREAM, TURN[:1]),
        (_unread_body, TURN[1], TURN[:1]),
        (lambda chat: chat.copy().copy().chat.completions.create(**DINNER), TURN[1], TURN),
        (lambda chat: chat.beta.chat.completions.parse(**DINNER), TURN[1], TURN),
        (lambda chat: chat.chat.with_raw_response.completions.parse(**DINNER), TURN[1], TURN),
        (_from_iterators, TURN[1], TURN),
    ],
)
def test_every_way_to_ask(chat, api, model, call, reply, stored):
    model.script("answer", reply)
    call(chat)
    assert text_of(model.requests["answer"][0]).count("vegetarian") == 1
    assert api.messages() == stored


@pytest.mark.anyio
@pytest.mark.parametrize("streamed", [False, True])
async def test_async(client, api, model, streamed):
    api.remember("Is vegetarian")
    model.script("answer", STREAM if streamed else TURN[1])
    async with openai.AsyncOpenAI(base_url=model.url, api_key="unused") as plain:
        chat = with_memory(plain, "ana", memory=client, session_id="monday")
        reply = await chat.chat.completions.create(**DINNER, stream=streamed)
        if streamed:
            assert len([chunk async for chunk in reply]) == 4
    assert "vegetarian" in text_of(model.requests["answer"][0])
    assert api.messages(session_id="monday") == TURN


async def _async_helper_stream(completions):
    async with completions.stream(**DINNER) as stream:
        await stream.until_done()


async def _async_raw_stream(completions):
    stream = (await completions.with_raw_response.create(**DINNER, stream=True)).parse()
    assert isinstance(stream, openai.AsyncStream) and stream.response.status_code == 200
    assert len([chunk async for chunk in stream]) == 4


async def _async_closed_halfway(completions):
    async with await completions.create(**DINNER, stream=True) as stream:
        await anext(stream)
    assert stream.response.is_closed
    assert [chunk async for chunk in stream] == []


async def _async_unread_body(completions):
    async with completions.with_streaming_response.create(**DINNER, stream=True) as response:
        assert "Lentil" in await response.text()


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("call", "reply", "stored"),
    [
        (lambda completions: completions.parse(**DINNER), TURN[1], TURN),
        (lambda completions: completions.with_raw_response.create(**DINNER), TURN[1], TURN),
        (_async_helper_stream, STREAM, TURN),
        (_async_raw_stream, STREAM, TURN),
        (_async_closed_halfway, STREAM, TURN[:1]),
        (_async_unread_body, STREAM, TURN[:1]),
    ],
)
async def test_every_way_to_ask_async(client, api, model, call, reply, stored):
    api.remember("Is vegetarian")
    model.script("answer", reply)
    async with openai.AsyncOpenAI(base_url=model.url, api_key="unused") as plain:
        await call(with_memory(plain, "ana", memory=client).chat.completions)
    assert text_of(model.requests["answer"][0]).count("vegetarian") == 1
    assert api.messages() == stored


def test_a_stream_can_be_left_and_taken_up_again(chat, api, model):
    model.script("answer", STREAM)
    with chat.chat.completions.create(**DINNER, stream=True) as stream:
        for _ in stream:
            break
        assert len(list(stream)) == 3
    assert api.messages() == TURN


def test_users_stay_apart(chat, api, model):
    for_anyone = with_memory(chat)
    for_anyone.chat.completions.create(**DINNER, user="ben")
    assert model.requests["answer"][0]["messages"][1:] == DINNER["messages"]
    assert (len(api.messages(user_id="ben")), api.messages()) == (2, [])
    with pytest.raises(ValueError, match="name the user"):
        for_anyone.chat.completions.create(**DINNER)


def test_the_chat_outlives_an_outage_and_says_so(chat, live, model, waits, caplog):
    live.faults += [(503, {})] * 6
    model.script("answer", TURN[1])
    assert chat.chat.completions.create(**DINNER).choices[0].message.content == TURN[1]
    assert [record.levelname for record in caplog.records if record.name == "fast_memory"] == ["WARNING"] * 2


def test_a_wrong_key_or_a_strict_caller_stops_before_paying(provider, live, model, waits):
    def stop(error):
        raise error

    with pytest.raises(ServiceError, match="key"):
        with_memory(provider, "ana", memory=Client(api_key="wrong")).chat.completions.create(**DINNER)
    live.faults += [(503, {})] * 2
    with pytest.raises(ServiceError, match="503"):
        with_memory(provider, "ana", on_error=stop).chat.completions.create(**DINNER)
    assert not model.requests["answer"]


@pytest.mark.parametrize(
    ("question", "is_kept"), [("And how much is it?", True), ("Who painted the ceiling of the Sistine Chapel?", False)]
)
def test_a_follow_up_keeps_its_catalog_entry(provider, client, api, model, question, is_kept):
    api.use_profile(briefings={}, keys={})
    client.publish([{"key": "k1", "title": "Zephyr Kettle", "text": "It costs 79 euros."}])
    history = [user("Tell me about the Zephyr Kettle"), assistant("It boils fast. " * 500)]
    with_memory(provider, "ana", memory=client).chat.completions.create(model="m", messages=[*history, user(question)])
    assert ("79 euros" in text_of(model.requests["answer"][-1])) == is_kept


def test_a_service_that_does_not_know_earlier_messages_is_asked_without_them(chat, client, model, monkeypatch):
    recall = client.recall

    def older_recall(*arguments, earlier_messages=None, **options):
        if earlier_messages:
            raise ServiceError("earlier_messages: unknown field", 422, "invalid")
        return recall(*arguments, **options)

    monkeypatch.setattr(client, "recall", older_recall)
    chat.chat.completions.create(model="m", messages=[user("Hello"), assistant("Hi"), *DINNER["messages"]])
    assert "Is vegetarian" in text_of(model.requests["answer"][-1])
