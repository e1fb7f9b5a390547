"""Erases a user: no row of theirs is left. A very large one goes in steps, which a retry carries on."""

from collections import Counter
from typing import cast

from fast_memory import deadline
from fast_memory.adapters.statements import Rows, SqlFile, Statement
from fast_memory.errors import NoSuchUser, Unfinished
from fast_memory.forget.cache import purge_erased
from fast_memory.forget.loans import call_in_loans
from fast_memory.manage.browse import list_memories
from fast_memory.manage.conversations import list_messages
from fast_memory.records.caller import Caller
from fast_memory.records.ids import digest
from fast_memory.records.requests import MemoryQuery, MessageQuery
from fast_memory.records.rows import BLOCK_SIZE, Memory, User
from fast_memory.replies import Degraded, Forgotten, Receipt
from fast_memory.service import Service
from fast_memory.store.erasures import log_erasure
from fast_memory.store.write import Write, changing
from fast_memory.text.terms import clear_caches

_sql = SqlFile(__file__)
STEP = 100 * BLOCK_SIZE
_SECONDS_FOR_A_STEP = 8


def erase(service: Service, caller: Caller, dry_run: bool, *, is_replay: bool = False) -> Forgotten:
    if dry_run:
        return _preview(service, caller)
    user_id, counts = caller.user_id, Counter(memories=0, versions=0, messages=0, summaries=0)
    degraded: list[Degraded] = []
    had_cache, below = False, None
    while below != 0:
        if deadline.remaining() < _SECONDS_FOR_A_STEP and below is not None:
            raise Unfinished("the user is partly erased; send the request again to finish")
        system = None if caller.is_owner else _sql("system_memories", user_id=user_id).all(Memory)
        try:
            with changing(service, user_id, system) as write:
                user = write.user
                if below is None and not is_replay:
                    log_erasure(write, kind="erase", keeps_system=not caller.is_owner)
                call_in_loans(write, None)  # at each step, since members can still read what is left
                end = user.next_position if below is None else below
                below = max(0, end - 1) // STEP * STEP
                counts.update(_erase_from(write, below, system.result if system else []))
        except NoSuchUser:
            break
        had_cache |= user.has_cache or user.stale_cache
        degraded += write.degraded
        if had_cache and not (below or is_replay):
            degraded += purge_erased(service.cache, user_id)
    clear_caches()
    receipt = cast(Receipt, dict(counts))
    return {"forgotten": receipt, "left": [], "left_memories": [], "dry_run": False, "degraded": degraded}


def _erase_from(write: Write, position: int, system_memories: list[Memory]) -> Counter[str]:
    """One step: deletes all from a position up, commits, and returns the counts."""
    user_id = write.user_id
    # An end user cannot erase what the owner put there, so a step puts back any of that which it takes.
    kept = [memory for memory in system_memories if memory.position >= position]
    deletes = [_sql("range", user_id=user_id, position=position, block=position // BLOCK_SIZE).reading(Rows.value)]
    if position == 0:
        deletes.append(_sql("rest", user_id=user_id, keep_user=bool(kept)).reading(Rows.value))
    if position or kept:
        write.transaction.run(*deletes)
        for memory in kept:
            write.memories.save(memory.but(sources=[], quote=None))
        if position == 0:
            write.add(next_generation(write.user))
        write.replace_secret()
        write.commit()
    else:
        write.send([*deletes, *write.further])
    counts = Counter[str]()
    for delete in deletes:
        counts.update(delete.result)
    counts.subtract("versions" if memory.is_past else "memories" for memory in kept)
    return counts


def next_generation(user: User) -> Statement:
    """For a user whose row stays. It follows from the last, so that a replay arrives at the same one."""
    return _sql("next_generation", user_id=user.user_id, generation=digest(user.generation))


def _preview(service: Service, caller: Caller) -> Forgotten:
    user_id = caller.user_id
    memories = list_memories(service, user_id, MemoryQuery(limit=50))["memories"]
    return {
        "forgotten": service.database.get(_sql("preview", user_id=user_id, system=caller.is_owner).reading(Rows.value)),
        "left": [],
        "left_memories": [],
        "dry_run": True,
        "matches": [memory for memory in memories if caller.is_owner or memory["source"] != "system"],
        "messages": list_messages(service, user_id, MessageQuery(limit=5))["messages"],
        "degraded": [],
    }
