"""Folds the messages that have left a conversation's window into its summary, which keeps a fixed size."""

from datetime import datetime

from fast_memory import observability, prompts
from fast_memory.domain.conversation import MOST_ATTEMPTS, WINDOW_MESSAGES, needs_summary, retry_time, window
from fast_memory.domain.fields import clip
from fast_memory.domain.records import LAST_POSITION, Message, Progress, User, now, zone_of
from fast_memory.domain.secrets import mask_secrets
from fast_memory.errors import Interrupted, ModelUnavailable, RateLimited, UnusableReply
from fast_memory.knowledge.profile import Profile
from fast_memory.operations import model_calls
from fast_memory.operations.transcript import latest_of, progress_of
from fast_memory.operations.writer import changing
from fast_memory.service import Service
from fast_memory.sql import Statement, sql

_BATCH_MESSAGES = 400
_BATCH_BYTES = 60_000
_FEWEST_MESSAGES = 4


def summarise(service: Service, user_id: str, session_id: str) -> None:
    """Takes one step. If more is left, the conversation stays due."""
    names, profile = {"user_id": user_id, "session_id": session_id}, service.profile
    row, progress_row = service.database.run(sql("users.get", user_id=user_id), progress_of(user_id, session_id))
    user, progress = row.first(User), Progress.model_validate_json(progress_row[0])
    if user is None:
        return

    def due(at: datetime | None, attempts: int = 0) -> Statement:
        return sql("conversations.summarise_at", **names, at=at, attempts=attempts)

    unsummarised = sql(
        "messages.page", **names, after=progress.summary_through, limit=_BATCH_MESSAGES, most_bytes=_BATCH_BYTES
    )
    page, latest = service.database.run(
        unsummarised, latest_of(user_id, session_id, WINDOW_MESSAGES, profile.budgets.window * 2)
    )
    batch = _due_messages(page.all(Message), latest.all(Message), progress, profile)
    if not batch:
        service.database.run(due(None, progress.summary_attempts))
        return
    try:
        summary = _ask(service, user, progress.summary, [m for m in batch if not (m.flagged or m.sensitive)])
        with changing(service, user_id, progress_of(**names), unsummarised, secret=user.secret) as (writer, read):
            if read[0].value()["summary"] != progress.summary or read[1][: len(batch)] != page[: len(batch)]:
                return
            save = sql("conversations.save_summary", **names, summary=summary, through=batch[-1].position)
            writer.then(save, due(writer.now if len(batch) == len(page) else None), visible=True)
            writer.commit()
    except (ModelUnavailable, RateLimited) as error:
        observability.note_error(error)
        # An unusable reply counts towards giving up. An outage is waited out.
        attempts = progress.summary_attempts + isinstance(error, UnusableReply)
        service.database.run(due(retry_time(MOST_ATTEMPTS, now()), attempts))
    except Interrupted:
        return


def _due_messages(page: list[Message], latest: list[Message], progress: Progress, profile: Profile) -> list[Message]:
    has_failed = progress.summary_attempts >= MOST_ATTEMPTS  # until it is retried
    if has_failed or not needs_summary(progress.unsummarised, progress.unsummarised_bytes, profile):
        return []
    # Half a window is left out, so that the next summary is not due at the very next message.
    kept = window(latest, profile.budgets.window // 2)
    end = kept[0].position if kept else LAST_POSITION
    if profile.extraction.policy != "session_end" and progress.first_pending is not None:
        end = min(end, progress.first_pending)  # distilling may yet restrict them
    batch = [message for message in page if message.position < end]
    return batch if len(batch) >= min(_FEWEST_MESSAGES, len(page)) else []


def _ask(service: Service, user: User, so_far: str | None, messages: list[Message]) -> str | None:
    assert service.model
    if not messages:
        return so_far
    tokens = service.profile.budgets.summary
    request = service.model.request(prompts.summary(so_far, messages, tokens, zone_of(user)))
    summary = model_calls.complete(service, user, request).text.strip()
    if not summary:
        raise UnusableReply("the summary is empty")
    return clip(mask_secrets(summary), tokens * 4)
