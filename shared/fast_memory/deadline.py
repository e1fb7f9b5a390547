"""The time left for the current invocation. Every outside call takes its timeout from here."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_end: ContextVar[float] = ContextVar("deadline", default=float("inf"))


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Shortens the deadline for a block. It never extends it."""
    token = _end.set(min(_end.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _end.reset(token)


def remaining() -> float:
    return _end.get() - time.monotonic()


def timeout(most: float) -> float:
    """A timeout for one call. It stays positive, because sockets read zero as "do not block"."""
    return max(0.01, min(most, remaining()))


def seconds_left(lambda_context: Any, without_one: float) -> float:
    left = getattr(lambda_context, "get_remaining_time_in_millis", None)
    return left() / 1000 if left else without_one
