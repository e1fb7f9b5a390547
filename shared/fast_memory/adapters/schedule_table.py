"""Two items in DynamoDB, by which the schedule knows whether a paused database has work for it, without waking it."""

import math
import time
from typing import Any

from fast_memory import observability
from fast_memory.adapters.aws import aws_client
from fast_memory.records.base import Record

_SECONDS_BETWEEN_NOTES = 30
_USE_SECONDS = 120  # a note covers the time to the next, and a transaction that starts just before that one


class LastRun(Record):
    """Times are seconds since the epoch."""

    started_at: float
    next_due: float
    configuration: str


class ScheduleTable:
    """A failure is only logged: it can cost a run too many, or leave work to the daily one."""

    def __init__(self, table: str) -> None:
        self._table = table
        self._noted_at = -math.inf

    def note_use(self) -> None:
        """Before each transaction, since any may leave work behind."""
        now = time.time()
        if abs(now - self._noted_at) >= _SECONDS_BETWEEN_NOTES:
            self._noted_at = now
            self._put("used_until", str(now + _USE_SECONDS))

    def used_until(self) -> float:
        return float(self._get("used_until") or 0)

    def save_run(self, run: LastRun) -> None:
        self._put("last_run", run.model_dump_json())

    def last_run(self) -> LastRun | None:
        saved = self._get("last_run")
        return LastRun.model_validate_json(saved) if saved else None

    def _put(self, name: str, text: str) -> None:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            aws_client("dynamodb").put_item(TableName=self._table, Item={"name": {"S": name}, "text": {"S": text}})
        except (BotoCoreError, ClientError) as error:
            _note_failure(error)

    def _get(self, name: str) -> Any:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            reply = aws_client("dynamodb").get_item(
                TableName=self._table, Key={"name": {"S": name}}, ConsistentRead=True
            )
        except (BotoCoreError, ClientError) as error:
            _note_failure(error)
            return None
        return reply["Item"]["text"]["S"] if "Item" in reply else None


def _note_failure(error: Exception) -> None:
    observability.note(schedule_table_error=type(error).__name__)
    observability.count("Degraded")
