"""All that is held on one user, as pages of records that an import takes back. Search data is rebuilt from them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fast_memory.adapters.statements import Rows, SqlFile, Statement
from fast_memory.limits import PAGE_BYTES
from fast_memory.records.requests import ExportQuery
from fast_memory.records.rows import Memory, Message
from fast_memory.records.scope import Scope
from fast_memory.records.spaces import whose
from fast_memory.records.times import utc_now
from fast_memory.replies import ExportPage
from fast_memory.service import Service
from fast_memory.store.messages import message_page
from fast_memory.store.paging import fitting, read_cursor, write_cursor
from fast_memory.store.users import read_user

EXPORT_FORMAT = 2
_OF_THE_USER = {"timezone", "created_at"}
_sql = SqlFile(__file__)


class _Section(NamedTuple):
    type: str
    ordered_by: str
    record: Callable[[dict[str, Any]], dict[str, Any]] = dict


# Messages come before the memories and summaries that refer to them.
_SECTIONS = (
    _Section("message", "position", lambda row: _without_places(Message.model_validate(row))),
    _Section("memory", "position", lambda row: _without_places(Memory.model_validate(row))),
    _Section("conversation", "session_id"),
    _Section("tombstone", "id"),
    _Section("response", "id"),
)


def export(service: Service, user_id: str, query: ExportQuery) -> ExportPage:
    # The cursor has the section, and the last record's position or name, whichever that section is ordered by.
    first, position, name = read_cursor(query.cursor, (0, -1, ""))
    records, room = [], PAGE_BYTES
    if not query.cursor:
        user = service.database.get(read_user(user_id))
        if user is None or not user.next_position:
            return {"records": [], "next_cursor": None}
        about = whose(user_id) | user.model_dump(mode="json", include=_OF_THE_USER)
        records.append({"type": "user", "format": EXPORT_FORMAT, **about})
    for index in range(max(0, first), len(_SECTIONS)):
        section, limit = _SECTIONS[index], query.limit - len(records)
        after = position if section.ordered_by == "position" else name
        rows = service.database.get(_page(section, user_id, after, limit + 1, room).reading(Rows))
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


def _page(section: _Section, user_id: str, after: Any, limit: int, most_bytes: int) -> Statement:
    if section.type == "message":
        return message_page(Scope.everything(user_id), None, after=after, limit=limit, most_bytes=most_bytes)
    return _sql(section.type, user_id=user_id, after=after, now=utc_now(), limit=limit)


def _without_places(row: Memory | Message) -> dict[str, Any]:
    return row.model_dump(mode="json", exclude={"position", "parts", "untied", "watch"})
