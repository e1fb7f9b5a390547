"""Reads what is stored, as it is stored."""

from fast_memory import replies
from fast_memory.domain.conversation import MOST_ATTEMPTS
from fast_memory.domain.records import LAST_POSITION, Memory, Message, User, in_zone, now, zone_of
from fast_memory.domain.requests import AdminQuery, MemoryQuery, MessageQuery, UserQuery
from fast_memory.errors import NotFound
from fast_memory.operations.edit import NO_SUCH_MEMORY
from fast_memory.operations.paging import PAGE_BYTES, fitting, page, read_cursor, write_cursor
from fast_memory.service import Service
from fast_memory.sql import Rows, Statement, sql


def list_memories(service: Service, user_id: str, query: MemoryQuery) -> replies.MemoryPage:
    """Newest first."""
    (before,) = read_cursor(query.cursor, (LAST_POSITION,))
    wanted = query.model_dump(exclude={"user_id", "limit", "cursor"})
    if query.since and not query.since.tzinfo:
        user = service.database.run(sql("users.get", user_id=user_id))[0].first(User)
        wanted["since"] = in_zone(query.since, zone_of(user))
    (rows,) = service.database.run(
        sql("memories.page", **wanted, user_id=user_id, before=before, now=now(), limit=query.limit + 1)
    )
    rows, cursor = page(rows, query.limit, lambda row: (row["position"],))
    return {"memories": [memory.public() for memory in rows.all(Memory)], "next_cursor": cursor}


def get_memory(service: Service, user_id: str, memory_id: str) -> replies.Memory:
    memory = service.database.run(sql("memories.by_ids", user_id=user_id, ids=[memory_id]))[0].first(Memory)
    if memory is None or memory.has_expired(now()):
        raise NotFound(NO_SUCH_MEMORY)
    return memory.public()


def history(service: Service, user_id: str, memory_id: str, query: UserQuery) -> replies.History:
    (skip,) = read_cursor(query.cursor, (0,))
    (rows,) = service.database.run(sql("memories.versions", user_id=user_id, ids=[memory_id]))
    moment = now()
    versions = [
        (memory, row) for memory, row in zip(rows.all(Memory), rows, strict=True) if not memory.has_expired(moment)
    ]
    if all(memory.id != memory_id for memory, _ in versions):
        raise NotFound(NO_SUCH_MEMORY)
    versions.sort(key=lambda pair: pair[0].age_order, reverse=True)
    rest = versions[max(0, skip) :]
    kept = fitting(Rows(row for _, row in rest), query.limit)
    cursor = write_cursor(skip + len(kept)) if len(kept) < len(rest) else None
    return {"versions": [memory.public() for memory, _ in rest[: len(kept)]], "next_cursor": cursor}


def list_messages(service: Service, user_id: str, query: MessageQuery) -> replies.MessagePage:
    """Oldest first."""
    (after,) = read_cursor(query.cursor, (-1,))
    (rows,) = service.database.run(
        sql(
            "messages.page",
            user_id=user_id,
            session_id=query.session_id,
            after=after,
            limit=query.limit + 1,
            most_bytes=PAGE_BYTES,
        )
    )
    rows, cursor = page(rows, query.limit, lambda row: (row["position"],))
    return {"messages": [message.public() for message in rows.all(Message)], "next_cursor": cursor}


def backlog_of(service: Service, user_id: str) -> Statement:
    return sql("users.backlog", user_id=user_id, model=service.embedding_model)


def stats(service: Service, user_id: str) -> replies.Stats:
    count = sql("users.totals", user_id=user_id, model=service.embedding_model, now=now(), most_attempts=MOST_ATTEMPTS)
    totals, backlog = (rows.value() for rows in service.database.run(count, backlog_of(service, user_id)))
    reply: replies.Stats = totals | {"pending": backlog["pending"], "failed": totals["failed"] + backlog["failed"]}
    return reply


def list_users(service: Service, query: AdminQuery) -> replies.UserPage:
    (after,) = read_cursor(query.cursor, ("",))
    (rows,) = service.database.run(sql("across_users.users", prefix=query.prefix, after=after, limit=query.limit + 1))
    rows, cursor = page(rows, query.limit, lambda row: (row["user_id"],))
    return {"users": rows.values(), "next_cursor": cursor}


def list_flagged(service: Service, query: AdminQuery) -> replies.FlaggedPage:
    user, memory_id = read_cursor(query.cursor, ("", ""))
    (rows,) = service.database.run(
        sql(
            "across_users.flagged",
            prefix=query.prefix,
            after_user=user,
            after_id=memory_id,
            now=now(),
            limit=query.limit + 1,
        )
    )
    rows, cursor = page(rows, query.limit, lambda row: (row["user_id"], row["id"]))
    memories: list[replies.FlaggedMemory] = [
        {**memory.public(), "user_id": row["user_id"]}
        for memory, row in zip(rows.all(Memory), rows.values(), strict=True)
    ]
    return {"memories": memories, "next_cursor": cursor}


def check_database(service: Service) -> None:
    service.database.run(sql("users.ping", user_id=""))
