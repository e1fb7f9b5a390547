"""Wakes the background worker. Postgres says what is pending, so a lost message only waits for the schedule."""

import json
from typing import Protocol

from fast_memory import observability
from fast_memory.adapters.aws import aws_client


class Queue(Protocol):
    def wake(self, user_id: str) -> None: ...


class SqsQueue:
    def __init__(self, url: str | None) -> None:
        self._url = url

    def wake(self, user_id: str) -> None:
        if self._url is None:
            return
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            aws_client("sqs").send_message(QueueUrl=self._url, MessageBody=json.dumps({"user_id": user_id}))
        except (BotoCoreError, ClientError) as error:
            observability.note(queue_error=type(error).__name__)
