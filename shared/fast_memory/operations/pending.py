"""The record of a conversation's pending messages: who is working on them, and when they are next due."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from fast_memory import observability
from fast_memory.domain.conversation import MOST_ATTEMPTS, extraction_time, needs_summary, retry_time
from fast_memory.domain.records import Message, Progress, now
from fast_memory.errors import ModelUnavailable, RateLimited, UnusableReply
from fast_memory.operations.writer import Writer
from fast_memory.service import Service
from fast_memory.sql import sql

_MOST_OUTAGES = 20  # about nine hours of retries
_LEASE = timedelta(seconds=45)


@contextmanager
def leased(service: Service, user_id: str, session_id: str) -> Iterator[bool]:
    """The lease saves paying for the same call twice. Correctness rests on the checks made when a result is stored."""
    names = {"user_id": user_id, "session_id": session_id, "until": now() + _LEASE}
    taken, exists = service.database.run(
        sql("conversations.lease", **names, now=now()), sql("conversations.exists", **names), durable=False
    )
    try:
        yield bool(taken or not exists)
    finally:
        if taken:
            service.database.run(sql("conversations.release", **names), durable=False)


def _mark(writer: Writer, batch: list[Message], state: str) -> None:
    positions = [message.position for message in batch]
    writer.then(
        sql("messages.set_extraction", user_id=writer.user_id, positions=positions, extraction=state), visible=True
    )


def record_success(writer: Writer, session_id: str, batch: list[Message], before: Progress, progress: Progress) -> None:
    profile, names = writer.service.profile, {"user_id": writer.user_id, "session_id": session_id}
    asked_again = progress.extract_at != before.extract_at and (progress.extract_at or writer.now) <= writer.now
    at = extraction_time(progress.pending - len(batch), asked_again or len(batch) < before.pending, profile, writer.now)
    if batch:
        _mark(writer, batch, "done")
    writer.then(sql("conversations.extract_at", **names, at=at, attempts=0))
    if needs_summary(progress.unsummarised, progress.unsummarised_bytes, profile):
        writer.then(sql("conversations.ask_for_summary", **names, now=writer.now))
    writer.commit()


def record_failure(
    writer: Writer, session_id: str, batch: list[Message], progress: Progress, error: ModelUnavailable | RateLimited
) -> None:
    attempts = progress.attempts + 1
    at = retry_time(attempts, writer.now)
    if isinstance(error, RateLimited):
        attempts, at = progress.attempts, writer.now + timedelta(seconds=error.retry_after or 0)
    elif attempts >= (MOST_ATTEMPTS if isinstance(error, UnusableReply) else _MOST_OUTAGES):
        _mark(writer, batch, "failed")
        observability.count("FailedMessages", len(batch))
        # What is behind it goes one message at a time, until one gets through.
        attempts, at = MOST_ATTEMPTS - 1 if progress.pending > len(batch) else 0, writer.now
    writer.then(
        sql("conversations.extract_at", user_id=writer.user_id, session_id=session_id, at=at, attempts=attempts)
    )
    writer.commit()
