"""Spaces through the client, `with_memory`, the commands and MCP."""

import re

import openai
import pytest
from click.testing import CliRunner
from mcp import Client as Host

from fast_memory import AsyncClient, Client, with_memory
from fast_memory_cli.main import main
from fast_memory_cli.mcp_server import MemoryServer
from tests.promises.residue import holds
from tests.support.harness import user

OFFICE = "The office is in Ghent"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def memory(api, live):
    with Client() as client:
        yield client


def test_the_manuals_example_prints_what_the_page_shows(api, live, capsys, pytestconfig):
    page = (pytestconfig.rootpath / "docs/teams.md").read_text("utf-8")
    code, shown, *_ = re.findall(r"^```\w+\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    exec(code, names := {})
    names["memory"].close()
    label = r"#\w{6} [\d-]+"
    assert re.sub(label, "", capsys.readouterr().out) == re.sub(label, "", shown)


@pytest.mark.anyio
async def test_both_clients_act_on_a_space(memory):
    stored = memory.remember(None, OFFICE, messages=[user("Hello")], space_id="acme")["results"][0]["memory"]
    assert memory.edit(None, stored["id"], space_id="acme", pinned=True) == memory.get(
        None, stored["id"], space_id="acme"
    )
    for listing in (memory.memories, memory.messages, memory.conversations):
        assert len(list(listing(None, space_id="acme"))) == 1
    async with AsyncClient() as later:
        assert [space["space_id"] async for space in later.spaces()] == ["acme"]
        assert (await later.stats(None, space_id="acme"))["memories"] == 1
        assert (await later.forget(None, space_id="acme", all=True))["forgotten"]["memories"] == 1
        assert (await later.wait(None, space_id="acme"))["memories"] == 0


def test_with_memory_recalls_from_spaces_and_a_forget_there_reaches_its_reply(api, model, memory, acme):
    acme.remember(OFFICE, key="office")
    model.script("answer", "Your office is in Ghent.")
    with openai.OpenAI(base_url=model.url, api_key="unused") as plain:
        wrapped = with_memory(plain, "ana", memory=memory, spaces=["acme"])
        wrapped.chat.completions.create(model="m", messages=[user("Where is the office?")])
        with pytest.raises(ValueError, match="spaces"):
            with_memory(plain, "ana", memory=memory, space_id="acme")
    assert holds(model.requests["answer"], "Ghent") and holds(api.messages(), "Ghent")
    acme.forget(keys=["office"])
    assert not holds(api.recall("office", spaces=["acme"], session_id="default"), "Ghent")


def test_the_commands(api, live, tmp_path):
    def run(*arguments, exit_code=0):
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == exit_code, result.output
        return result.stdout

    file = str(tmp_path / "acme.json")
    run("remember", "--space", "acme", OFFICE)
    run("export", "--space", "acme", "-o", file)
    run("import", file, exit_code=1)
    assert "for 1 space" in run("import", "--space", "design", file)
    assert "(shared in design)" in run("recall", "--user", "ana", "--space", "design", "office")
    assert f"Left out (budget): {OFFICE}" in run("recall", "--space", "acme", "--explain", "--budget", "5", "office")
    run("forget", "--space", "acme", "--all", "--yes")
    assert [OFFICE in run("list", "--space", name) for name in ("acme", "design")] == [False, True]
    run("list", exit_code=2)
    run("forget", "--user", "ana", "--space", "design", "--all", "--yes", exit_code=2)


@pytest.mark.anyio
async def test_mcp_recalls_from_spaces_and_saves_where_it_was_told_to(api, memory):
    async with Host(MemoryServer(memory, None, space_id="acme").server) as host:
        await host.call_tool("save_memory", {"content": OFFICE, "quote": OFFICE})
    async with Host(MemoryServer(memory, "ana", spaces=["acme"]).server) as host:
        recalled = await host.call_tool("recall_memory", {"query": "office"})
        refused = await host.call_tool("recall_memory", {"query": "office", "spaces": ["design"]})
    assert f"(shared in acme): {OFFICE}" in recalled.content[0].text
    assert refused.is_error and api.contents() == []
