import openai
import pytest

from fast_memory.api.http_server import listen, serving, url_of
from fast_memory.limits import MAX_BODY_BYTES
from fast_memory_cli.local import runtime
from tests.cli.running import wait_until
from tests.support.harness import KEY

_under_way = []


def _respond(request):
    _under_way.append(request)
    try:
        return runtime._respond(request)
    finally:
        _under_way.remove(request)


@pytest.fixture(scope="module")
def url():
    """The handlers behind the server that `serve` runs, which can stream. It works on two requests at once."""
    with (
        listen("127.0.0.1", 0) as listener,
        serving(listener, _respond, threads=2, most_body_bytes=MAX_BODY_BYTES),
    ):
        yield url_of(listener)


@pytest.fixture
def sdk(api, url):
    with openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0, timeout=20) as client:
        yield client
    wait_until(lambda: not _under_way)  # a handler goes on after its caller has left, and must not reach the next test
