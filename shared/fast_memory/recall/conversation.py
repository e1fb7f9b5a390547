"""The present conversation as a prompt holds it: a summary, and the window of its last messages."""

from dataclasses import dataclass, field
from functools import cached_property

from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.conversations.schedule import needs_summary, read_progress
from fast_memory.conversations.window import WINDOW_MESSAGES, window
from fast_memory.knowledge.entries import Said
from fast_memory.limits import TOKEN_BYTES, clip
from fast_memory.mentions.view import shown_messages
from fast_memory.records.rows import ForgetPreview, Message
from fast_memory.records.scope import Scope
from fast_memory.records.ties import Tie
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.messages import read_latest

_sql = SqlFile(__file__)
_BYTES_FOR_FOLLOW_UPS = 8_000  # so that one long reply does not hide the question that named an entry


@dataclass
class Conversation:
    summary: str | None = None
    window: list[Message] = field(default_factory=list)
    forget_preview: ForgetPreview | None = None
    wants_summary: bool = False
    loans: list[Tie] = field(default_factory=list, kw_only=True)  # of the latest messages
    latest: list[Message] = field(default_factory=list)  # oldest first, and further back than a small window

    def before(self, question: str) -> list[Said]:
        """A caller may have stored the question already."""
        said = [Said(message.role, message.content) for message in self.latest]
        return said[:-1] if said[-1:] == [("user", question)] else said


class ConversationReader:
    """Let `reads` travel with a search. `before` is the position of the question itself."""

    def __init__(self, service: Service, scope: Scope, session_id: str, before: int) -> None:
        self._service, self._before, self._as_of = service, before, scope.as_of
        most_bytes = max(service.profile.budgets.window * TOKEN_BYTES, _BYTES_FOR_FOLLOW_UPS)
        self._progress = read_progress(scope.user_id, session_id)
        self._latest = read_latest(
            scope.unfiltered(), session_id, limit=WINDOW_MESSAGES, most_bytes=most_bytes, before=before
        )
        for_another = _sql("summary_is_for_another_agent", **scope.parameters, session_id=session_id)
        self._summary_is_withheld = for_another.reading(Rows.value)
        self.reads = (self._progress, self._latest, self._summary_is_withheld)

    @cached_property
    def conversation(self) -> Conversation:
        progress, profile = self._progress.result, self._service.profile
        is_stale = needs_summary(progress.unsummarised, progress.unsummarised_bytes, profile)
        wants_summary = (
            bool(self._service.model) and is_stale and progress.summarise_at is None and not progress.pending
        )
        summary = None
        if progress.summary and not (self._summary_is_withheld.result or self._as_of):
            summary = clip(progress.summary, profile.budgets.summary * TOKEN_BYTES)
        at = self._as_of or utc_now()
        loans = [tie for message in self._latest.result for tie in message.ties if tie.space]
        latest = shown_messages(self._latest.result, at, outdated="mark")
        recent = window(latest, profile.budgets.window)
        return Conversation(summary, recent, progress.forget_preview, wants_summary, latest[::-1], loans=loans)

    @property
    def positions(self) -> list[int]:
        """Of the messages that the prompt holds anyway."""
        return [self._before, *(message.position for message in self.conversation.window)]
