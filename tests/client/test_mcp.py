import json
import sys

import mcp
import pytest
from mcp.types import ElicitResult

from fast_memory_cli.mcp_server import MemoryServer
from tests.support.harness import KEY

pytestmark = pytest.mark.anyio


@pytest.fixture
def server(client, api):
    api.remember("Plays the cello")
    api.remember("Is vegetarian")
    return MemoryServer(client, "ana").server


async def test_the_command_over_stdio(live, api, tmp_path):
    api.remember("Lives in Lima", user_id="ben")
    command = mcp.StdioServerParameters(
        command=sys.executable,
        args=["-m", "fast_memory_cli", "mcp", "--user", "ana"],
        env={"FAST_MEMORY_URL": live.url, "FAST_MEMORY_API_KEY": KEY},
        cwd=tmp_path,
    )
    async with mcp.Client(command) as host:
        tools = (await host.list_tools()).tools
        assert [tool.name for tool in tools if tool.annotations.destructive_hint] == ["confirm_forget"]
        assert [tool.name for tool in tools if tool.annotations.read_only_hint] == ["recall_memory", "list_memories"]

        await host.call_tool("save_memory", {"content": "Lives in Oslo", "quote": "I live in Oslo"})
        (listed,) = json.loads((await host.call_tool("list_memories")).content[0].text)["memories"]
        await host.call_tool("update_memory", {"id": listed["id"], "content": "Lives in Tromsø", "quote": "in Tromsø"})
        recalled = (await host.call_tool("recall_memory", {"query": "Where do I live?"})).content[0].text
        assert "Tromsø" in recalled and "Oslo" not in recalled and "Lima" not in recalled


async def test_without_elicitation_a_delete_takes_a_preview_and_its_token(server, api):
    async with mcp.Client(server) as host:
        cello = (await host.call_tool("forget_memory", {"query": "cello"})).structured_content
        await host.call_tool("forget_memory", {"query": "vegetarian"})
        assert (await host.call_tool("forget_memory", {"confirm": True})).is_error
        assert (await host.call_tool("confirm_forget", {"token": "guessed"})).is_error
        assert len(api.contents()) == 2

        receipt = await host.call_tool("confirm_forget", {"token": cello["token"]})
        assert receipt.structured_content["forgotten"]["memories"] == 1
        assert api.contents() == ["Is vegetarian"]
        assert (await host.call_tool("confirm_forget", {"token": cello["token"]})).is_error


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_with_elicitation_the_user_decides(server, api, mode):
    answers = [("decline", None), ("cancel", None), ("accept", {"erase": False}), ("accept", {"erase": True})]
    questions = []

    async def ask(_, question):
        questions.append(question.message)
        action, content = answers.pop(0)
        return ElicitResult(action=action, content=content)

    async with mcp.Client(server, mode=mode, elicitation_callback=ask) as host:
        assert "confirm_forget" not in [tool.name for tool in (await host.list_tools()).tools]
        for left in (2, 2, 2, 1):
            await host.call_tool("forget_memory", {"query": "cello"})
            assert len(api.contents()) == left
        assert (await host.call_tool("forget_memory", {"query": "cello"})).structured_content["preview"] == []
    assert questions == ["Erase 1 memory for good?\n- Plays the cello"] * 4


async def test_mistakes_and_outages_are_results_that_the_model_can_read(server, api, live):
    system = api.remember("Has a gold plan", source="system")["memory"]["id"]
    async with mcp.Client(server) as host:
        for name, arguments, cause in [
            ("recall_memory", {"query": "city", "user_id": "ben"}, "user_id"),
            ("recall_memory", {}, "query"),
            ("forget_memory", {"ids": [system]}, "system"),
            ("forget_memory", {}, "query or ids"),
            ("save_memory", {"quote": "no content"}, "content"),
            ("nonsense", {}, "no tool"),
        ]:
            result = await host.call_tool(name, arguments)
            assert result.is_error and cause in result.content[0].text
        live.faults.append((500, {}))
        assert (await host.call_tool("list_memories")).is_error
