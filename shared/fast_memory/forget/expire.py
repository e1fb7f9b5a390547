"""The schedule's work: delete what has expired, apply the profile's retention, and wake users with work that is due.

It goes in bounded batches, each its own transaction, and keeps no state: the next run finds whatever is left.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from pydantic_core import to_json

from fast_memory import deadline, observability
from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.conversations.waking import wake_due_users
from fast_memory.errors import DatabaseUnavailable, NoSuchUser, Unfinished
from fast_memory.forget.cache import purge_stale
from fast_memory.forget.forget import delete_empty_conversations, forget
from fast_memory.forget.loans import blank_what_was_lent
from fast_memory.forget.log import catch_up_log
from fast_memory.knowledge.profile import Retention
from fast_memory.records.caller import Caller
from fast_memory.records.requests import ForgetRequest
from fast_memory.records.rows import Memory, Message
from fast_memory.records.times import utc_now
from fast_memory.replies import Expired
from fast_memory.service import Service
from fast_memory.store.responses import KEPT_FOR, delete_responses, drop_texts_of_turns
from fast_memory.store.users import lock_user
from fast_memory.store.write import Write, changing
from fast_memory.upgrade.users import upgrade_users

BATCH = 500
_SMALL_BATCH = 20
_sql = SqlFile(__file__)
_across_users = SqlFile(__file__, "across_users")
_SECONDS_FOR_A_BATCH = 3


class _Rule(NamedTuple):
    counts_as: Literal["memories", "versions", "messages", "evicted"]
    find_users: str  # the statement that finds the users whom it touches
    find_rows: str  # and the one that finds one user's rows
    parameters: dict[str, Any]


def empty_report() -> Expired:
    return {"memories": 0, "versions": 0, "messages": 0, "evicted": 0, "woken": 0, "complete": False}


def expire(service: Service) -> Expired:
    report = empty_report()
    with deadline.within(deadline.remaining() / 4):
        is_logged = catch_up_log(service)
    with deadline.within(deadline.remaining() / 2):
        report["woken"], all_are_woken = wake_due_users(service)
    with deadline.within(deadline.remaining() / 2):
        is_upgraded = upgrade_users(service)  # first, since it needs the expired memories to tie their sentences
    report["complete"] = (
        _erase_what_was_asked(service, report)
        and blank_what_was_lent(service)
        and _delete_old_responses(service)
        and all(_apply(service, rule, report) for rule in _rules(service.profile.retention, utc_now()))
        and all_are_woken
        and is_upgraded
        and is_logged
    )
    report["complete"] &= purge_stale(service)  # last, since the steps above forget too
    observability.note(**report)
    return report


def _erase_what_was_asked(service: Service, report: Expired) -> bool:
    """What users asked to have forgotten a day ago, and the owner has not restored. False if time ran out first."""
    while due := service.database.get(_across_users("to_erase", now=utc_now(), limit=BATCH).reading(Rows.values)):
        for user_id, ids in due:
            if deadline.remaining() < _SECONDS_FOR_A_BATCH:
                return False
            with suppress(Unfinished):
                receipt = forget(service, Caller(user_id, "service"), ForgetRequest(ids=ids))["forgotten"]
                report["memories"] += receipt["memories"]
                report["versions"] += receipt["versions"]
    return True


def _delete_old_responses(service: Service) -> bool:
    """False if time ran out first."""
    before = utc_now() - KEPT_FOR
    while users := service.database.get(
        _across_users("with_old_responses", before=before, limit=BATCH).reading(Rows.values)
    ):
        for user_id in users:
            if deadline.remaining() < _SECONDS_FOR_A_BATCH:
                return False
            service.database.run(lock_user(user_id), delete_responses(user_id, before, BATCH))
    return True


def _rules(retention: Retention, now: datetime) -> Iterator[_Rule]:
    yield _Rule("memories", "with_expired", "expired", {"now": now})
    if retention.history_days:
        before = now - timedelta(days=retention.history_days)
        yield _Rule("versions", "with_old_history", "old_history", {"before": before})
    if retention.messages_days or retention.messages_until_distilled:
        too_old = now - timedelta(days=retention.messages_days) if retention.messages_days else None
        parameters = {"before": too_old, "extracted": retention.messages_until_distilled}
        yield _Rule("messages", "with_old_messages", "old_messages", parameters)
    if retention.max_extracted_memories:
        cap = retention.max_extracted_memories
        yield _Rule("evicted", "with_over_the_cap", "over_the_cap", {"now": now, "cap": cap})


def _apply(service: Service, rule: _Rule, report: Expired) -> bool:
    """False if time ran out first."""
    sizes: dict[str, int] = {}  # of the batches of users for whom a whole one has failed
    while users := service.database.get(
        _across_users(rule.find_users, **rule.parameters, limit=BATCH).reading(Rows.values)
    ):
        for user_id in users:
            if deadline.remaining() < _SECONDS_FOR_A_BATCH:
                return False
            try:
                report[rule.counts_as] += _delete_batch(service, rule, user_id, sizes.get(user_id, BATCH))
            except Unfinished:
                return False
            except DatabaseUnavailable:
                # In a very long history, finding a whole batch's sentences can outlast the lock's time limit.
                if user_id in sizes:
                    raise
                sizes[user_id] = _SMALL_BATCH
    return True


def _delete_batch(service: Service, rule: _Rule, user_id: str, size: int) -> int:
    """Returns how many rows went."""
    due = _sql(rule.find_rows, **rule.parameters, user_id=user_id, limit=size).reading(Rows)
    with suppress(NoSuchUser), changing(service, user_id, due) as write:
        if rule.counts_as == "messages":
            _delete_messages(write, due.result.all(Message), rule.parameters["before"])
        else:
            _delete_memories(write, due.result.all(Memory))
        is_within_cap = rule.counts_as == "evicted" and len(due.result) < size
        write.commit(_sql("within_the_cap", **rule.parameters, user_id=user_id) if is_within_cap else None)
        return len(due.result)
    return 0


def _delete_memories(write: Write, memories: list[Memory]) -> None:
    for memory in write.memories.track(memories):
        write.memories.delete(memory)
        if memory.status == "active":
            write.memories.close_slot(memory)
        if memory.has_expired(write.now):  # its ties are all that a later forget will have to go by
            write.ties.find_since_stored(memory)


def _delete_messages(write: Write, messages: list[Message], too_old_before: datetime | None) -> None:
    write.transaction.run(_sql("untie", user_id=write.user_id, positions=[message.position for message in messages]))
    for message in messages:
        write.messages.delete(message)
    if too_old := [(m.session_id, m.position) for m in messages if too_old_before and m.created_at < too_old_before]:
        write.add(_sql("drop_summaries", user_id=write.user_id, rows=to_json(too_old)))
    sessions = list({message.session_id for message in messages})
    write.add(delete_empty_conversations(write.user_id, sessions))
    write.add(drop_texts_of_turns(write.user_id, [message.id for message in messages]))
