"""A value that is fetched from elsewhere and can change there: a secret, an issuer's signing keys."""

import copy
import math
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from fast_memory.errors import FastMemoryError, Unavailable

FRESH_SECONDS = 300
USABLE_SECONDS = 3_600
# Anyone can cause a refresh by presenting a wrong key, so fetches are spaced, the failed ones too.
SECONDS_BETWEEN_FETCHES = 5

T = TypeVar("T")


class Refreshing(Generic[T]):
    """Fetches again when the value is old or a caller doubts it. While the source is down, the last value serves."""

    def __init__(self, fetch: Callable[[], T]) -> None:
        self._fetch = fetch
        self._lock = threading.Lock()
        self._value: T | None = None
        self._fetched_at = self._tried_at = -math.inf
        self._failure: FastMemoryError = Unavailable("not fetched yet")

    def get(self, refresh: bool = False) -> T:
        with self._lock:
            # The wall clock, because it is the one that surely runs while Lambda has the process frozen.
            now = time.time()
            wanted = refresh or abs(now - self._fetched_at) > FRESH_SECONDS
            if wanted and abs(now - self._tried_at) >= SECONDS_BETWEEN_FETCHES:
                try:
                    self._value, self._fetched_at = self._fetch(), now
                except Unavailable as failure:
                    self._failure = _without_its_request(failure)
                except FastMemoryError as failure:
                    # The source answered, and what it holds now is unusable: the old value was withdrawn.
                    self._value, self._failure = None, _without_its_request(failure)
                self._tried_at = time.time()
            if self._value is None or abs(now - self._fetched_at) > USABLE_SECONDS:
                raise _without_its_request(self._failure)
            return self._value


def _without_its_request(failure: FastMemoryError) -> FastMemoryError:
    """An error that has been raised holds every caller's variables, and so a user's words. A copy holds none."""
    return copy.copy(failure)
