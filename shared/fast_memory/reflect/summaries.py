"""Folds the messages that have left a conversation's window into its summary, which keeps a fixed size."""

from datetime import datetime, timedelta

from fast_memory import observability
from fast_memory.adapters.statements import Read, SqlFile, Statement
from fast_memory.conversations.schedule import MOST_ATTEMPTS, needs_summary, read_progress, retry_time
from fast_memory.conversations.window import WINDOW_MESSAGES, window
from fast_memory.errors import Interrupted, ModelUnavailable, RateLimited, UnusableReply
from fast_memory.guards.secrets import mask_secrets
from fast_memory.knowledge.profile import Profile
from fast_memory.limits import TOKEN_BYTES, clip
from fast_memory.llm.calls import ask_model
from fast_memory.mentions.view import shown_messages
from fast_memory.records.rows import LAST_POSITION, Message, Progress, User, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.reflect.prompts import summary_prompt
from fast_memory.service import Service
from fast_memory.store.messages import message_page, read_latest
from fast_memory.store.users import read_user
from fast_memory.store.write import resuming

_sql = SqlFile(__file__)
_BATCH_MESSAGES = 400
_BATCH_BYTES = 60_000
_FEWEST_MESSAGES = 4


def summarise(service: Service, user_id: str, session_id: str) -> None:
    """Takes one step. If more is left, the conversation stays due."""
    stored_user, stored_progress = read_user(user_id), read_progress(user_id, session_id)
    service.database.run(stored_user, stored_progress)
    user, progress, profile = stored_user.result, stored_progress.result, service.profile
    if user is None:
        return

    def due(at: datetime | None, attempts: int = 0) -> Statement:
        return _sql("summarise_at", user_id=user_id, session_id=session_id, at=at, attempts=attempts)

    after = progress.summary_through
    if progress.summary_is_stale:  # facts change often, so a long conversation is not read again from its start
        recent = read_latest(Scope.everything(user_id), session_id, limit=_BATCH_MESSAGES, most_bytes=_BATCH_BYTES)
        after = min((message.position for message in service.database.get(recent)), default=0) - 1

    def read_unsummarised(scope: Scope) -> Read[list[Message]]:
        bounds = {"after": after, "limit": _BATCH_MESSAGES, "most_bytes": _BATCH_BYTES}
        return message_page(scope, session_id, **bounds).all(Message)

    everything = Scope.everything(user_id)
    page, readable = read_unsummarised(everything), read_unsummarised(Scope(user_id, every_agent=True, sensitive=False))
    half_a_window = profile.budgets.window * TOKEN_BYTES // 2
    latest = read_latest(everything, session_id, limit=WINDOW_MESSAGES, most_bytes=half_a_window)
    service.database.run(page, readable, latest)
    batch = _due_messages(page.result, latest.result, progress, profile)
    if not batch:
        service.database.run(due(None, progress.summary_attempts))
        return
    through = batch[-1].position
    try:
        started = utc_now()
        messages = [_for_any_agent(message) for message in readable.result if message.position <= through]
        summary = _ask(service, user, progress.summary, shown_messages(messages, started, outdated="cut"))
        progress_now, page_now = read_progress(user_id, session_id), read_unsummarised(everything)
        with resuming(service, user, progress_now, page_now) as write:
            if progress_now.result.summary != progress.summary or page_now.result[: len(batch)] != batch:
                return
            save = _sql("save", user_id=user_id, session_id=session_id, summary=summary, through=through, now=started)
            write.add(save, due(write.now if len(batch) == len(page.result) else None), visible=True)
            write.commit()
    except (ModelUnavailable, RateLimited) as error:
        observability.note_error(error)
        # An unusable reply counts towards giving up. An outage is waited out.
        allowed_at = utc_now() + timedelta(seconds=error.retry_after or 0)
        attempts = progress.summary_attempts + isinstance(error, UnusableReply)
        service.database.run(due(max(retry_time(MOST_ATTEMPTS, utc_now()), allowed_at), attempts))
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
        end = min(end, progress.first_pending)  # extraction may yet restrict them
    batch = [message for message in page if message.position < end]
    return batch if len(batch) >= min(_FEWEST_MESSAGES, len(page)) else []


def _for_any_agent(message: Message) -> Message:
    """Whoever may read the message may read the summary, so a sentence that is one agent's alone stays out."""
    ties = [tie.but(withheld=True) if tie.agent_id not in (None, message.agent_id) else tie for tie in message.ties]
    return message.but(ties=ties)


def _ask(service: Service, user: User, so_far: str | None, messages: list[Message]) -> str | None:
    if not messages:
        return so_far
    tokens = service.profile.budgets.summary
    summary = ask_model(
        service, user, summary_prompt(so_far, messages, tokens, zone_of(user)), background=True
    ).text.strip()
    if not summary:
        raise UnusableReply("the summary is empty")
    return clip(mask_secrets(summary), tokens * TOKEN_BYTES)
