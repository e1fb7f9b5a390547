"""What has happened to a user, and how their facts have changed, newest first."""

from typing import Any

from fast_memory import replies
from fast_memory.adapters.statements import SqlFile
from fast_memory.records.requests import UserQuery
from fast_memory.records.rows import Memory
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.paging import paged, read_dated_cursor

_sql = SqlFile(__file__)


def timeline(service: Service, user_id: str, query: UserQuery) -> replies.Timeline:
    at, memory_id = read_dated_cursor(query.cursor)
    bounds = {"before_time": at, "before_id": memory_id, "limit": query.limit + 1}
    statement = _sql("timeline", user_id=user_id, now=utc_now(), **bounds)
    rows, cursor = service.database.get(paged(statement, query.limit, "at", "id"))
    return {"entries": [_entry(row) for row in rows.values()], "next_cursor": cursor}


def _entry(row: dict[str, Any]) -> replies.TimelineEntry:
    memory = Memory.model_validate(row["memory"])
    if not memory.is_past:
        return {"at": row["at"], "type": "event", "memory": memory.public(), "earlier": None}
    if memory.status == "retired" or row["successor"] is None:
        return {"at": row["at"], "type": "ended", "memory": memory.public(), "earlier": None}
    successor = Memory.model_validate(row["successor"])
    return {"at": row["at"], "type": "changed", "memory": successor.public(), "earlier": memory.public()}
