"""The background worker, woken through SQS with one user to a message."""

import json
from typing import Any

from fast_memory import deadline, observability
from fast_memory.reflect.worker import reflect
from fast_memory.service import service


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    failures = []
    with deadline.within(deadline.seconds_left(context, 300) - 2):
        for record in event["Records"]:
            with observability.invocation("reflect", context):
                try:
                    reflect(service(), json.loads(record["body"])["user_id"])
                except Exception as error:  # SQS sends this one again, and in the end to the dead-letter queue
                    observability.note_error(error)
                    observability.count("ServerError")
                    failures.append({"itemIdentifier": record["messageId"]})
    return {"batchItemFailures": failures}
