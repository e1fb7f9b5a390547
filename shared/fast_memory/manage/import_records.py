"""The records that an import takes. An export's come back whole; from another tool a few fields are enough."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, SkipValidation

from fast_memory import replies
from fast_memory.errors import Invalid
from fast_memory.records.fields import Content, Input, IsoTime, Items, Metadata, Name, Text, Zone
from fast_memory.records.ids import digest
from fast_memory.records.requests import ForUser, MemoryFields


class UserRecord(Input):
    type: Literal["user"]
    format: Literal[1] = 1
    user_id: Name | None = None
    timezone: Zone | None = None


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

    @cached_property
    def memory_id(self) -> str:
        """The same for the same record, which is how a second import adds nothing."""
        return our_id(self.id) if self.id else digest(self.model_dump_json(exclude_unset=True))


class MessageRecord(Input):
    type: Literal["message"]
    session_id: Name
    id: Name
    role: replies.Role
    content: Text
    name: Name | None = None
    agent_id: Name | None = None
    metadata: Metadata = Field(default_factory=dict)
    sensitive: bool = False
    flagged: bool = False
    approved: bool = False
    outdated_at: IsoTime | None = None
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


AnyRecord = UserRecord | MemoryRecord | MessageRecord | ConversationRecord | TombstoneRecord
_MODELS: dict[str, type[AnyRecord]] = {
    "user": UserRecord,
    "memory": MemoryRecord,
    "message": MessageRecord,
    "conversation": ConversationRecord,
    "tombstone": TombstoneRecord,
}


class ImportRequest(ForUser):
    records: Items[SkipValidation[AnyRecord]]  # each is checked alone, so that a bad one does not stop the rest


def parse_record(given: Any) -> AnyRecord:
    """Raises Invalid or ValidationError."""
    name = given.get("type") if isinstance(given, dict) else None
    if not (isinstance(name, str) and name in _MODELS):
        raise Invalid(f"type: a record is an object whose type is one of {', '.join(_MODELS)}")
    return _MODELS[name].model_validate(given)


def our_id(given: str) -> str:
    return given if re.fullmatch("[0-9a-f]{32}", given) else digest("imported", given)
