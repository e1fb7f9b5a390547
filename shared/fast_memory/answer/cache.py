"""One request's use of the cache. If DynamoDB fails, the request goes on without it and says so."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from fast_memory import deadline, observability
from fast_memory.adapters.cache import Cache
from fast_memory.errors import CacheUnavailable, ModelUnavailable
from fast_memory.records.ids import new_id
from fast_memory.records.rows import User
from fast_memory.replies import Degraded

T = TypeVar("T")
_SECONDS_TO_REPLY = 1


class AnswerCache:
    def __init__(self, cache: Cache | None) -> None:
        self._cache = cache
        self.degraded: list[Degraded] = []

    def get(self, user: User, key: str) -> Any:
        return self._use(lambda cache: cache.get(user, key))

    def put(self, user: User, key: str, entry: Any) -> bool:
        return bool(self._use(lambda cache: cache.put(user, key, entry)))

    def once(self, user: User, key: str, generate: Callable[[], tuple[T, bool]]) -> tuple[T, bool]:
        """The entry, and whether it was cached. `generate` gives an entry and whether to keep it.

        On a miss one caller takes a lease and generates, and the others wait for its result. The lease ends with its
        holder's deadline, so a holder that dies blocks nobody for longer than it could have run.
        """
        holder, pause = new_id(), 0.02
        while (entry := self.get(user, key)) is None:
            if self._use(lambda cache: cache.lease(user, key, holder, deadline.timeout(900) + 1)) is not False:
                return self._generate(user, key, holder, generate), False
            if deadline.remaining() < pause + _SECONDS_TO_REPLY:
                raise ModelUnavailable("the same answer is still being generated")
            time.sleep(pause)
            pause = min(0.4, pause * 1.5)
        return entry, True

    def _generate(self, user: User, key: str, holder: str, generate: Callable[[], tuple[T, bool]]) -> T:
        kept = False
        try:
            entry, keep = generate()
            kept = keep and self.put(user, key, entry)
            return entry
        finally:
            if not kept:
                self._use(lambda cache: cache.release(user, key, holder))

    def _use(self, action: Callable[[Cache], T]) -> T | None:
        if self._cache is None:
            return None
        try:
            return action(self._cache)
        except CacheUnavailable as error:
            observability.note_error(error)
            self._cache, self.degraded = None, ["cache"]  # one timeout is enough for one request
            return None
