import asyncio
import inspect
import threading
from types import SimpleNamespace

import pytest

from fast_memory import AsyncClient, Client, ServiceError
from tests.support.fake_model import facts
from tests.support.harness import user


@pytest.fixture
async def memory(live):
    async with AsyncClient() as connected:
        yield connected


def test_the_async_client_has_each_method_of_the_other():
    for name in ["__init__", *(name for name in dir(Client) if not name.startswith("_"))]:
        ours, theirs = getattr(AsyncClient, name), getattr(Client, name)
        assert inspect.signature(ours) == inspect.signature(theirs), name
        is_listing = "Iterator" in str(inspect.signature(theirs).return_annotation)
        is_async = inspect.isasyncgenfunction if is_listing else inspect.iscoroutinefunction
        assert name == "__init__" or is_async(ours), name


@pytest.mark.anyio
async def test_calls_listings_and_errors(memory):
    stamps = [f"Owns stamp {number}" for number in range(205)]
    await memory.remember("ana", stamps)
    assert sorted([found["content"] async for found in memory.memories("ana")]) == sorted(stamps)
    with pytest.raises(ServiceError, match="budget_tokens"):
        await memory.recall("ana", "stamps", budget_tokens=0)


@pytest.mark.anyio
async def test_calls_overlap(memory, model):
    all_there = threading.Barrier(8, timeout=20)
    model.always["answer"] = lambda _: str(all_there.wait())
    answers = await asyncio.gather(*(memory.answer(f"user-{number}", "Hello?") for number in range(8)))
    assert sorted(answer["answer"] for answer in answers) == list("01234567")


@pytest.fixture
def two_short_conversations(api, model):
    """Neither is due until it falls idle."""
    for session_id, hobby in (("a", "cello"), ("b", "chess")):
        api.say(f"I play {hobby}", session_id=session_id)
    model.always["extraction"] = lambda request: facts(
        *({"content": f"Plays {it}", "quote": f"I play {it}"} for it in ("cello", "chess") if it in str(request))
    )
    api.work()
    assert api.contents() == []


def test_wait_starts_what_is_waiting_and_returns_when_it_is_done(client, api, two_short_conversations, monkeypatch):
    monkeypatch.setattr("fast_memory.client.routes.time", SimpleNamespace(sleep=lambda _: api.work()))
    assert client.wait("ana")["pending"] == 0
    assert sorted(api.contents()) == ["Plays cello", "Plays chess"]


@pytest.mark.anyio
async def test_wait_async(memory, api, two_short_conversations):
    waiting = asyncio.create_task(memory.wait("ana", timeout=20))
    while not waiting.done():
        await asyncio.sleep(0.02)
        api.work()
    assert waiting.result()["memories"] == 2


def test_wait_gives_up_in_time(client, two_short_conversations):
    with pytest.raises(TimeoutError, match="pending"):
        client.wait("ana", timeout=0.1)


def test_wait_does_not_wait_for_nothing(client, api, live):
    assert client.wait("nobody")["pending"] == 0
    assert live.paths == ["/v1/stats"]
    api.configure(OPENAI_BASE_URL=None)
    client.remember("ana", messages=[user("I play cello")])
    assert client.wait("ana", timeout=5)["messages"] == 1
