"""Appends messages to a conversation, once each, and schedules the background work that they call for."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pydantic_core import to_json

from fast_memory.domain.admission import screen_message
from fast_memory.domain.conversation import asks_to_remember, extraction_time, needs_summary
from fast_memory.domain.mentions import Phrases, is_telling
from fast_memory.domain.records import LAST_POSITION, Message, Progress, now
from fast_memory.domain.resolution import Observation
from fast_memory.knowledge.profile import Profile
from fast_memory.operations.writer import Writer
from fast_memory.sql import Rows, Statement, sql

_JUST_NOW = timedelta(seconds=1)


def progress_of(user_id: str, session_id: str) -> Statement:
    return sql("conversations.progress", user_id=user_id, session_id=session_id)


def latest_of(user_id: str, session_id: str, limit: int, most_bytes: int, before: int = LAST_POSITION) -> Statement:
    return sql(
        "messages.latest", user_id=user_id, session_id=session_id, before=before, limit=limit, most_bytes=most_bytes
    )


def ending_of(user_id: str, messages: list[Message]) -> Statement:
    """The values that will expire and, if these messages are old, those that have been replaced since."""
    moment = now()
    earliest = min((message.created_at for message in messages), default=moment)
    return sql("memories.ending", user_id=user_id, since=earliest if earliest < moment - _JUST_NOW else None)


class EndingValues:
    """Takes the result of `ending_of`."""

    def __init__(self, rows: Rows) -> None:
        self._ends_at = {value: datetime.fromisoformat(at) for value, at in rows.values()}
        self._phrases = Phrases(filter(is_telling, self._ends_at))

    def mark(self, message: Message) -> Message:
        """A message is outdated from when the first value that it states ends."""
        if message.outdated_at or not self._phrases:
            return message
        ends = (self._ends_at[value] for *_, value in self._phrases.find(message.content))
        first = min((end for end in ends if message.created_at < end), default=None)
        return message.but(outdated_at=first) if first else message


@dataclass
class Appended:
    stored: int = 0  # the messages that were new
    held: list[Observation] = field(default_factory=list)  # flagged memories, for the caller to store
    asks_to_remember: bool = False


class Transcript:
    """Screens the messages before the lock is taken. `reads` travel with the lock, and `append` takes their result.

    A write to many conversations reads `ending` once, and gives it to each.
    """

    def __init__(
        self,
        user_id: str,
        session_id: str,
        messages: list[Message],
        profile: Profile,
        *,
        extract_all: bool = False,
        ending: EndingValues | None = None,
    ) -> None:
        self._user_id, self._session_id, self._profile = user_id, session_id, profile
        self._only_if_asked = profile.extraction.policy == "explicit" and not extract_all
        moment = now()
        screened = (screen_message(message, profile, moment) for message in messages)
        self._screened = [(message, held) for message, held in screened if message.content.strip()]
        self._ending = ending
        self._tombstones = [message.tombstone for message, _ in self._screened]

    @property
    def messages(self) -> list[Message]:
        return [message for message, _ in self._screened]

    def reads(self) -> list[Statement]:
        wanted = list(zip((message.id for message in self.messages), self._tombstones, strict=True))
        return [
            sql("messages.seen", user_id=self._user_id, session_id=self._session_id, rows=to_json(wanted)),
            latest_of(self._user_id, self._session_id, limit=1, most_bytes=0),
            progress_of(self._user_id, self._session_id),
            *([] if self._ending else [ending_of(self._user_id, self.messages)]),
        ]

    def append(self, writer: Writer, read: list[Rows], *, ended: bool = False) -> Appended:
        seen, previous = set(read[0].values()), read[1].first(Message)
        appended, added = Appended(), []
        ending = self._ending or EndingValues(read[3])
        for (message, held), tombstone in zip(self._screened, self._tombstones, strict=True):
            if tombstone in seen:
                continue
            seen.add(tombstone)
            if message.role == "assistant" and previous:
                message = as_reply_to(previous, message)
            message = ending.mark(message)
            if message.extraction == "pending":
                asks = asks_to_remember(message)
                appended.asks_to_remember |= asks
                message = message.but(extraction="never") if self._only_if_asked and not asks else message
            writer.add_message(message)
            appended.stored += 1
            appended.held += [Observation(held)] if held else []
            added.append(previous := message)
        self._schedule(writer, Progress.model_validate_json(read[2][0]), added, ended or appended.asks_to_remember)
        return appended

    def _schedule(self, writer: Writer, progress: Progress, added: list[Message], at_once: bool) -> None:
        pending = sum(message.extraction == "pending" for message in added)
        if not (added or (at_once and progress.pending)):
            return
        # A batch that is due, or being worked on, does not count towards the next.
        waiting = progress.pending if at_once else progress.pending % self._profile.extraction.every
        extract_at = extraction_time(waiting + pending, at_once, self._profile, writer.now)
        size = progress.unsummarised_bytes + sum(len(message.content.encode()) for message in added)
        # Messages that are stored without extraction cost no model call, until someone asks for their conversation.
        summarise = pending > 0 and needs_summary(progress.unsummarised + len(added), size, self._profile)
        writer.then(
            sql(
                "conversations.schedule",
                user_id=self._user_id,
                session_id=self._session_id,
                extract_at=extract_at,
                summarise_at=writer.now if summarise else None,
                now=writer.now,
            )
        )
        newly_due = extract_at == writer.now or (summarise and progress.summarise_at is None)
        writer.wakes_worker |= newly_due and writer.service.model is not None


def as_reply_to(question: Message, reply: Message) -> Message:
    """A reply often repeats what it answers, or goes on from the reply before it, so it is as restricted."""
    if question.flagged and not reply.approved:
        return reply.but(flagged=True, extraction="never")
    return reply.but(sensitive=True) if question.sensitive else reply
