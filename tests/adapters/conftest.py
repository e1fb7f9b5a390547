import pytest

from tests.adapters.imitation import Provider
from tests.support.harness import USER, user


@pytest.fixture
def provider(api):
    with Provider() as server:
        api.configure(OPENAI_BASE_URL=f"{server.url}/v1")
        yield server


@pytest.fixture
def chat(api):
    def chat(text="Hi", **options):
        return api.request("POST", "/v1/chat/completions", {"user": USER, "messages": [user(text)], **options})

    return chat
