"""What the core asks of a chat model. An adapter turns this into its provider's wire format."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from fast_memory.replies import Usage

Chunk = dict[str, Any]  # of a streamed reply, in OpenAI's format


class Said(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


class Tool(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str | dict[str, Any]


class ReplySchema(NamedTuple):
    name: str
    schema: dict[str, Any]
    strict: bool = False


@dataclass(frozen=True)
class Completion:
    text: str  # without the model's thoughts
    tool_calls: list[ToolCall]
    cut_off: bool
    usage: Usage
    raw: dict[str, Any]  # the whole reply, for a caller who speaks OpenAI's format
    message: dict[str, Any]  # as the provider sent it, thoughts and all, to go back with the results of its tool calls


class ToolRound(NamedTuple):
    """A reply that called tools, and the result of each call."""

    completion: Completion
    results: list[dict[str, Any]]


class Prompt(NamedTuple):
    messages: list[Said]
    reply_schema: ReplySchema | None = None
    tools: Sequence[Tool] = ()
    tool_rounds: Sequence[ToolRound] = ()
    must_answer: bool = False  # with no further call of a tool


class ChatModel(Protocol):
    @property
    def identity(self) -> object:
        """All besides the prompt that a reply depends on."""

    def complete(self, prompt: Prompt, *, background: bool = False) -> Completion: ...

    def relay(self, request: dict[str, Any]) -> Completion:
        """For a caller's own request in OpenAI's format, whose reply goes back to them as `raw`."""

    def stream(self, request: dict[str, Any]) -> AbstractContextManager[Iterator[Chunk | None]]:
        """As `relay`, chunk by chunk. A silent model yields None several times a second. Leaving hangs up on it."""

    def close(self) -> None: ...
