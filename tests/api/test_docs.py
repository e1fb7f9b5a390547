"""Runs the examples in docs/api.md and docs/openai-routes.md."""

import json
import re
import shlex
from pathlib import Path

import urllib3

from fast_memory.bundled import bundled
from tests.support.harness import KEY

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "api.md").read_text("utf-8")


def curl(commands):
    """Sends each as curl would, and returns the last reply."""
    words = shlex.split(commands)
    for start in range(0, len(words), 6):
        program, url, dash_h, header, dash_d, body = words[start : start + 6]
        assert (program, dash_h, dash_d) == ("curl", "-H", "-d")
        headers = dict([header.split(": ")]) | {"Content-Type": "application/x-www-form-urlencoded"}
        reply = urllib3.request("POST", url, body=body, headers=headers, timeout=30).json()
    return reply


def as_far_as_shown(reply, shown):
    if isinstance(shown, dict):
        return {name: as_far_as_shown(reply[name], part) for name, part in shown.items()}
    if isinstance(shown, list):
        return [as_far_as_shown(*pair) for pair in zip(reply, shown, strict=True)]
    return reply


def test_the_examples_give_what_the_page_shows(api, live, model, capsys):
    model.script("answer", "In Peru", "Try the soup", "Flan", "It is light")
    pages = PAGE + (DOCS / "openai-routes.md").read_text("utf-8")
    for language, block in re.findall(r"^```(\w+)\n(.*?)\n```", pages, re.DOTALL | re.MULTILINE):
        if language == "sh":
            reply = curl(block.replace("$URL", live.url).replace("$KEY", KEY))
        elif language == "json":
            assert as_far_as_shown(reply, json.loads(block)) == json.loads(block)
        elif language == "text":
            assert re.sub(r"#\w{6}", "#", reply["context"]) == re.sub(r"#\w{6}", "#", block)
        else:
            exec(block, {})
    assert "Try the soup\nIt is light" in capsys.readouterr().out
    assert api.messages(session_id="dinner") == ["What should I eat tonight?", "Try the soup"]


def test_the_page_has_every_route_and_every_field_of_a_memory():
    document = json.loads((bundled("functions") / "inspector" / "openapi.json").read_text("utf-8"))
    routes = {f"{method.upper()} {path}" for path, methods in document["paths"].items() for method in methods}
    assert set(re.findall(r"`((?:GET|POST|PATCH|PUT|DELETE) /.*?)`", PAGE)) == routes
    assert [name for name in document["components"]["schemas"]["Memory"]["properties"] if f"`{name}" not in PAGE] == []
