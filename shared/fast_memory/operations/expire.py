"""The schedule's work: delete what has expired, apply the profile's retention, and wake users with work that is due.

It goes in bounded batches, each its own transaction, and keeps no state: the next run finds whatever is left.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic_core import to_json

from fast_memory import deadline, observability
from fast_memory.domain.records import Message, now
from fast_memory.errors import Interrupted
from fast_memory.knowledge.profile import Retention
from fast_memory.operations.writer import Writer, changing
from fast_memory.replies import Expired
from fast_memory.service import Service
from fast_memory.sql import Rows, sql

BATCH = 500
_MOST_WOKEN = 2_000
_SECONDS_FOR_A_BATCH = 3

Count = Literal["memories", "versions", "messages", "evicted"]


def expire(service: Service) -> Expired:
    report: Expired = {"memories": 0, "versions": 0, "messages": 0, "evicted": 0, "woken": 0, "complete": False}
    with deadline.within(deadline.remaining() / 2):
        report["woken"] = _wake_users(service)
    report["complete"] = all(_apply(service, *rule, report) for rule in _rules(service.profile.retention, now()))
    observability.note(**report)
    return report


def _rules(retention: Retention, moment: datetime) -> Iterator[tuple[str, Count, dict[str, Any]]]:
    """Each rule names two statements: one finds the users that it touches, the other one user's rows."""
    yield "expired", "memories", {"now": moment}
    if retention.history_days:
        yield "old_history", "versions", {"before": moment - timedelta(days=retention.history_days)}
    if retention.messages_days or retention.messages_until_distilled:
        before = moment - timedelta(days=retention.messages_days) if retention.messages_days else None
        yield "old_messages", "messages", {"before": before, "distilled": retention.messages_until_distilled}
    if retention.max_extracted_memories:
        yield "over_the_cap", "evicted", {"now": moment, "cap": retention.max_extracted_memories}


def _apply(service: Service, rule: str, count: Count, parameters: dict[str, Any], report: Expired) -> bool:
    """False if time ran out first."""
    while users := service.database.run(sql(f"across_users.with_{rule}", **parameters, limit=BATCH))[0].values():
        for user_id in users:
            if deadline.remaining() < _SECONDS_FOR_A_BATCH:
                return False
            due = sql(f"retention.{rule}", **parameters, user_id=user_id, limit=BATCH)
            with suppress(Interrupted), changing(service, user_id, due) as (writer, (rows,)):
                if count == "messages":
                    _delete_messages(writer, rows, parameters["before"])
                else:
                    _delete_memories(writer, rows)
                writer.commit()
                report[count] += len(rows)
    return True


def _delete_memories(writer: Writer, rows: Rows) -> None:
    for memory in writer.load(rows):
        writer.delete(memory)
        if memory.key and memory.status == "active":
            writer.bury(memory.slot, memory.last_observed_at)


def _delete_messages(writer: Writer, rows: Rows, too_old_before: datetime | None) -> None:
    messages = rows.all(Message)
    for message in messages:
        writer.delete_message(message)
    if too_old := [(m.session_id, m.position) for m in messages if too_old_before and m.created_at < too_old_before]:
        writer.then(sql("retention.drop_summaries", user_id=writer.user_id, rows=to_json(too_old)))
    sessions = list({message.session_id for message in messages})
    writer.then(sql("conversations.delete_empty", user_id=writer.user_id, session_ids=sessions))


def _wake_users(service: Service) -> int:
    """Picks up idle conversations, retries, and anything that the queue lost."""
    moment, users = now(), {}
    if service.model:
        find_due = sql("across_users.with_due_conversations", now=moment, limit=_MOST_WOKEN)
        due = service.database.run(find_due)[0].values()
        users = dict(due)
        oldest = datetime.fromisoformat(due[0][1]) if due else moment
        observability.count("BacklogAgeSeconds", (moment - oldest).total_seconds())
    if service.embedder:
        unembedded = sql("across_users.with_unembedded", now=moment, model=service.embedding_model, limit=_MOST_WOKEN)
        users |= dict.fromkeys(service.database.run(unembedded)[0].values())
    observability.count("Backlog", len(users))
    for woken, user_id in enumerate(users):
        if deadline.remaining() <= 0:
            return woken
        service.queue.wake(user_id)
    return len(users)
