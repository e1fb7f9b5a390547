"""The record of a conversation's pending messages: who is working on them, and when they are next due."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from fast_memory import observability
from fast_memory.adapters.statements import Read, SqlFile
from fast_memory.conversations.forgotten_keys import lift_bars
from fast_memory.conversations.schedule import (
    MOST_ATTEMPTS,
    ask_for_summary,
    extraction_time,
    needs_summary,
    retry_time,
)
from fast_memory.errors import ModelUnavailable, RateLimited, UnusableReply
from fast_memory.records.rows import Message, Progress
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.write import Write

_sql = SqlFile(__file__)
_MOST_OUTAGES = 20  # about nine hours of retries
_LEASE = timedelta(seconds=45)


def read_pending(user_id: str, session_id: str, limit: int) -> Read[list[Message]]:
    """With their flagged sentences withheld: the extracting model would read any instructions in them."""
    return _sql("pending", **Scope(user_id, every_agent=True).parameters, session_id=session_id, limit=limit).all(
        Message
    )


@contextmanager
def leased(service: Service, user_id: str, session_id: str) -> Iterator[bool]:
    """The lease saves paying for the same call twice. Correctness rests on the checks made when a result is stored."""
    names = {"user_id": user_id, "session_id": session_id, "until": utc_now() + _LEASE}
    taken, exists = _sql("lease", **names, now=utc_now()).reading(bool), _sql("exists", **names).reading(bool)
    service.database.run(taken, exists, durable=False)
    try:
        yield taken.result or not exists.result
    finally:
        if taken.result:
            service.database.run(_sql("release", **names), durable=False)


def _mark(write: Write, batch: list[Message], state: str) -> None:
    positions = [message.position for message in batch]
    write.add(_sql("set_extraction", user_id=write.user_id, positions=positions, extraction=state), visible=True)


def record_success(write: Write, session_id: str, batch: list[Message], before: Progress, progress: Progress) -> None:
    profile, names = write.service.profile, {"user_id": write.user_id, "session_id": session_id}
    asked_again = progress.extract_at != before.extract_at and (progress.extract_at or write.now) <= write.now
    was_cut_short = len(batch) < before.pending
    at = extraction_time(progress.pending - len(batch), asked_again or was_cut_short, profile, write.now)
    if batch:
        _mark(write, batch, "done")
        write.add(lift_bars(write.user_id))
    write.add(_sql("extract_at", **names, at=at, attempts=0))
    if needs_summary(progress.unsummarised, progress.unsummarised_bytes, profile):
        write.add(ask_for_summary(write.user_id, session_id, write.now))


def record_failure(
    write: Write, session_id: str, batch: list[Message], progress: Progress, error: ModelUnavailable | RateLimited
) -> None:
    attempts = progress.attempts + 1
    at = retry_time(attempts, write.now)
    if isinstance(error, RateLimited):
        attempts, at = progress.attempts, write.now + timedelta(seconds=error.retry_after or 0)
    elif attempts >= (MOST_ATTEMPTS if isinstance(error, UnusableReply) else _MOST_OUTAGES):
        _mark(write, batch, "failed")
        observability.count("FailedMessages", len(batch))
        # What is behind it goes one message at a time, until one gets through.
        attempts, at = MOST_ATTEMPTS - 1 if progress.pending > len(batch) else 0, write.now
    write.add(_sql("extract_at", user_id=write.user_id, session_id=session_id, at=at, attempts=attempts))
