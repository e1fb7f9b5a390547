"""Runs the examples in README.md, docs/tutorial.md, docs/client.md and docs/moving-in.md."""

import json
import re
import shlex
import shutil
from pathlib import Path

from click.testing import CliRunner

from fast_memory.bundled import bundled
from fast_memory_cli.commands.mcp import mcp_command
from fast_memory_cli.main import main
from tests.client.streams import events
from tests.support.fake_model import Raw, calls, text_of
from tests.support.harness import user

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_the_readme(live, api, model):
    model.script("answer", "Lentil soup.")
    through_the_endpoint, through_the_client = blocks("../README.md", "python")
    exec(through_the_endpoint, names := {})
    assert names["reply"].choices[0].message.content == "Lentil soup."
    assert len(api.messages()) == 2

    exec(through_the_client, names)
    assert "Lives in Oslo" in names["context"]
    assert api.contents() == []


def without_ids_and_dates(text):
    return re.sub(r"#\w{6}\b|\d{4}-\d\d-\d\d", "", text)


def test_the_tutorial_prints_what_it_shows(live, api, capsys):
    api.configure(OPENAI_BASE_URL=None, FAST_MEMORY_KNOWLEDGE_DIR=bundled("knowledge"))  # as in a fresh clone
    names = {}
    for code, shown in zip(blocks("tutorial.md", "python"), blocks("tutorial.md", "text"), strict=True):
        capsys.readouterr()
        exec(code, names)
        assert without_ids_and_dates(capsys.readouterr().out) == without_ids_and_dates(shown)
    names["memory"].close()


def test_the_client_page(live, api, model, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    save = calls("save_memory", content="Plays the cello", quote="I play the cello")
    model.script("answer", Raw(200, b"".join(events("Lentil ", "soup."))), save, "Noted.")
    names = {}
    for block in blocks("client.md", "python"):
        exec(block, names)
    for name in ("chat", "provider", "memory"):
        names[name].close()

    assert "Lentil soup.Noted.\n" in capsys.readouterr().out
    assert "vegetarian" in text_of(model.requests["answer"][0])
    assert sorted(api.contents()) == ["Is vegetarian", "Plays the cello"]

    name, *arguments = json.loads(blocks("client.md", "json")[0])["mcpServers"]["memory"]["args"]
    assert mcp_command.make_context(name, arguments).params["user_id"] == "ana"


def test_the_import_commands(live, api, tmp_path, monkeypatch):
    shutil.copytree(DOCS / "examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    for line in blocks("moving-in.md", "sh")[0].splitlines():
        result = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert (len(api.contents(user_id="ana-copy")), len(api.messages(user_id="ana-copy"))) == (2, 2)


def test_the_table_of_mem0s_calls(client, api):
    memory_id = api.remember("Plays the cello")["memory"]["id"]
    names = {"memory": client, "user": "ana", "memory_id": memory_id, "query": "cello", "text": "Keeps bees"}
    ours = re.findall(r"\| `((?:list\()?memory\..*)` \|", (DOCS / "moving-in.md").read_text("utf-8"))
    results = [eval(call, names | {"messages": [user("I like tea")], "new_text": "Plays the viola"}) for call in ours]
    assert len(results) == 13 and all(results)
    assert api.contents() == []
