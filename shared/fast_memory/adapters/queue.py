"""Wakes the background worker. Postgres says what is pending, so a lost message only waits for the schedule."""

import json
from typing import Protocol

from fast_memory import observability
from fast_memory.adapters.aws import aws_client

_BATCH = 10  # SQS takes no more in one call


class Queue(Protocol):
    def wake(self, *user_ids: str) -> None: ...


class SqsQueue:
    def __init__(self, url: str | None) -> None:
        self._url = url

    def wake(self, *user_ids: str) -> None:
        if self._url is None:
            return
        from botocore.exceptions import BotoCoreError, ClientError

        messages = [{"Id": str(n), "MessageBody": json.dumps({"user_id": id})} for n, id in enumerate(user_ids)]
        try:
            for start in range(0, len(messages), _BATCH):
                batch = messages[start : start + _BATCH]
                if failed := aws_client("sqs").send_message_batch(QueueUrl=self._url, Entries=batch).get("Failed"):
                    observability.note(queue_error=failed[0]["Code"])
        except (BotoCoreError, ClientError) as error:
            observability.note(queue_error=type(error).__name__)
