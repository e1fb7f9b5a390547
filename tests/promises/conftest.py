import io
import logging

import pytest

from fast_memory import observability
from fast_memory.adapters import aws
from tests.promises.network import Relay


@pytest.fixture
def logs(capsys, caplog, monkeypatch):
    """A function that gives all that has been logged, with the metrics that Lambda would get."""
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "test")
    caplog.set_level(logging.INFO)
    handler, lines = observability.logger.registered_handler, io.StringIO()
    previous = handler.setStream(lines)

    def so_far():
        lines.write("".join(capsys.readouterr()))
        return lines.getvalue() + caplog.text

    yield so_far
    handler.stream = previous


@pytest.fixture
def cache_link(api, cache_environment, monkeypatch):
    """The way to the cache table, which a test can cut."""
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    with Relay(cache_environment["AWS_ENDPOINT_URL_DYNAMODB"]) as relay:
        api.configure(AWS_ENDPOINT_URL_DYNAMODB=relay.url)
        aws._client.cache_clear()
        yield relay
        aws.aws_client("dynamodb").close()
        aws._client.cache_clear()


@pytest.fixture
def database_link(api, database_url):
    """The way to Postgres, which a test can cut."""
    with Relay(database_url) as relay:
        api.configure(FAST_MEMORY_DATABASE_URL=relay.url)
        yield relay
