"""The optional fields of each request, for type checkers and editors. The service validates them."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from typing_extensions import Required, TypedDict

from fast_memory.replies import Kind, Status


class MemoryFields(TypedDict, total=False):
    key: str | None
    value: str | float | None
    unit: str | None
    kind: Kind
    category: str | None
    subject: str | None
    importance: float
    confidence: float
    pinned: bool
    sensitive: bool
    observed_at: datetime | str | None
    happened_at: datetime | str | None
    expires_at: datetime | str | None
    ttl_seconds: int | None
    agent_id: str | None
    knowledge_keys: Sequence[str]
    metadata: Mapping[str, Any]


class NewMemory(MemoryFields, total=False):
    content: Required[str]
    source: Literal["user", "system"]


class MemoryEdit(MemoryFields, total=False):
    content: str
    status: Literal["active", "retired"]


class Whose(TypedDict, total=False):
    space_id: str | None  # with None as `user_id`


class RememberOptions(Whose, total=False):
    spaces: Sequence[str] | None
    session_id: str | None
    extract: Literal["later", "now", "never"]
    end_session: bool
    agent_id: str | None
    metadata: Mapping[str, Any]
    timezone: str | None


class RecallOptions(Whose, total=False):
    spaces: Sequence[str] | None
    budget_tokens: int | None
    limit: int | None
    session_id: str | None
    agent_id: str | None
    categories: Sequence[str] | None
    metadata: Mapping[str, Any] | None
    include_sensitive: bool
    min_score: float | None
    knowledge_keys: Sequence[str]
    timezone: str | None
    at: datetime | str | None
    as_of: datetime | str | None
    explain: bool
    effort: Literal["fast", "deep"]


class AnswerOptions(RecallOptions, total=False):
    briefing: str | None
    extra_context: str | Mapping[str, Any] | None


class ForgetOptions(Whose, total=False):
    ids: Sequence[str] | None
    keys: Sequence[str] | None
    subject: str | None
    session_id: str | None
    messages: Sequence[Mapping[str, str]] | None
    query: str | None
    all: bool
    only_if_flagged: bool
    dry_run: bool


class MemoryFilter(Whose, total=False):
    status: Status | Literal["all"] | None
    key: str | None
    key_prefix: str | None
    category: str | None
    subject: str | None
    agent_id: str | None
    since: datetime | str | None


class ToolOptions(Whose, total=False):
    user_message: str | None
    session_id: str | None
    agent_id: str | None
