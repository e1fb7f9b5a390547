import pytest
from strands import Agent, tool
from strands.models.openai import OpenAIModel

from fast_memory import Client
from fast_memory.client.strands import MemoryHook
from tests.client.streams import events
from tests.recipes.replies import TURN, soup, streamed_call
from tests.support.fake_model import Raw


@tool
def fridge() -> str:
    """Says what is in the fridge."""
    return "lentils"


@pytest.fixture
def agent_with(memory, model):
    model.always["answer"] = soup
    return lambda hook, **options: Agent(OpenAIModel(model_id="m"), tools=[fridge], hooks=[hook], **options)


def test_each_step_gets_memory_and_the_agents_history_does_not(agent_with, model, stored):
    model.script("answer", streamed_call("fridge"))
    agent = agent_with(MemoryHook("ana", session_id="s"), system_prompt=[{"text": "Be brief."}])
    agent(TURN[0])
    agent("And tomorrow?")
    assert len(model.requests["answer"]) == 3
    for request in model.requests["answer"]:
        assert [message["role"] for message in request["messages"]].count("system") == 1
        assert str(request).count("vegetarian") == str(request).count("Today is") == 1
    assert "vegetarian" not in str(agent.messages) and agent.system_prompt == "Be brief."
    assert stored(session_id="s") == [*TURN, "And tomorrow?", TURN[1]]


def test_one_hook_keeps_users_apart(agent_with, model, stored):
    hook = MemoryHook()
    for user_id in ("ana", "ben"):
        agent_with(hook)(TURN[0], invocation_state={"user_id": user_id})
    assert ["vegetarian" in str(request) for request in model.requests["answer"]] == [True, False]
    assert stored("ana") == stored("ben") == TURN
    with pytest.raises(Exception, match="name the user"):
        agent_with(hook)(TURN[0])


def test_a_turn_that_a_filter_blocked_is_not_stored(agent_with, model, stored):
    model.script("answer", Raw(200, b"".join(events("No.")).replace(b'"stop"', b'"content_filter"')))
    assert agent_with(MemoryHook("ana"))(TURN[0]).stop_reason == "content_filtered"
    assert stored() == []


def test_the_agent_outlives_an_outage(agent_with):
    errors = []
    hook = MemoryHook("ana", memory=Client("http://127.0.0.1:9", retries=0), on_error=errors.append)
    assert TURN[1] in str(agent_with(hook)(TURN[0]))
    assert [error.code for error in errors] == ["unreachable"] * 2
