"""Deletes cached answers after a forget."""

from contextlib import suppress

from fast_memory import deadline
from fast_memory.adapters.cache import Cache
from fast_memory.errors import CacheUnavailable
from fast_memory.records.rows import User
from fast_memory.replies import Degraded


def purge_cache(cache: Cache | None, user: User) -> list[Degraded]:
    """Deletes the entries of a secret that has been replaced. They are unreadable already, so this may fail."""
    if cache is None or not user.has_cache:
        return []
    with suppress(CacheUnavailable), deadline.within(5):
        cache.purge(user.user_id)
        return []
    return ["cache"]
