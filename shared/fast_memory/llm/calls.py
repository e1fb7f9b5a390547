"""What surrounds every model call: the user's hourly limit before it, and the check for a forget after it."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

from fast_memory.adapters.chat_model import Chunk, Completion, Prompt
from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement, together
from fast_memory.errors import Interrupted, RateLimited
from fast_memory.records.rows import User
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.users import read_spaces_unforgotten

T = TypeVar("T")
_sql = SqlFile(__file__)
_HOUR = timedelta(hours=1)
_MOST_REPEATS = 3
_SECONDS_BETWEEN_CHECKS = 0.25


def admit(service: Service, user: User, *, calls: int = 1, caching: bool = False) -> None:
    """Counts the call. Raises Interrupted if what is about to be sent was read before a forget."""
    now = utc_now()
    count = _sql("count", user_id=user.user_id, calls=calls, caching=caching, now=now, hour_ago=now - _HOUR)
    counted, unforgotten = count.reading(Rows.value), _read_unforgotten(user)
    service.database.run(counted, unforgotten, durable=False)
    if not unforgotten.result:
        raise Interrupted
    made, since = counted.result
    most = service.settings.model_calls_per_hour
    if calls and made > most:
        wait = datetime.fromisoformat(since) + _HOUR - now
        raise RateLimited(
            f"this user has reached the limit of {most:,} model calls an hour", int(wait.total_seconds()) + 1
        )


def ask_model(
    service: Service, user: User, prompt: Prompt, *, caching: bool = False, background: bool = False
) -> Completion:
    """`background` is for extraction and summaries, which the owner may give to a cheaper model."""
    assert service.model
    admit(service, user, caching=caching)
    return service.model.complete(prompt, background=background)


def relay_to_model(service: Service, user: User, request: dict[str, Any]) -> Completion:
    assert service.model
    admit(service, user)
    return service.model.relay(request)


def stream_model(
    service: Service, user: User, request: dict[str, Any]
) -> AbstractContextManager[Iterator[Chunk | None]]:
    assert service.model
    admit(service, user)
    return service.model.stream(request)


class ForgetWatch:
    """`check_not_forgotten` for a stream, whose chunks are too many for a query each."""

    def __init__(self, service: Service, user: User) -> None:
        self._service, self._user, self._checked_at = service, user, time.monotonic()

    def check(self) -> None:
        if time.monotonic() - self._checked_at >= _SECONDS_BETWEEN_CHECKS:
            check_not_forgotten(self._service, self._user)
            self._checked_at = time.monotonic()


def check_not_forgotten(service: Service, user: User, *reads: Statement | None) -> None:
    """`reads` share its round trip."""
    is_unforgotten = _read_unforgotten(user)
    service.database.run(is_unforgotten, *reads, durable=False)
    if not is_unforgotten.result:
        raise Interrupted


def again_if_interrupted(attempt: Callable[[], T]) -> T:
    """Work that a forget overtook is thrown away and done again, on what is left."""
    for _ in range(_MOST_REPEATS):
        with suppress(Interrupted):
            return attempt()
    return attempt()


def _read_unforgotten(user: User) -> Read[bool]:
    """Whether the user, and each space that was read with them, still has the same secret."""
    own = _sql("secret", user_id=user.user_id).reading(lambda rows: bool(rows.value() == user.secret))
    return together([own, read_spaces_unforgotten(user)], all)
