"""Runs each file of docs/recipes."""

import ast
import re
from pathlib import Path

import pytest

from tests.recipes.replies import TURN, soup
from tests.support.fake_model import Streamed, facts

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "recipes.md").read_text("utf-8")

# Each has Ana say "Suggest a dinner." under the system prompt "Be brief.", and prints the reply.
CHATS = [
    "anthropic_chat.py",
    "langgraph_chat.py",
    "strands_agent.py",
]
THROUGH_THE_SERVICE = ["openai_agents.py", "pydantic_agent.py", "vercel_chat.ts"]


@pytest.mark.parametrize("name", CHATS + THROUGH_THE_SERVICE)
def test_a_chat_recalls_and_stores(request, name, run, model, memory, stored):
    if name in THROUGH_THE_SERVICE:
        request.getfixturevalue("as_openai")
    model.script("answer", soup)
    assert TURN[1] in run(name)
    (sent,) = model.requests["answer"]
    *before, question = sent["messages"]
    (system,) = [sent["system"]] if "system" in sent and not before else [message["content"] for message in before]
    assert "Be brief." in system and "Today is" in system and "vegetarian" not in system
    assert "vegetarian" in str(question["content"])
    assert stored() == TURN
    assert 1 <= len(re.findall(r"(#|//) added$", (DOCS / "recipes" / name).read_text("utf-8"), re.MULTILINE)) <= 3


@pytest.mark.parametrize("name", ["agents_loop.py", "pydantic_loop.py", "vercel_loop.ts"])
def test_a_streamed_tool_loop_and_a_second_turn(name, as_openai, run, model, stored):
    """The frameworks go on in different ways: by a response's id, by whole items and by references to items."""
    call = {"index": 0, "id": "c", "type": "function", "function": {"name": "fridge", "arguments": "{}"}}
    thinks_and_calls = Streamed([{"reasoning_content": "Let me look."}, {"tool_calls": [call]}], "tool_calls")
    model.script("answer", thinks_and_calls, soup, "Fruit.")
    assert "Fruit." in run(name, Path(__file__).parent / "tool_loops")
    system, *messages = model.requests["answer"][-1]["messages"]
    assert system["content"].count("Be brief.") == 1
    assert [message["role"] for message in messages] == ["user", "assistant", "tool", "assistant", "user"]
    assert [message["content"] for message in messages[2:4]] == ["Lentils", TURN[1]]
    assert stored() == [*TURN, "And then?", "Fruit."]


def test_the_page_shows_each_file_whole_and_each_is_run():
    for recipe in (DOCS / "recipes").glob("*.*"):
        assert f"(recipes/{recipe.name})" in PAGE and recipe.read_text("utf-8") in PAGE, recipe.name
        assert f'"{recipe.name}"' in Path(__file__).read_text("utf-8")


def test_the_langgraph_store(run, memory):
    assert "Is vegetarian" in run("langgraph_store.py")
    assert [fact["content"] for fact in memory.memories("ana", key="home.city")] == ["Lives in Oslo"]


def test_typescript_types(run, shell, stored, tmp_path):
    shell(re.search("^npx openapi-typescript .*", PAGE, re.MULTILINE)[0])
    assert "Is vegetarian" in run("typed_client.ts")
    assert stored() == TURN[:1]
    (tmp_path / "misspelt.ts").write_text((tmp_path / "typed_client.ts").read_text().replace("?.context", "?.contxt"))
    assert "contxt" in shell("! npx tsc --strict --skipLibCheck --module nodenext --target es2022 misspelt.ts")


def test_merging_a_guest(run, memory, model, stored):
    def tell(user_id, key, value, year):
        memory.remember(user_id, {"content": f"{key} {value}", "key": key, "observed_at": f"{year}-01-01"})

    def say(user_id, text):
        memory.remember(user_id, messages=[{"id": "1", "role": "user", "content": text}], extract="now")

    tell("ana", "city", "Oslo", 2020)
    tell("guest-7f3a", "city", "Lima", 2024)
    tell("ana", "job", "baker", 2024)
    tell("guest-7f3a", "job", "student", 2020)
    say("ana", "Hello")
    model.script("extraction", facts({"content": "Plays the cello", "quote": "I play the cello"}))
    say("guest-7f3a", "I play the cello")

    for _ in range(2):
        run("merge_guest.py")
        known = {fact["content"] for fact in memory.memories("ana")}
        assert known == {"Is vegetarian", "city Lima", "job baker", "Plays the cello"}
        assert stored() == ["Hello", "I play the cello"]
        assert [user["user_id"] for user in memory.users()] == ["ana"]
    assert memory.forget("ana", session_id="guest-7f3a:default")["forgotten"]["memories"] == 1


def test_reading_a_profile(run, memory, model):
    memory.remember("ana", {"content": "Ben lives in Rome", "key": "home.city", "value": "Rome", "subject": "Ben"})
    found = {"content": "Lives in Lima", "key": "home.city", "value": "Lima", "quote": "I live in Lima"}
    model.script("extraction", facts(found))
    memory.remember("ana", messages=[{"role": "user", "content": "I live in Lima"}])
    assert ast.literal_eval(run("read_profile.py")) == {"home.city": "Lima"}
