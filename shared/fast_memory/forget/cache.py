"""Deletes the cached answers that a forget has made unreadable. No forget but an erasure waits for that."""

from contextlib import suppress

from fast_memory import deadline, observability
from fast_memory.adapters.cache import Cache
from fast_memory.adapters.statements import SqlFile
from fast_memory.errors import CacheUnavailable
from fast_memory.records.rows import User
from fast_memory.replies import Degraded
from fast_memory.service import Service

_sql = SqlFile(__file__)
_across_users = SqlFile(__file__, "across_users")
_BATCH = 100
_SECONDS_FOR_A_USER = 5


def purge_erased(cache: Cache | None, user_id: str) -> list[Degraded]:
    """At once, since no row is left for the schedule to find. The entries are unreadable already, so this may fail."""
    if cache is None:
        return []
    with suppress(CacheUnavailable), deadline.within(_SECONDS_FOR_A_USER):
        cache.purge(user_id)
        return []
    return ["cache"]


def purge_stale(service: Service) -> bool:
    """The schedule's part. False if some are left."""
    try:
        while users := service.database.get(_across_users("with_stale_cache", limit=_BATCH).all(User)):
            for user in users:
                if deadline.remaining() < _SECONDS_FOR_A_USER:
                    return False
                if service.cache:
                    service.cache.purge(user.user_id, sparing=user)
                service.database.run(_sql("purged", user_id=user.user_id, secret=user.secret), durable=False)
    except CacheUnavailable as error:
        observability.note_error(error)
        observability.count("Degraded")
        return False
    return True
