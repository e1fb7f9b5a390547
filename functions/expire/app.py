"""Called by the schedule."""

from typing import Any

from fast_memory import deadline, observability
from fast_memory.operations.expire import expire
from fast_memory.replies import Expired
from fast_memory.service import service


def handler(event: dict[str, Any], context: Any) -> Expired:
    with observability.invocation("expire", context), deadline.within(deadline.seconds_left(context, 300) - 2):
        return expire(service())
