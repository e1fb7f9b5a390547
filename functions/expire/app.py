"""Called by the schedule, and by the owner after a restore."""

from typing import Any

from fast_memory import deadline, observability
from fast_memory.errors import FastMemoryError
from fast_memory.forget.replay import Replayed, replay_erasures
from fast_memory.forget.when_due import expire_when_due
from fast_memory.replies import Expired
from fast_memory.service import service


def handler(event: dict[str, Any], context: Any) -> Expired | Replayed:
    with observability.invocation("expire", context), deadline.within(deadline.seconds_left(context, 300) - 2):
        try:
            if event.get("replay_erasures"):
                return replay_erasures(service(), event.get("after", ""))
            return expire_when_due(service())
        except Exception as error:  # Lambda would log its text, which may quote a row
            observability.note_error(error)
            raise FastMemoryError(f"expire failed with {type(error).__name__}") from None
