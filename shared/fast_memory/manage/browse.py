"""Reads what is stored, as it is stored."""

from typing import Any, cast, get_args

from pydantic_core import to_json

from fast_memory import replies
from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.conversations.schedule import MOST_ATTEMPTS
from fast_memory.errors import NotFound
from fast_memory.facts.edit import NO_SUCH_MEMORY
from fast_memory.records.requests import AdminQuery, MemoryQuery, UserQuery
from fast_memory.records.rows import LAST_POSITION, Memory, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.spaces import space_id_of, stored_id, whose
from fast_memory.records.ties import TieKind
from fast_memory.records.times import in_zone, utc_now
from fast_memory.service import Service
from fast_memory.store.memories import read_memories
from fast_memory.store.paging import fitting, paged, read_cursor, write_cursor
from fast_memory.store.users import read_backlog, read_user

_sql = SqlFile(__file__)
_across_users = SqlFile(__file__, "across_users")
_AFTER_THE_SPACES = " "  # and before every user


def list_memories(service: Service, user_id: str, query: MemoryQuery) -> replies.MemoryPage:
    """Newest first."""
    (before,) = read_cursor(query.cursor, (LAST_POSITION,))
    wanted = query.model_dump(exclude={"user_id", "limit", "cursor"})
    if query.since and not query.since.tzinfo:
        wanted["since"] = in_zone(query.since, zone_of(service.database.get(read_user(user_id))))
    statement = _sql("memories", **wanted, user_id=user_id, before=before, now=utc_now(), limit=query.limit + 1)
    rows, cursor = service.database.get(paged(statement, query.limit, "position"))
    return {"memories": [memory.public() for memory in rows.all(Memory)], "next_cursor": cursor}


def get_memory(service: Service, user_id: str, memory_id: str) -> replies.Memory:
    for memory in service.database.get(read_memories(Scope.everything(user_id), [memory_id])):
        if not memory.has_expired(utc_now()):
            return memory.public()
    raise NotFound(NO_SUCH_MEMORY)


def history(service: Service, user_id: str, memory_id: str, query: UserQuery) -> replies.History:
    (skip,) = read_cursor(query.cursor, (0,))
    get_memory(service, user_id, memory_id)
    bounds = {"skip": max(0, skip), "limit": query.limit + 1}
    page = service.database.get(
        _sql("history", user_id=user_id, memory_id=memory_id, now=utc_now(), **bounds).all(Memory)
    )
    kept = fitting([to_json(memory.public()) for memory in page], query.limit)
    cursor = write_cursor(skip + len(kept)) if len(kept) < len(page) else None
    return {"versions": kept.values(), "next_cursor": cursor}


def tied_sentences(service: Service, user_id: str, memory_id: str, query: UserQuery) -> replies.SentencePage:
    """In the order in which they were said."""
    get_memory(service, user_id, memory_id)
    position, start = read_cursor(query.cursor, (-1, 0))
    bounds = {"after_position": position, "after_start": start, "limit": query.limit + 1}
    statement = _sql("sentences", user_id=user_id, memory_id=memory_id, kinds=list(get_args(TieKind)), **bounds)
    rows, cursor = service.database.get(paged(statement, query.limit, "position", "starts"))
    return {"sentences": [row["sentence"] for row in rows.values()], "next_cursor": cursor}


def get_user(service: Service, user_id: str) -> replies.User | replies.Space:
    if user := service.database.get(_sql("user", user_id=user_id).reading(Rows.value)):
        return cast(replies.User | replies.Space, whose(user.pop("user_id")) | user)
    raise NotFound("space_id: there is no such space" if space_id_of(user_id) else "user_id: there is no such user")


def stats(service: Service, user_id: str) -> replies.Stats:
    count = _sql("totals", user_id=user_id, model=service.embedding_model, now=utc_now(), most_attempts=MOST_ATTEMPTS)
    totals, backlog = count.reading(Rows.value), read_backlog(user_id, service.embedding_model)
    service.database.run(totals, backlog)
    failed = totals.result["failed"] + backlog.result.failed
    reply: replies.Stats = totals.result | {"pending": backlog.result.pending, "failed": failed}
    return reply


def list_users(service: Service, query: AdminQuery) -> replies.UserPage:
    users, cursor = _owners(service, query, query.prefix, first=_AFTER_THE_SPACES)
    return {"users": users, "next_cursor": cursor}


def list_spaces(service: Service, query: AdminQuery) -> replies.SpacePage:
    spaces, cursor = _owners(service, query, stored_id(query.prefix), first="")
    return {"spaces": spaces, "next_cursor": cursor}


def _owners(service: Service, query: AdminQuery, prefix: str, first: str) -> tuple[list[Any], str | None]:
    (after,) = read_cursor(query.cursor, ("",))
    statement = _across_users("users", prefix=prefix, after=max(after, first), limit=query.limit + 1)
    rows, cursor = service.database.get(paged(statement, query.limit, "user_id"))
    return [whose(row.pop("user_id")) | row for row in rows.values()], cursor


def list_flagged(service: Service, query: AdminQuery) -> replies.FlaggedPage:
    user, memory_id = read_cursor(query.cursor, ("", ""))
    statement = _across_users(
        "flagged",
        prefix=query.prefix,
        space_prefix=stored_id(query.prefix),
        after_user=user,
        after_id=memory_id,
        now=utc_now(),
        limit=query.limit + 1,
    )
    rows, cursor = service.database.get(paged(statement, query.limit, "user_id", "id"))
    memories: list[Any] = [
        {**Memory.model_validate(row).public(), **whose(row["user_id"]), "timezone": row["timezone"]}
        for row in rows.values()
    ]
    return {"memories": memories, "next_cursor": cursor}


def check_database(service: Service) -> None:
    service.database.run(_sql("ping", user_id=""))
