"""The rows that Postgres holds."""

from datetime import datetime
from typing import Any, Literal, Self, cast
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

from fast_memory import replies
from fast_memory.records.ids import digest, new_id
from fast_memory.records.times import Moment
from fast_memory.text.comparing import plain

UNPLACED = -1
LAST_POSITION = 2**31 - 1
BLOCK_SIZE = 512  # positions to a block of the posting lists


MessageName = tuple[str, str]  # its conversation and its id


class Record(BaseModel):
    # Unknown columns are ignored, so that this code still runs on the next release's schema.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class User(Record):
    user_id: str
    secret: str = Field(repr=False)
    revision: int
    next_position: int
    timezone: str | None
    has_cache: bool = False
    has_forgotten: bool = False
    has_messages: bool = False
    embedded_through: int = 0
    next_expiry: Moment | None = None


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
        elif self.key is None:
            slot = digest("text", *whose, plain(self.content))
        else:
            slot = digest("key", *whose, self.key, self.observed_at.timestamp() if self.series else None)
        return self.but(slot=slot)

    def public(self) -> replies.Memory:
        return cast(
            replies.Memory, self.model_dump(mode="json", exclude={"slot", "position", "sources", "stated_directly"})
        )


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
    outdated_at: Moment | None = None
    extraction: Literal["pending", "done", "failed", "never"] = "never"
    created_at: Moment

    @property
    def full_id(self) -> MessageName:
        return self.session_id, self.id

    @property
    def tombstone(self) -> str:
        return digest("message", self.session_id, self.id)

    def public(self) -> replies.Message:
        return cast(replies.Message, self.model_dump(mode="json", exclude={"position", "parts", "approved"}))


class ForgetPreview(Record):
    turn_id: str
    ids: list[str]


class Progress(Record):
    """Where one conversation's background work stands."""

    summary: str | None
    summary_through: int
    extract_at: Moment | None
    summarise_at: Moment | None
    attempts: int
    summary_attempts: int
    forget_preview: ForgetPreview | None
    pending: int
    first_pending: int | None
    unsummarised: int
    unsummarised_bytes: int
