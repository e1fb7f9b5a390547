"""The records that an import takes. An export's come back whole; from another tool a few fields are enough."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, SkipValidation

from fast_memory import replies
from fast_memory.errors import Invalid
from fast_memory.guards.secrets import MASK
from fast_memory.limits import MAX_BODY_BYTES
from fast_memory.records.fields import Content, Input, IsoTime, Items, Metadata, Name, Text, Zone, clean, message_text
from fast_memory.records.ids import digest
from fast_memory.records.requests import ForUser, MemoryFields
from fast_memory.records.ties import TieKind
from fast_memory.text.phrases import BLANK


def _stored_text(given: Any) -> Any:
    """Masks and blanks can make a stored message longer than the limit that it came in under."""
    if isinstance(given, str):
        message_text(given.replace(MASK, "*").replace(BLANK, "*"))
        return clean(given)
    return given


_StoredText = Annotated[str, BeforeValidator(_stored_text)]
_Offset = Annotated[int, Field(ge=0, le=MAX_BODY_BYTES)]


class UserRecord(Input):
    type: Literal["user"]
    format: Literal[1, 2] = 2
    user_id: Name | None = None
    space_id: Name | None = None
    timezone: Zone | None = None
    created_at: IsoTime | None = None


class SourceRecord(Input):
    session_id: Name
    message_id: Name
    quote: Text


class MemoryRecord(MemoryFields):
    type: Literal["memory"]
    id: Name | None = None
    slot: Name | None = None  # ties a past version to the memory that it became
    content: Content
    status: replies.Status = "active"
    source: replies.Source = "import"
    series: bool = False
    flag_reason: Name | None = None
    supersedes: Name | None = None
    quote: Text | None = None
    sources: Annotated[list[SourceRecord], Field(fail_fast=True)] = Field(default_factory=list)
    stated_directly: bool = False
    times_observed: Annotated[int, Field(ge=1, le=10**9)] = 1
    last_observed_at: IsoTime | None = None
    created_at: IsoTime | None = None
    updated_at: IsoTime | None = None
    ended_at: IsoTime | None = None
    refined: bool = False
    aliases: Annotated[list[Name], Field(max_length=100)] = Field(default_factory=list)
    by_subject: bool = False
    erase_at: IsoTime | None = None

    @cached_property
    def memory_id(self) -> str:
        """The same for the same record, which is how a second import adds nothing."""
        return our_id(self.id) if self.id else digest(self.model_dump_json(exclude_unset=True))


class TieRecord(Input):
    memory_id: Name
    kind: TieKind
    starts: _Offset
    ends: _Offset
    fact_key: Name | None = None
    holds_again_at: IsoTime | None = None
    outdated_at: IsoTime | None = None
    sensitive: bool = False
    flagged: bool = False
    agent_id: Name | None = None
    space: Name | None = None
    lent_position: Annotated[int, Field(ge=0, lt=2**31)] | None = None


class MessageRecord(Input):
    type: Literal["message"]
    session_id: Name
    id: Name
    role: replies.Role
    content: _StoredText
    name: Name | None = None
    agent_id: Name | None = None
    metadata: Metadata = Field(default_factory=dict)
    sensitive: bool = False
    flagged: bool = False
    approved: bool = False
    outdated_at: IsoTime | None = Field(
        default=None, description="Of format 1. Ties take its place, so it is not read."
    )
    ties: Annotated[list[TieRecord], Field(fail_fast=True)] = Field(default_factory=list)
    extraction: Literal["pending", "done", "failed", "never"] = "never"
    created_at: IsoTime | None = None


class ConversationRecord(Input):
    type: Literal["conversation"]
    session_id: Name
    summary: Text
    through_message_id: Name | None = None


class TombstoneRecord(Input):
    type: Literal["tombstone"]
    id: Name
    closed_at: IsoTime | None = None


class ResponseRecord(Input):
    """What `previous_response_id` went on from. An export shows it, and an import passes over it."""

    model_config = ConfigDict(extra="ignore")

    type: Literal["response"]


AnyRecord = UserRecord | MemoryRecord | MessageRecord | ConversationRecord | TombstoneRecord | ResponseRecord
RECORD_TYPES: dict[str, type[AnyRecord]] = {
    "user": UserRecord,
    "memory": MemoryRecord,
    "message": MessageRecord,
    "conversation": ConversationRecord,
    "tombstone": TombstoneRecord,
    "response": ResponseRecord,
}


class ImportRequest(ForUser):
    records: Items[SkipValidation[AnyRecord]]  # each is checked alone, so that a bad one does not stop the rest


def parse_record(given: Any) -> AnyRecord:
    """Raises Invalid or ValidationError."""
    name = given.get("type") if isinstance(given, dict) else None
    if not (isinstance(name, str) and name in RECORD_TYPES):
        raise Invalid(f"type: a record is an object whose type is one of {', '.join(RECORD_TYPES)}")
    return RECORD_TYPES[name].model_validate(given)


def our_id(given: str) -> str:
    return given if re.fullmatch("[0-9a-f]{32}", given) else digest("imported", given)
