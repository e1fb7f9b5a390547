"""What the inspector's function serves, without a key."""

import json

import pytest

from fast_memory.bundled import bundled
from fast_memory_cli.local.gateway import call

ASSETS = [path for path in sorted((bundled("functions") / "inspector" / "static").iterdir()) if path.suffix != ".html"]
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def test_the_page_may_load_nothing_from_elsewhere_and_parse_no_markup():
    reply = call("GET", "/ui")
    policy = dict(rule.split(" ", 1) for rule in reply["headers"]["Content-Security-Policy"].split("; "))
    assert reply["headers"]["Content-Type"] == "text/html; charset=utf-8"
    assert policy.pop("require-trusted-types-for") == "'script'"
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'self'", "'none'"}


def test_every_asset_is_served_with_its_type():
    for path in ASSETS:
        reply = call("GET", f"/ui/{path.name}")
        assert reply["body"] == path.read_text(encoding="utf-8")
        assert reply["headers"]["Content-Type"].startswith(TYPES[path.suffix])
        assert reply["headers"]["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("name", ["missing.js", "app.py", "..%2Fapp.py", "../app.py", "index.html"])
def test_any_other_name_is_not_found(name):
    reply = call("GET", f"/ui/{name}")
    assert (reply["statusCode"], json.loads(reply["body"])["error"]["code"]) == (404, "not_found")


def test_the_openapi_file_is_served():
    assert "/v1/recall" in json.loads(call("GET", "/openapi.json")["body"])["paths"]
