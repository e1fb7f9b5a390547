import pytest

from tests.support.harness import Harness


class Space:
    """The harness's calls, on a space."""

    def __init__(self, api: Harness, space_id: str):
        self._api, self._whose = api, {"user_id": None, "space_id": space_id}

    def remember(self, content, **fields):
        reply = self._api.post("remember", **self._whose, memories=[{"content": content, **fields}])
        return reply.body["results"][0]["memory"]

    def say(self, *messages, **options):
        return self._api.say(*messages, **self._whose, **options)

    def forget(self, **target):
        return self._api.forget(**self._whose, **target)

    def patch(self, memory, **changes):
        reply = self._api.request("PATCH", f"/v1/memories/{memory['id']}", changes, space_id=self._whose["space_id"])
        assert reply.status == 200, reply.body

    def get(self, route, **query):
        return self._api.request("GET", f"/v1/{route}", space_id=self._whose["space_id"], **query).body


@pytest.fixture
def acme(api):
    return Space(api, "acme")


@pytest.fixture
def design(api):
    return Space(api, "design")
