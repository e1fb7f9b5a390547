"""Erases a user: no row of theirs is left. A very large one goes in steps, which a retry carries on."""

from collections import Counter
from typing import cast

from fast_memory import deadline
from fast_memory.domain.caller import Caller
from fast_memory.domain.records import Memory, User
from fast_memory.domain.requests import MemoryQuery, MessageQuery
from fast_memory.errors import Unavailable
from fast_memory.operations.answer_cache import purge
from fast_memory.operations.browse import list_memories, list_messages
from fast_memory.operations.indexing import BLOCK_SIZE
from fast_memory.operations.writer import Writer
from fast_memory.replies import Degraded, Forgotten, Receipt
from fast_memory.search.terms import clear_caches
from fast_memory.service import Service
from fast_memory.sql import Statement, sql

STEP = 100 * BLOCK_SIZE
_SECONDS_FOR_A_STEP = 8


def erase(service: Service, caller: Caller, dry_run: bool) -> Forgotten:
    if dry_run:
        return _preview(service, caller)
    user_id, counts = caller.user_id, Counter(memories=0, versions=0, messages=0, summaries=0)
    degraded: list[Degraded] = []
    had_cache, below = False, None
    while below != 0:
        if deadline.remaining() < _SECONDS_FOR_A_STEP and below is not None:
            raise Unavailable("the user is partly erased; send the request again to finish")
        with service.database.transaction() as transaction:
            row, *system = transaction.run(
                sql("users.lock", user_id=user_id),
                *([] if caller.is_owner else [sql("erase.system_memories", user_id=user_id)]),
            )
            if (user := row.first(User)) is None:
                break
            below = max(0, (user.next_position if below is None else below) - 1) // STEP * STEP
            # An end user cannot erase what the owner put there, so a step puts back any of that which it takes.
            kept = [memory for rows in system for memory in rows.all(Memory) if memory.position >= below]
            deletes = [
                _range(user_id, below),
                *([] if below else [sql("erase.rest", user_id=user_id, keep_user=bool(kept))]),
            ]
            if below or kept:
                results = transaction.run(*deletes)
                writer = Writer(service, transaction, user)
                for memory in kept:
                    writer.save(memory.but(sources=[], quote=None))
                counts.subtract("versions" if memory.is_past else "memories" for memory in kept)
                writer.replace_secret()
                writer.commit(embed_now=False)
            else:
                results = transaction.commit(*deletes)
        for result in results:
            counts.update(result.value())
        had_cache |= user.has_cache
        if not below:
            degraded = purge(service.cache, user.but(has_cache=had_cache))
    clear_caches()
    return {"forgotten": cast(Receipt, dict(counts)), "dry_run": False, "degraded": degraded}


def _range(user_id: str, position: int) -> Statement:
    return sql("erase.range", user_id=user_id, position=position, block=position // BLOCK_SIZE)


def _preview(service: Service, caller: Caller) -> Forgotten:
    user_id = caller.user_id
    memories = list_memories(service, user_id, MemoryQuery(limit=50))["memories"]
    return {
        "forgotten": service.database.run(sql("erase.preview", user_id=user_id, system=caller.is_owner))[0].value(),
        "dry_run": True,
        "matches": [memory for memory in memories if caller.is_owner or memory["source"] != "system"],
        "messages": list_messages(service, user_id, MessageQuery(limit=5))["messages"],
        "degraded": [],
    }
