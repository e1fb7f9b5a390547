"""What callers send. `user_id` is optional here because an end user's token supplies it."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from fast_memory.limits import MAX_BUDGET_TOKENS, MAX_EARLIER_MESSAGES, MAX_ITEMS, MAX_SPACES
from fast_memory.records.fields import (
    Content,
    Input,
    IsoTime,
    Items,
    JsonObject,
    Metadata,
    Name,
    Names,
    Question,
    SearchWords,
    Share,
    Text,
    Value,
    Zone,
    message_text,
)
from fast_memory.replies import Kind, Status

DEFAULT_SESSION = "default"
_CENTURY_SECONDS = 100 * 366 * 86_400
_NO_MESSAGE = re.compile(r"reasoning|compaction|item_reference|mcp_\w+|\w+_(call|output)")
_THOUGHTS = ("thinking", "reasoning", "reasoning_text", "summary_text")
_Unread = Annotated[Any, Field(exclude=True)]  # it is not checked, so it must not reach a fingerprint


# A field that is newer than some stored idempotency keys is left out of a dump while it is unset.
_LaterTime = Annotated[IsoTime | None, Field(exclude_if=lambda time: time is None)]
Spaces = Annotated[list[Name], Field(max_length=MAX_SPACES), AfterValidator(lambda names: sorted(set(names)))]


class MemoryFields(Input):
    """What a caller may set on a memory. A field that is left out takes the profile's default for the key."""

    key: Name | None = None
    value: Value | None = None
    unit: Name | None = None
    kind: Kind = "fact"
    category: Name | None = None
    subject: Name | None = None
    importance: Share = 0.5
    confidence: Share = 1.0
    pinned: bool = False
    sensitive: bool = False
    observed_at: IsoTime | None = None
    happened_at: _LaterTime = None
    expires_at: IsoTime | None = None
    ttl_seconds: Annotated[int, Field(gt=0, le=_CENTURY_SECONDS)] | None = None
    agent_id: Name | None = None
    knowledge_keys: Annotated[list[Name], Field(max_length=100)] = Field(default_factory=list)
    metadata: Metadata = Field(default_factory=dict)

    @model_validator(mode="after")
    def _ends_one_way(self) -> Self:
        if self.expires_at and self.ttl_seconds:
            raise ValueError("give expires_at or ttl_seconds, not both")
        return self


class NewMemory(MemoryFields):
    content: Content
    source: Literal["user", "system"] = "user"


class MemoryEdit(MemoryFields):
    content: Content | None = None
    status: Literal["active", "retired"] | None = None


def spoken_text(content: Any) -> Any:
    """The text of an OpenAI message's content, which may be a list of parts. Images and audio have none."""
    if isinstance(content, list):
        if not all(isinstance(part, dict) for part in content):
            raise ValueError("each part must be an object")
        texts = (part.get("text") or part.get("refusal") for part in content if not _is_thought(part))
        content = "\n".join(text for text in texts if isinstance(text, str))
    return message_text("" if content is None else content)


def _is_thought(part: dict[str, Any]) -> bool:
    return part.get("type") in _THOUGHTS or part.get("thought") is True


class NewMessage(Input):
    """Any message that OpenAI's chat API takes or returns, or any item of its Responses API."""

    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: Annotated[str, BeforeValidator(spoken_text, json_schema_input_type=str | list[dict[str, Any]] | None)] = ""
    name: Name | None = None
    id: Name | None = None
    created_at: IsoTime | None = None
    # Accepted, so that a chat's messages can be passed on as they are, and not stored.
    tool_calls: _Unread = None
    tool_call_id: _Unread = None
    function_call: _Unread = None
    refusal: _Unread = None
    audio: _Unread = None
    annotations: _Unread = None
    parsed: _Unread = None
    reasoning: _Unread = None
    reasoning_content: _Unread = None
    reasoning_details: _Unread = None
    thinking: _Unread = None
    thinking_blocks: _Unread = None
    type: _Unread = None
    status: _Unread = None
    phase: _Unread = None
    extra_content: _Unread = None  # Gemini
    prefix: _Unread = None  # Mistral and DeepSeek
    provider_specific_fields: _Unread = None  # LiteLLM, as are the next two
    reasoning_items: _Unread = None
    images: _Unread = None

    @model_validator(mode="before")
    @classmethod
    def _unless_it_is_no_message(cls, given: Any) -> Any:
        """Thoughts, tool calls and their results are items with no role. Like a tool's message, they are not stored."""
        is_item = isinstance(given, dict) and "role" not in given and isinstance(given.get("type"), str)
        return {"role": "tool"} if is_item and _NO_MESSAGE.fullmatch(given["type"]) else given


class ForUser(Input):
    user_id: Name | None = None
    space_id: Name | None = Field(
        default=None, description="A shared space, in place of `user_id`.", exclude_if=lambda name: name is None
    )

    @model_validator(mode="after")
    def _has_one_owner(self) -> Self:
        if self.user_id is not None and self.space_id is not None:
            raise ValueError("give user_id or space_id, not both")
        return self


class WithSpaces(ForUser):
    spaces: Spaces = Field(
        default_factory=list,
        description="Shared spaces to recall from too. On remember, those that the replies were written with.",
        exclude_if=lambda names: not names,
    )

    @model_validator(mode="after")
    def _names_no_space_twice(self) -> Self:
        if self.space_id in self.spaces:
            self.spaces.remove(self.space_id)
        return self


class RememberRequest(WithSpaces):
    memories: Items[NewMemory] | None = None
    messages: Items[NewMessage] | None = None
    session_id: Name | None = None
    extract: Literal["later", "now", "never"] = "later"
    end_session: bool = False
    agent_id: Name | None = None
    metadata: Metadata = Field(default_factory=dict)
    timezone: Zone | None = None

    @model_validator(mode="after")
    def _has_something_to_do(self) -> Self:
        if self.memories is None and self.messages is None and not self.end_session:
            raise ValueError("give memories or messages")
        return self


class RecallOptions(WithSpaces):
    budget_tokens: Annotated[int, Field(ge=1, le=MAX_BUDGET_TOKENS)] = 500
    limit: Annotated[int, Field(ge=1, le=MAX_ITEMS)] | None = None
    session_id: Name | None = None
    agent_id: Name | None = None
    categories: Names | None = None
    metadata: Metadata | None = None
    include_sensitive: bool = True
    min_score: float | None = None
    knowledge_keys: Names = Field(default_factory=list)
    timezone: Zone | None = None
    at: IsoTime | None = None
    as_of: _LaterTime = None
    explain: bool = False
    effort: Annotated[Literal["fast", "deep"], Field(exclude_if=lambda effort: effort == "fast")] = "fast"


class RecallRequest(RecallOptions):
    query: Text
    earlier_messages: Annotated[list[NewMessage], Field(max_length=MAX_EARLIER_MESSAGES)] = Field(
        default_factory=list,
        description="The chat before the query, oldest first, so that a follow-up keeps its catalog entries.",
    )


class AnswerRequest(RecallOptions):
    question: Question | None = None
    briefing: Name | None = None
    extra_context: Text | JsonObject | None = None

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if self.question is not None and self.briefing is not None:
            raise ValueError("give question or briefing, not both")
        if self.question is None and self.session_id is not None:
            raise ValueError("session_id needs a question: a briefing is not part of a conversation")
        return self


class NamedMessage(Input):
    session_id: Name
    id: Name


class ForgetRequest(ForUser):
    ids: Names | None = None
    keys: Names | None = None
    session_id: Name | None = None
    all: StrictBool = False
    query: Question | None = None
    dry_run: bool = False
    subject: Name | None = Field(default=None, description="With `keys`: whose. The default is the user's own.")
    messages: Items[NamedMessage] | None = Field(default=None, description="Alone, or with ids, keys or session_id.")
    only_if_flagged: StrictBool = Field(default=False, description="With `ids`: a 409 unless each waits for review.")

    @model_validator(mode="after")
    def _names_one_target(self) -> Self:
        targets = (self.ids, self.keys, self.session_id, self.all or None, self.query)
        given = sum(target is not None for target in targets)
        if given > 1 or (given == 0 and self.messages is None):
            raise ValueError("give exactly one of ids, keys, session_id, all and query, or messages")
        if self.messages is not None and (self.all or self.query):
            raise ValueError("messages goes alone, or with ids, keys or session_id")
        if self.only_if_flagged and self.ids is None:
            raise ValueError("only_if_flagged goes with ids")
        if self.subject is not None and self.keys is None:
            raise ValueError("subject goes with keys")
        return self


class RetryRequest(ForUser):
    """Puts the user's failed background work back in line."""


class ToolRequest(ForUser):
    """One call of a memory tool, from an agent loop that the caller runs."""

    name: Name
    arguments: JsonObject | Text = Field(default_factory=dict, description="An object, or the model's JSON text.")
    turn_id: Name = Field(description="Changes each time the user speaks. A delete is confirmed only in a later turn.")
    user_message: Text | None = Field(default=None, description="If given, a saved fact must quote it.")
    session_id: Name = DEFAULT_SESSION
    agent_id: Name | None = None


class Paged(Input):
    limit: Annotated[int, Field(ge=1, le=MAX_ITEMS)] = 100
    cursor: Annotated[str, Field(max_length=2_000)] | None = None


class UserQuery(ForUser, Paged):
    """A page of something that belongs to one user."""


class ExportQuery(UserQuery):
    limit: Annotated[int, Field(ge=1, le=MAX_ITEMS)] = MAX_ITEMS


class MemoryQuery(UserQuery):
    status: Status | Literal["all"] = "active"
    key: Name | None = None
    key_prefix: Name | None = None
    category: Name | None = None
    subject: Name | None = None
    agent_id: Name | None = None
    since: IsoTime | None = None


class MessageQuery(UserQuery):
    session_id: Name | None = None
    order: Literal["oldest", "newest"] = "oldest"
    start: Name | None = Field(default=None, description="The id of the message to begin with.")

    @model_validator(mode="after")
    def _turns_within_a_conversation(self) -> Self:
        if self.session_id is None and (self.start or self.order == "newest"):
            raise ValueError("order and start go with session_id")
        return self


class Search(UserQuery):
    """It is a body, so that the words stay out of addresses and access logs."""

    query: SearchWords


class MemorySearch(Search):
    status: Status | Literal["all"] = "active"


class AdminQuery(Paged):
    prefix: Name | Literal[""] = ""
