"""When a conversation is due for extraction or a summary."""

from datetime import datetime, timedelta

from fast_memory.adapters.statements import Read, SqlFile, Statement
from fast_memory.conversations.window import MESSAGE_OVERHEAD_BYTES
from fast_memory.knowledge.profile import Profile
from fast_memory.limits import TOKEN_BYTES
from fast_memory.records.rows import Message, Progress
from fast_memory.records.times import utc_now
from fast_memory.store.write import Write

MOST_ATTEMPTS = 4  # then background work counts as failed
_FEWEST_TO_SUMMARISE = 8  # or every long reply would cost a summary
_sql = SqlFile(__file__)


def read_progress(user_id: str, session_id: str) -> Read[Progress]:
    return _sql("progress", user_id=user_id, session_id=session_id, now=utc_now()).one(Progress)


def ask_for_summary(user_id: str, session_id: str, now: datetime) -> Statement:
    return _sql("ask_for_summary", user_id=user_id, session_id=session_id, now=now)


def schedule_work(write: Write, session_id: str, progress: Progress, added: list[Message], at_once: bool) -> bool:
    """Records the work that new messages call for. True if some of it is due now."""
    profile = write.service.profile
    pending = sum(message.extraction == "pending" for message in added)
    if not (added or (at_once and progress.pending)):
        return False
    # A batch that is due, or being worked on, does not count towards the next.
    waiting = progress.pending if at_once else progress.pending % profile.extraction.every
    extract_at = extraction_time(waiting + pending, at_once, profile, write.now)
    size = progress.unsummarised_bytes + sum(len(message.content.encode()) for message in added)
    # Messages that are stored without extraction cost no model call, until someone asks for their conversation.
    summarise = pending > 0 and needs_summary(progress.unsummarised + len(added), size, profile)
    times = {"extract_at": extract_at, "summarise_at": write.now if summarise else None, "now": write.now}
    write.add(_sql("schedule", user_id=write.user_id, session_id=session_id, **times))
    return extract_at == write.now or (summarise and progress.summarise_at is None)


def needs_summary(messages: int, content_bytes: int, profile: Profile) -> bool:
    """Whether what no summary covers has outgrown the window."""
    outgrown = content_bytes + messages * MESSAGE_OVERHEAD_BYTES > profile.budgets.window * TOKEN_BYTES
    return profile.budgets.summary > 0 and messages >= _FEWEST_TO_SUMMARISE and outgrown


def extraction_time(pending: int, at_once: bool, profile: Profile, now: datetime) -> datetime | None:
    rules = profile.extraction
    if not pending:
        return None
    if at_once or rules.policy in ("every_turn", "explicit") or (rules.policy == "every_n" and pending >= rules.every):
        return now
    return now + timedelta(minutes=rules.idle_minutes)


def retry_time(attempts: int, now: datetime) -> datetime:
    return now + timedelta(seconds=min(2**attempts, 3_600))


def reserve(user_id: str, session_id: str, until: datetime | None) -> Statement:
    """Keeps the worker from extracting, while a request does."""
    return _sql("reserve", user_id=user_id, session_id=session_id, until=until)
