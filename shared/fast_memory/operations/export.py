"""All that is held on one user, as pages of records that `restore` takes back. Search data is rebuilt from them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fast_memory.domain.records import Memory, Message, User, now
from fast_memory.domain.requests import ExportQuery
from fast_memory.operations.paging import PAGE_BYTES, fitting, read_cursor, write_cursor
from fast_memory.replies import ExportPage
from fast_memory.service import Service
from fast_memory.sql import sql

FORMAT = 1


class _Section(NamedTuple):
    type: str
    statement: str
    ordered_by: str
    record: Callable[[dict[str, Any]], dict[str, Any]] = dict


# Messages come before the memories and summaries that refer to them.
_SECTIONS = (
    _Section("message", "messages.page", "position", lambda row: _without_places(Message.model_validate(row))),
    _Section("memory", "export.memories", "position", lambda row: _without_places(Memory.model_validate(row))),
    _Section("conversation", "export.conversations", "session_id"),
    _Section("tombstone", "export.tombstones", "id"),
)


def export(service: Service, user_id: str, query: ExportQuery) -> ExportPage:
    first, position, name = read_cursor(query.cursor, (0, -1, ""))
    records, room = [], PAGE_BYTES
    if not query.cursor:
        user = service.database.run(sql("users.get", user_id=user_id))[0].first(User)
        if user is None:
            return {"records": [], "next_cursor": None}
        records.append({"type": "user", "format": FORMAT, "user_id": user_id, "timezone": user.timezone})
    for index in range(max(0, first), len(_SECTIONS)):
        section, limit = _SECTIONS[index], query.limit - len(records)
        after = position if section.ordered_by == "position" else name
        (rows,) = service.database.run(
            sql(
                section.statement,
                user_id=user_id,
                session_id=None,
                after=after,
                now=now(),
                limit=limit + 1,
                most_bytes=room,
            )
        )
        kept = fitting(rows, limit, room, at_least=0 if records else 1)
        values = kept.values()
        records += [{"type": section.type, **section.record(row)} for row in values]
        room -= sum(map(len, kept))
        if len(kept) < len(rows):
            after = values[-1][section.ordered_by] if values else after
            place = (after, "") if section.ordered_by == "position" else (-1, after)
            return {"records": records, "next_cursor": write_cursor(index, *place)}
        position, name = -1, ""
    return {"records": records, "next_cursor": None}


def _without_places(row: Memory | Message) -> dict[str, Any]:
    return row.model_dump(mode="json", exclude={"position", "parts"})
