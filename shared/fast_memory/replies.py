"""The shape of every reply. The handlers, the OpenAPI file and the client all use these. Times are ISO 8601, in UTC."""

from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict  # pydantic cannot read typing's TypedDict before Python 3.12

Kind = Literal["fact", "preference", "event", "instruction"]
Source = Literal["user", "system", "extracted", "import"]
Status = Literal["active", "superseded", "retired", "flagged"]
Outcome = Literal["created", "updated", "unchanged", "historical", "retired", "flagged", "rejected"]
Role = Literal["user", "assistant"]
AccessRole = Literal["service", "support", "reader", "user"]
Action = Literal[
    "read",
    "recall",
    "list_users",
    "answer",
    "remember",
    "edit",
    "review",
    "retry",
    "forget",
    "forget_many",
    "erase",
    "export",
    "import",
    "write_system",
    "publish",
]
Reason = Literal["budget", "agent", "sensitive", "flagged", "superseded", "filter"]
Degraded = Literal["cache", "embeddings", "erasure_log", "model"]


class Memory(TypedDict):
    id: str
    content: str
    key: str | None
    value: str | int | float | None
    unit: str | None
    kind: Kind
    category: str | None
    subject: str | None
    importance: float
    confidence: float
    pinned: bool
    sensitive: bool
    source: Source
    observed_at: str
    last_observed_at: str
    times_observed: int
    expires_at: str | None
    agent_id: str | None
    knowledge_keys: list[str]
    metadata: dict[str, Any]
    status: Status
    flag_reason: str | None
    supersedes: str | None
    quote: str | None
    series: bool
    happened_at: str | None
    ended_at: str | None
    aliases: list[str]
    erase_at: str | None
    created_at: str
    updated_at: str
    abridged: NotRequired[bool]  # cut short, to keep the reply within its limit


class Message(TypedDict):
    id: str
    session_id: str
    role: Role
    name: str | None
    content: str
    created_at: str
    agent_id: str | None
    metadata: dict[str, Any]
    sensitive: bool
    flagged: bool
    outdated_at: str | None
    extraction: Literal["pending", "done", "failed", "never"]
    abridged: NotRequired[bool]


class Entry(TypedDict):
    key: str
    title: str
    text: str
    aliases: list[str]
    data: dict[str, Any]
    close: NotRequired[bool]  # the question does not name it, and only comes close in words or meaning


class CatalogInUse(TypedDict):
    source: Literal["folder", "published"]
    version: str
    count: int
    published_at: str | None


class CatalogPage(CatalogInUse):
    entries: list[Entry]
    next_cursor: str | None


class Published(CatalogInUse):
    upload: str | None  # while parts are missing. Until they have come, the rest describes the catalog before


class Result(TypedDict):
    outcome: Outcome
    memory: Memory | None
    reason: str | None
    proposed: NotRequired[dict[str, Any]]  # on a rejection, with secrets masked


class Remembered(TypedDict):
    results: list[Result]
    messages_stored: int
    notice: NotRequired[str]  # what was done about a request to forget, in words for the model
    pending: int
    degraded: list[Degraded]


class Ranked(TypedDict):
    label: str
    score: float
    excerpt: bool
    explain: NotRequired[dict[str, float]]
    space_id: NotRequired[str]  # it is from this one of the request's `spaces`


class MemoryItem(Memory, Ranked):
    type: Literal["memory"]


class MessageItem(Message, Ranked):
    type: Literal["message"]


class LeftOut(TypedDict):
    reason: Reason
    score: float
    space_id: NotRequired[str]


class LeftOutMemory(Memory, LeftOut):
    type: Literal["memory"]


class LeftOutMessage(Message, LeftOut):
    type: Literal["message"]


class Recalled(TypedDict):
    context: str
    instructions: str  # for the system message: how to read `context`, the catalog entries and today's date
    items: list[MemoryItem | MessageItem]
    knowledge: list[Entry]
    unknown_knowledge_keys: list[str]
    tokens: int
    pinned_overflow: int
    degraded: list[Degraded]
    summary: NotRequired[str | None]
    recent_messages: NotRequired[list[Message]]
    left_out: NotRequired[list[LeftOutMemory | LeftOutMessage]]  # with `explain`: the matches that were not recalled


class Usage(TypedDict):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class ToolUse(TypedDict):
    name: str
    result: dict[str, Any]


class Answered(TypedDict):
    answer: str
    data: NotRequired[Any]
    cached: bool
    generated_at: str
    snapshot_hash: str
    memory_ids: list[str]
    message_ids: list[str]
    knowledge_keys: list[str]
    close_knowledge_keys: list[str]  # those of them that are only a close match
    unknown_knowledge_keys: list[str]
    context_tokens: int
    pinned_overflow: int
    model: str
    usage: Usage
    truncated: bool
    tool_calls: list[ToolUse]
    degraded: list[Degraded]


class Receipt(TypedDict):
    memories: int
    versions: int
    messages: int
    summaries: int


class Forgotten(TypedDict):
    forgotten: Receipt
    dry_run: bool
    matches: NotRequired[list[Memory]]
    messages: NotRequired[list[Message]]
    episodes: NotRequired[list[Message]]
    left: list[Message]  # they share a word with what was forgotten, and were kept
    left_memories: list[Memory]  # they were drawn from words that went, and were kept
    degraded: list[Degraded]


class MemoryPage(TypedDict):
    memories: list[Memory]
    next_cursor: str | None


class MessagePage(TypedDict):
    messages: list[Message]
    next_cursor: str | None


class Conversation(TypedDict):
    session_id: str
    messages: int
    opening: str  # the start of its first message
    started_at: str
    last_message_at: str


class ConversationPage(TypedDict):
    conversations: list[Conversation]
    next_cursor: str | None


class Sentence(TypedDict):
    text: str
    kind: Literal["source", "echo", "aside", "elsewhere", "paraphrase", "request", "reply", "maybe"]
    session_id: str
    message_id: str
    role: Role
    created_at: str


class SentencePage(TypedDict):
    sentences: list[Sentence]
    next_cursor: str | None


class TimelineEntry(TypedDict):
    at: str
    type: Literal["event", "changed", "ended"]
    memory: Memory
    earlier: Memory | None  # what a changed fact was before


class Timeline(TypedDict):
    entries: list[TimelineEntry]
    next_cursor: str | None


class History(TypedDict):
    versions: list[Memory]
    next_cursor: str | None


class Stats(TypedDict):
    memories: int
    flagged: int
    messages: int
    pending: int
    failed: int


class ExportPage(TypedDict):
    records: list[dict[str, Any]]
    next_cursor: str | None


class Refusal(TypedDict):
    index: int
    id: str | None
    reason: str


class Imported(TypedDict):
    memories: int
    messages: int
    skipped: int
    refused: list[Refusal]


class User(TypedDict):
    user_id: str
    created_at: str
    timezone: str


class UserPage(TypedDict):
    users: list[User]
    next_cursor: str | None


class Space(TypedDict):
    space_id: str
    created_at: str
    timezone: str


class SpacePage(TypedDict):
    spaces: list[Space]
    next_cursor: str | None


class FlaggedMemory(Memory):
    user_id: NotRequired[str]  # one of the two
    space_id: NotRequired[str]
    timezone: str  # the user's


class FlaggedPage(TypedDict):
    memories: list[FlaggedMemory]
    next_cursor: str | None


class Access(TypedDict):
    role: AccessRole
    actions: list[Action]
    user_id: str | None  # a token's subject
    spaces: list[str] | None  # those that a token may read; a key reads all


class ToolList(TypedDict):
    tools: list[dict[str, Any]]


class Expired(TypedDict):
    memories: int
    versions: int
    messages: int
    evicted: int
    woken: int
    complete: bool


class Problem(TypedDict):
    code: str
    message: str


class Error(TypedDict):
    error: Problem
