"""Both routes' streams, over HTTP and through OpenAI's SDK."""

import json
import time
from threading import Event

import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fast_memory.adapters import openai_model
from fast_memory.adapters.openai_chunks import Collected, read_chunks
from fast_memory.api import app
from fast_memory.openai_api import delivery
from fast_memory_cli.local import gateway
from tests.cli.running import wait_until
from tests.promises.residue import process_holds, tables_with
from tests.support.fake_model import Raw, Streamed, facts
from tests.support.harness import USER, user


@pytest.fixture(params=["chat", "responses"])
def stream(request, sdk):
    def stream(text="Dinner?", **options):
        if request.param == "chat":
            return sdk.chat.completions.create(model="m", user=USER, messages=[user(text)], stream=True, **options)
        return sdk.responses.create(model="m", user=USER, input=text, stream=True, **options)

    return stream


def texts(events):
    for event in events:
        if getattr(event, "type", None) == "response.output_text.delta":
            yield event.delta
        elif hasattr(event, "choices") and event.choices[0].delta.content:
            yield event.choices[0].delta.content


@pytest.fixture
def gate():
    """A model waits at `gate.wait` until the test has seen what came before."""
    yield (event := Event())
    event.set()


def endless(hung_up):
    try:
        while True:
            yield from ("la ", lambda: time.sleep(0.01))
    finally:
        hung_up.set()


def test_each_piece_arrives_as_it_is_written_and_the_turn_is_stored_without_thoughts(api, model, stream, gate):
    fact = api.remember("Is vegetarian")["memory"]
    pieces = [{"reasoning_content": "Steak?"}, "<thi", gate.wait, "nk>Steak?</think>", "Soup\u2028", "🍲"]
    model.script("answer", Streamed(pieces))
    with stream() as events:
        said = texts(events)
        assert next(said) == "<thi" and api.messages() == []
        assert events.response.headers["X-Memory-Ids"] == fact["id"] and events.response.headers["X-Request-Id"]
        gate.set()
        assert list(said) == pieces[3:]
    assert api.messages() == ["Dinner?", "Soup\u2028🍲"] and tables_with(api, "Steak") == set()


@pytest.mark.parametrize(
    "ending", [[lambda: False], [], [b'data: {"error": {"message": "Dinner?"}}\n\n'], [b"data: {\n\n"]]
)
def test_a_stream_that_breaks_says_so_and_what_was_said_is_stored(api, model, stream, ending):
    model.script("answer", Streamed(["Lentil", *ending], finish_reason=None))
    said = []
    with pytest.raises(openai.APIError, match="the model") as raised:
        said += texts(stream())
    assert said == ["Lentil"] and "Dinner" not in str(raised.value)
    assert api.messages() == ["Dinner?", "Lentil"]


def test_a_stream_that_breaks_in_its_thoughts_stores_only_the_question(api, model, stream):
    model.script("answer", Streamed(["<think>Steak"], finish_reason=None))
    with pytest.raises(openai.APIError):
        list(stream())
    assert api.messages() == ["Dinner?"]


@pytest.mark.parametrize("reply", [Raw(500), Streamed([], finish_reason=None), Raw(200, b"<html>")])
def test_a_failure_before_the_first_chunk_has_its_status_and_stores_nothing(api, model, stream, reply):
    model.script("answer", reply)
    with pytest.raises(openai.InternalServerError, match="503"):
        stream()
    assert api.messages() == []


def test_a_caller_who_hangs_up_stops_the_model_and_the_turn_is_stored(api, model, stream):
    model.script("answer", Streamed(endless(hung_up := Event())))
    with stream() as events:
        next(texts(events))
    question, reply = wait_until(api.messages)
    model.reset()
    assert hung_up.wait(30) and (question, reply[:3]) == ("Dinner?", "la ")


def test_a_forget_in_a_named_space_ends_the_stream_and_the_question_can_be_asked_again(api, model, stream, gate):
    space, naming = {"user_id": None, "space_id": "acme"}, {"extra_headers": {"X-Spaces": "design, acme"}}
    api.post("remember", **space, memories=[{"content": "The mascot is a quokka", "key": "mascot"}])
    model.script("answer", Streamed(["A quokka", gate.wait]), "No idea")
    said = texts(stream("Our mascot?", **naming))
    next(said)
    assert "(shared in acme): The mascot is a quokka" in str(model.requests["answer"])
    api.forget(**space, keys=["mascot"])
    with pytest.raises(openai.APIError, match="forgotten"):
        list(said)
    assert list(texts(stream("Our mascot?", **naming))) == ["No idea"]
    assert api.messages() == ["Our mascot?", "No idea"]


@pytest.mark.parametrize("target", [{"keys": ["pet"]}, {"all": True}], ids=str)
@pytest.mark.parametrize("is_silent", [True, False])
def test_a_forget_ends_a_stream_that_would_not_end_and_nothing_is_stored(api, model, stream, gate, target, is_silent):
    api.remember("Has a quokka", key="pet", value="quokka")
    model.script("answer", Streamed(["A quokka", gate.wait] if is_silent else endless(Event())))
    said = texts(stream("What eats my quokka?"))
    next(said)
    api.forget(**target)
    with pytest.raises(openai.APIError, match="being forgotten"):
        list(said)
    assert api.messages() == [] and tables_with(api, "quokka") == set()
    assert ("all" in target) == (api.dump()["users"] == [])
    wait_until(lambda: not process_holds("quokka"))


def test_sending_an_interrupted_turn_again_does_not_undo_the_forget(api, model, stream, gate):
    api.remember("Has a quokka", key="pet", value="quokka")
    model.script("answer", Streamed(["A quokka", gate.wait]), "A quokka eats leaves")
    begun = stream("What does my quokka eat?")
    api.forget(keys=["pet"])
    gate.set()
    with pytest.raises(openai.APIError, match="being forgotten"):
        list(begun)
    assert "".join(texts(stream("What does my quokka eat?"))) == "A quokka eats leaves"
    assert tables_with(api, "quokka") == set()


def test_another_users_forget_changes_nothing(api, model, stream):
    api.remember("Has a quokka", user_id="ben")
    model.script("answer", Streamed(["So", lambda: api.forget(user_id="ben", all=True), lambda: time.sleep(0.3), "up"]))
    assert "".join(texts(stream())) == api.messages()[1] == "Soup"


def test_open_streams_do_not_keep_other_requests_waiting(model, stream, sdk, gate):
    model.always["answer"] = Streamed(["So", gate.wait, "up"])
    streams = [stream(f"Dinner {n}?") for n in range(4)]
    assert sdk.models.list().data
    gate.set()
    assert ["".join(texts(each)) for each in streams] == ["Soup"] * 4


def test_a_stream_outlasts_the_gateways_limit_and_keeps_the_line_open(model, stream, gate, monkeypatch, deadline_clock):
    monkeypatch.setattr(delivery, "_MOST_SILENT_SECONDS", 0.05)
    model.script("answer", Streamed(["So", gate.wait, "up"]))
    lines = stream().response.iter_lines()
    assert ":" in lines  # reads up to the first comment
    deadline_clock.shift(2 * app._GATEWAY_SECONDS)
    gate.set()
    rest = "".join(lines)
    assert '"up"' in rest and '"message":"the model' not in rest


def test_a_stream_ends_before_its_function_does(api, model, stream, gate, monkeypatch, deadline_clock):
    monkeypatch.setattr(openai_model, "_SECONDS_TO_FINISH", 20)
    model.script("answer", Streamed(["Lentil", gate.wait]))
    said = texts(stream())
    next(said)
    deadline_clock.shift(gateway._MOST_SECONDS - 20)
    with pytest.raises(openai.APIError, match="in time"):
        list(said)
    assert api.messages() == ["Dinner?", "Lentil"]


@pytest.mark.parametrize("refused", ["stream_options", "stream"])
def test_a_provider_that_refuses_part_of_streaming(model, stream, refused):
    refusal = Raw(400, json.dumps({"error": {"message": "Not supported", "param": refused}}).encode())
    model.always["answer"] = lambda request: refusal if refused in request else "Soup"
    assert ["".join(texts(stream())) for _ in range(2)] == ["Soup"] * 2
    assert len(model.requests["answer"]) == 3


def test_what_the_user_asks_to_have_remembered_is_there_when_the_stream_ends(api, model, stream):
    model.script("answer", Streamed(["Noted"]))
    model.script("extraction", facts({"content": "Keeps bees", "quote": "I keep bees"}))
    list(stream("Remember that I keep bees"))
    assert api.contents() == ["Keeps bees"]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0<[◁")), max_size=4), st.integers(1, 40))
def test_a_stream_reads_the_same_however_the_network_cuts_it(pieces, size):
    sent = b": hello\n\n" + b"".join(Streamed(pieces).events()).replace(b"\n", b"\r\n")
    collected = Collected()
    for chunk in read_chunks(sent[start : start + size] for start in range(0, len(sent), size)):
        collected.add(chunk)
    assert collected.completion.text == "".join(pieces)


@pytest.mark.parametrize("indexes", [(0, 1), (0, 0), (None, None), (3, 7)])
def test_calls_are_told_apart_however_a_server_numbers_them(indexes):
    deltas = [
        {"tool_calls": [{"index": index} | part]}
        for index, name in zip(indexes, "ab", strict=True)
        for part in ({"id": name, "function": {"name": name, "arguments": "{"}}, {"function": {"arguments": "}"}})
    ]
    collected = Collected()
    for chunk in read_chunks(Streamed(deltas).events()):
        collected.add(chunk)
    assert collected.completion.tool_calls == [("a", "a", "{}"), ("b", "b", "{}")]
