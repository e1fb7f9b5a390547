"""Calls to AWS keep to the deadline. The tests count tries and read timeouts, and measure no time."""

from contextlib import suppress

import pytest
from botocore.exceptions import EndpointConnectionError

from fast_memory import deadline
from fast_memory.adapters import credentials
from fast_memory.adapters.queue import SqsQueue
from fast_memory.errors import Unavailable
from tests.support.timing import shipped_limits

CALLS = {
    "sqs": lambda: SqsQueue("http://127.0.0.1:9/queue").wake("ana"),
    "secretsmanager": lambda: credentials._read_secret("a-secret"),
}


@pytest.mark.parametrize("service", CALLS)
@pytest.mark.parametrize(("seconds", "tries"), [(60, 2), (0.9, 1), (0, 0)])
def test_a_call_gets_no_more_time_than_is_left(aws, monkeypatch, service, seconds, tries):
    timeouts = []

    def send(session, request):
        timeouts.append(session._get_request_timeout(request).read_timeout)
        raise EndpointConnectionError(endpoint_url=request.url)

    monkeypatch.setattr("botocore.httpsession.URLLib3Session.send", send)
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    monkeypatch.setattr(deadline, "remaining", lambda: seconds)
    with shipped_limits(), suppress(Unavailable):
        CALLS[service]()
    assert timeouts == [min(seconds, 1)] * tries
