"""The rows that Postgres holds."""

from datetime import datetime
from typing import Any, Literal, Self, cast
from zoneinfo import ZoneInfo

from pydantic import Field

from fast_memory import replies
from fast_memory.records.base import Record
from fast_memory.records.ids import digest, new_id
from fast_memory.records.ties import Tie
from fast_memory.records.times import Moment
from fast_memory.text.comparing import plain

UNPLACED = -1
FORMAT = 3  # of a user's rows
FORMAT_WITH_TIES = 2
TEMPORARY_SUFFIX = ".temporary"
ASKED_TO_FORGET = "the user asked to have it forgotten"
ONLY_SENTENCES = "the user asked to have what they said about this forgotten"  # it stands for them, and is no fact
LAST_POSITION = 2**31 - 1
BLOCK_SIZE = 512  # positions to a block of the posting lists


MessageName = tuple[str, str]  # its conversation and its id


class CatalogState(Record):
    """Which catalog is in use. With no `version`, it is the folder's."""

    version: str | None = None
    entries: int = 0
    published_at: str | None = None
    embedded: str | None = None  # the version and the model whose vectors are complete


class User(Record):
    user_id: str
    secret: str = Field(repr=False)
    revision: int
    next_position: int
    timezone: str | None
    has_cache: bool = False
    has_forgotten: bool = False
    has_messages: bool = False
    stale_cache: bool = False
    embedded_through: int = 0
    packed_through: int = 0
    packed_revision: int = 0
    room_through: int = 0
    format: int = FORMAT
    upgraded_through: int = -1
    generation: str | None = None
    created_at: Moment | None = None
    next_expiry: Moment | None = None
    spaces: "tuple[User, ...]" = ()  # those that were read with it, for one request
    catalog: CatalogState | None = None  # read with `next_expiry`, so that a cached answer takes one query


def zone_of(user: User | None, asked_for: str | None = None) -> ZoneInfo:
    return ZoneInfo(asked_for or (user and user.timezone) or "UTC")


class Source(Record):
    """Words of a message that a memory was drawn from."""

    session_id: str
    message_id: str
    quote: str

    @property
    def message_name(self) -> MessageName:
        return self.session_id, self.message_id


class Memory(Record):
    id: str = Field(default_factory=new_id)
    slot: str = ""
    position: int = UNPLACED
    status: replies.Status = "active"
    content: str
    key: str | None = None
    value: str | int | float | None = None
    unit: str | None = None
    kind: replies.Kind = "fact"
    category: str | None = None
    subject: str | None = None
    agent_id: str | None = None
    importance: float = 0.5
    confidence: float = 1.0
    pinned: bool = False
    sensitive: bool = False
    series: bool = False
    source: replies.Source = "user"
    knowledge_keys: list[str] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)
    flag_reason: str | None = None
    supersedes: str | None = None
    quote: str | None = None
    sources: list[Source] = Field(default_factory=list)
    stated_directly: bool = False
    times_observed: int = 1
    observed_at: Moment
    last_observed_at: Moment
    expires_at: Moment | None = None
    created_at: Moment
    updated_at: Moment
    happened_at: Moment | None = None
    ended_at: Moment | None = None
    refined: bool = False
    aliases: list[str] = Field(default_factory=list)
    by_subject: bool = False
    erase_at: Moment | None = None
    untied: bool = False
    watch: str | None = None

    @property
    def is_event(self) -> bool:
        return self.kind == "event" and not self.series

    @property
    def dated_at(self) -> datetime:
        """The date that it is shown and ranked under. Among facts without a key, the one last said is the latest."""
        if self.is_event:
            return self.happened_at or self.observed_at
        return self.observed_at if self.key or self.is_past else self.last_observed_at

    @property
    def is_only_its_sentences(self) -> bool:
        """What a guard holds is no fact yet, so its words mean nothing in other messages."""
        return self.status == "flagged" and self.flag_reason != ASKED_TO_FORGET

    @property
    def is_restricted(self) -> bool:
        return self.is_delicate or bool(self.agent_id)

    @property
    def is_delicate(self) -> bool:
        """Restricted for what it says, and not merely for being one agent's."""
        return bool(self.sensitive or self.erase_at or self.status == "flagged")

    @property
    def reaches_far(self) -> bool:
        """Whether sentences far from its sources are withheld or outdated with it."""
        return bool(self.is_restricted or self.outdated_at) and not self.is_only_its_sentences

    @property
    def outdated_at(self) -> datetime | None:
        """From when a sentence that states it no longer holds."""
        if self.is_event and not self.is_past:
            return None
        ended = None if self.refined else self.ended_at
        return min(filter(None, (ended, self.expires_at)), default=None)

    @property
    def fact_key(self) -> str | None:
        return fact_key(self.key, self.subject) if self.key else None

    @property
    def is_past(self) -> bool:
        return self.status in ("superseded", "retired")

    @property
    def age_order(self) -> tuple[bool, datetime, int]:
        """Sorts the versions of one fact, oldest first."""
        return not self.is_past, self.last_observed_at, self.position

    def has_expired(self, at: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= at

    def slotted(self) -> Self:
        """In the slot that its fields call for. Memories in one slot are versions of one fact."""
        whose = (self.subject and plain(self.subject), self.agent_id)
        if self.status == "flagged":  # apart from the real slot, so that it replaces nothing
            slot = digest("flagged", *whose, self.key, plain(self.content))
        elif self.is_event:  # so that it replaces no other
            slot = digest(
                "event", *whose, self.key, plain(self.content), self.happened_at and self.happened_at.timestamp()
            )
        elif self.key is None:
            slot = digest("text", *whose, plain(self.content))
        else:
            slot = digest("key", *whose, self.key, self.observed_at.timestamp() if self.series else None)
        return self.but(slot=slot)

    def public(self) -> replies.Memory:
        return cast(replies.Memory, self.model_dump(mode="json", exclude=_INTERNAL))


_INTERNAL = {"slot", "position", "sources", "stated_directly", "refined", "by_subject", "untied", "watch"}


def fact_key(key: str, subject: str | None) -> str:
    """What a forget by key looks for in rows that hold no text."""
    return digest("fact", plain(subject or ""), key.removesuffix(TEMPORARY_SUFFIX))


class Message(Record):
    session_id: str
    id: str = Field(default_factory=new_id)
    position: int = UNPLACED
    parts: int = 1
    role: replies.Role
    name: str | None = None
    content: str
    agent_id: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    sensitive: bool = False
    flagged: bool = False
    approved: bool = False
    extraction: Literal["pending", "done", "failed", "never"] = "never"
    created_at: Moment
    ties: list[Tie] = Field(default_factory=list)  # only where the read asked for them

    @property
    def full_id(self) -> MessageName:
        return self.session_id, self.id

    @property
    def tombstone(self) -> str:
        return digest("message", self.session_id, self.id)


class ForgetPreview(Record):
    turn_id: str
    ids: list[str]


class Progress(Record):
    """Where one conversation's background work stands."""

    summary: str | None
    summary_through: int
    summary_is_stale: bool  # it is then given as none
    reserved_until: Moment | None
    extract_at: Moment | None
    summarise_at: Moment | None
    attempts: int
    summary_attempts: int
    forget_preview: ForgetPreview | None
    pending: int
    first_pending: int | None
    unsummarised: int
    unsummarised_bytes: int
