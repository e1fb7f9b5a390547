import json

import pytest

from fast_memory.service import service
from fast_memory_cli.local import gateway
from tests.support.harness import KEY


@pytest.mark.parametrize("key", ["c#", "10%25 off", 'pipe 2"', "tea 🍵"])
def test_a_path_that_api_gateway_has_decoded_is_not_decoded_again(api, monkeypatch, key):
    monkeypatch.setattr(type(service().knowledge.catalog), "get", lambda _, wanted: {"key": wanted})
    event = gateway.event("GET", f"/v1/knowledge/{key}", "", {"Authorization": f"Bearer {KEY}"})
    event |= {"routeKey": "GET /v1/knowledge/{key}", "pathParameters": {"key": key}}
    assert json.loads(gateway.function("answer").handler(event, None)["body"]) == {"key": key}
