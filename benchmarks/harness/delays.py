"""The waits of a deployed service, which loopback does not have."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from benchmarks.harness.handlers import Handlers
from benchmarks.harness.wiretap import DATABASE, MODEL, Wiretap, wiretap
from fast_memory.adapters.aws import aws_client


class Delays(NamedTuple):
    """Milliseconds for each round trip."""

    postgres: float = 0
    aws: float = 0  # SQS and DynamoDB
    embedder: float = 0


@contextmanager
def delayed(delays: Delays, cache: Wiretap) -> Iterator[Callable[[Handlers], None]]:
    """Enter it before anything connects. It yields what starts the delays, so that the data can be loaded without."""
    with ExitStack() as exits:
        wanted = ((DATABASE, delays.postgres), (MODEL, delays.embedder))
        taps = {exits.enter_context(wiretap(variable)): delay for variable, delay in wanted if delay}
        if delays.aws:
            _keep_an_erasure_log()

        def start(api: Handlers) -> None:
            api.queue_delay = delays.aws / 1_000
            for tap, delay in (taps | {cache: delays.aws}).items():
                tap.delay = delay / 1_000

        yield start


def _keep_an_erasure_log() -> None:
    """As a stack in AWS does."""
    os.environ["FAST_MEMORY_ERASURE_LOG_TABLE"] = table = "erasures"
    aws_client("dynamodb").create_table(
        TableName=table,
        BillingMode="PAY_PER_REQUEST",
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}, {"AttributeName": "part", "KeyType": "RANGE"}],
        AttributeDefinitions=[
            {"AttributeName": "id", "AttributeType": "S"},
            {"AttributeName": "part", "AttributeType": "N"},
        ],
    )
