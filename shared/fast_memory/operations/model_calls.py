"""What surrounds every model call: the user's hourly limit before it, and the check for a forget after it."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

from fast_memory.adapters.model import Completion
from fast_memory.domain.records import User, now
from fast_memory.errors import Interrupted, RateLimited
from fast_memory.service import Service
from fast_memory.sql import sql

T = TypeVar("T")
_HOUR = timedelta(hours=1)
_MOST_REPEATS = 3


def admit(service: Service, user: User, *, calls: int = 1, caching: bool = False) -> None:
    """Counts the call. Raises Interrupted if what is about to be sent was read before a forget."""
    moment = now()
    counted, secret = service.database.run(
        sql(
            "users.count_model_calls",
            user_id=user.user_id,
            calls=calls,
            caching=caching,
            now=moment,
            hour_ago=moment - _HOUR,
        ),
        sql("users.secret", user_id=user.user_id),
        durable=False,
    )
    if secret.value() != user.secret:
        raise Interrupted
    made, since = counted.value()
    if calls and made > (most := service.settings.model_calls_per_hour):
        wait = datetime.fromisoformat(since) + _HOUR - moment
        raise RateLimited(
            f"this user has reached the limit of {most:,} model calls an hour", int(wait.total_seconds()) + 1
        )


def complete(service: Service, user: User, request: dict[str, Any], *, caching: bool = False) -> Completion:
    assert service.model
    admit(service, user, caching=caching)
    return service.model.complete(request)


def check_not_forgotten(service: Service, user: User) -> None:
    if service.database.run(sql("users.secret", user_id=user.user_id), durable=False)[0].value() != user.secret:
        raise Interrupted


def again_if_interrupted(attempt: Callable[[], T]) -> T:
    """Work that a forget overtook is thrown away and done again, on what is left."""
    for _ in range(_MOST_REPEATS):
        with suppress(Interrupted):
            return attempt()
    return attempt()
