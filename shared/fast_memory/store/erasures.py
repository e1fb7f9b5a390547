"""Gets an entry into the erasure log. Postgres holds it meanwhile, so that a log which is down loses nothing."""

from collections.abc import Sequence
from typing import Any

from fast_memory import deadline, observability
from fast_memory.adapters.statements import Read, Rows, SqlFile
from fast_memory.errors import Unavailable
from fast_memory.records.erasures import Erasure, Hashes
from fast_memory.service import Service
from fast_memory.store.tombstones import RESERVED
from fast_memory.store.write import Write

_sql = SqlFile(__file__)
_MOST_SECONDS = 3


def log_erasure(write: Write, bars: Sequence[str] = (), **fields: Any) -> None:
    """It is sent after the commit. If that fails, `write.degraded` says so, and the schedule sends it."""
    if write.service.erasure_log is None:
        return
    whose = {"user": Hashes(write.user_id).user, "generation": write.user.generation}
    entry = Erasure.model_validate({"at": write.now, "bars": bars} | whose | fields)
    write.add(_sql("hold", user_id=entry.user, id=entry.id, entry=entry.model_dump_json()))
    if entry.kind in ("forget", "hide"):
        write.tombstones[applied_mark(entry)] = None
    is_waiting = read_is_waiting(write.user_id)
    if bars:
        write.add(is_waiting)

    def send(_: str) -> None:
        if "erasure_log" in write.degraded:
            return
        # A bar is a hash that could be guessed, so it is kept only if a message was there for it to stop.
        needed = entry.but(bars=[]) if bars and not is_waiting.result else entry
        try:
            with deadline.within(_MOST_SECONDS):
                move_to_log(write.service, needed)
        except Unavailable as error:
            observability.note(erasure_log_error=str(error))
            write.degraded.append("erasure_log")

    write.after_commit(send)


def move_to_log(service: Service, entry: Erasure) -> None:
    assert service.erasure_log
    service.erasure_log.add(entry)
    service.database.run(_sql("release", user_id=entry.user, id=entry.id), durable=False)


def read_is_waiting(user_id: str) -> Read[bool]:
    """Whether a message waits for extraction."""
    return _sql("is_waiting", user_id=user_id).reading(Rows.value)


def applied_mark(entry: Erasure) -> str:
    """A database that has this tombstone is from after the entry."""
    return f"{RESERVED}erasure:{entry.id}"
