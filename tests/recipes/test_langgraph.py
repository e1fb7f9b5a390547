import asyncio

import pytest
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import InvalidNamespaceError
from langgraph.store.memory import InMemoryStore

from fast_memory.client.langchain import remembering
from fast_memory.client.langgraph import MemoryStore
from tests.recipes.replies import TURN, soup

ANA, BEN = ("memories", "ana"), ("memories", "ben")


@pytest.fixture
def store(memory):
    return MemoryStore()


def test_it_behaves_as_langgraphs_own_store(store):
    values = [{"text": "Tea"}, {"text": "tea!"}, {"note": " "}, {}, {"n": 1, "tags": ["é"]}, {"n": -1, "tags": ["é"]}]
    places = [(BEN, "Drink"), (BEN, "drink"), (BEN, "a/b%2F"), ((*BEN, "a"), "b%2F"), (("memories", "cy"), "drink")]

    def seen(each):
        listed = sorted((item.namespace, item.key, str(item.value)) for item in each.search(BEN))
        got = [item and item.value for item in (each.get(*place) for place in places)]
        counts = len(each.search((*BEN, "a"))), len(each.search(BEN, filter={"n": -1})), len(each.search(BEN, offset=3))
        return listed, got, counts

    theirs = InMemoryStore()
    for start in range(len(values)):
        for each in (store, theirs):
            for number, place in enumerate(places, start):
                each.put(*place, values[number % len(values)])
        assert seen(store) == seen(theirs)
    assert store.list_namespaces(prefix=BEN) == theirs.list_namespaces(prefix=BEN)
    for each in (store, theirs):
        each.delete(*places[0])
        each.delete(BEN, "never there")
    assert seen(store) == seen(theirs)


def test_memories_from_elsewhere_are_items_too(store, memory):
    memory.remember("ana", {"content": "Only for the coach", "key": "plan", "agent_id": "coach"})
    (item,) = store.search(ANA)
    assert item.value == {"content": "Is vegetarian"} and store.get(ANA, "plan") is None
    store.put(ANA, item.key, {"content": "Is vegan"})
    (found,) = asyncio.run(store.asearch(ANA, query="vegan"))
    assert (found.key, found.value) == (item.key, {"content": "Is vegan"}) and found.score > 0
    assert store.search(BEN, query="vegan") == []
    store.delete(ANA, "plan")
    store.delete(ANA, item.key)
    assert [fact["content"] for fact in memory.memories("ana")] == ["Only for the coach"]


def test_a_ttl_is_set_and_cleared(store, memory):
    for ttl in (5, None, 5):
        store.put(BEN, "trip", {"text": "Is in Rome"}, ttl=ttl)
        assert bool(next(memory.memories("ben"))["expires_at"]) == bool(ttl)


def test_a_namespace_must_say_whose_it_is(store, memory):
    for namespace in (("memories",), ("ana", "memories")):
        with pytest.raises(InvalidNamespaceError):
            store.search(namespace)
    assert len(MemoryStore(("{user_id}",)).search(("ana",))) == 1


def test_what_cannot_be_done_is_said(store):
    with pytest.raises(ValueError, match="not stored"):
        store.put(ANA, "card", {"text": "My card number is 4111 1111 1111 1111"})
    with pytest.raises(NotImplementedError):
        store.search(ANA, filter={"n": {"$gt": 1}})
    with pytest.raises(NotImplementedError):
        store.list_namespaces()


def test_a_remembering_model_streams_and_keeps_memory_out_of_checkpoints(memory, model, stored):
    model.always["answer"] = soup
    chat_model = remembering(ChatOpenAI(model="m"))

    async def chat(state):
        return {"messages": [await chat_model.ainvoke(state["messages"])]}

    graph = StateGraph(MessagesState).add_node(chat).add_edge(START, "chat").compile(checkpointer=InMemorySaver())
    config = {"configurable": {"user_id": "ana", "thread_id": 7}}

    async def converse():
        for said in (TURN[0], "And tomorrow?"):
            chunks = graph.astream({"messages": [said]}, config, stream_mode="messages")
            assert [chunk.text async for chunk, _ in chunks if chunk.text] == ["Lentil ", "soup."]

    asyncio.run(converse())
    sent = model.requests["answer"][-1]["messages"]
    assert [message["role"] for message in sent] == ["system", "user", "assistant", "user"]
    assert str(sent).count("vegetarian") == 1 and "vegetarian" not in str(graph.get_state(config))
    assert stored(session_id="7") == [*TURN, "And tomorrow?", TURN[1]]
