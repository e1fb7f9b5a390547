"""OpenAI's chat request. Only what memory needs is read; the rest is the model's business."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from fast_memory.adapters.thoughts import without_thoughts
from fast_memory.limits import MAX_BUDGET_TOKENS
from fast_memory.records.fields import Input, Items, Name, clean_json, is_name
from fast_memory.records.requests import RecallOptions, Spaces, spoken_text
from fast_memory.records.scope import Scope

ChatMessage = dict[str, Any]
_MOST_LEVELS = 64


def _split_at_commas(header: str) -> list[str]:
    return [name.strip() for name in header.split(",") if name.strip()]


class Controls(Input):
    """The headers that say what memory does for a request."""

    user_id: Name | None = Field(default=None, alias="X-User-Id")
    session_id: Name | None = Field(default=None, alias="X-Session-Id")
    agent_id: Name | None = Field(default=None, alias="X-Agent-Id")
    spaces: Annotated[Spaces, BeforeValidator(_split_at_commas, json_schema_input_type=str)] = Field(
        default_factory=list, alias="X-Spaces"
    )
    memory: Literal["full", "recall", "off"] = Field(default="full", alias="X-Memory")
    budget_tokens: int = Field(
        default=RecallOptions.model_fields["budget_tokens"].default, ge=1, le=MAX_BUDGET_TOKENS, alias="X-Memory-Budget"
    )

    def scope(self, user_id: str) -> Scope:
        return Scope(user_id, self.agent_id, spaces=tuple(self.spaces))


class Spoken(NamedTuple):
    role: str
    text: str
    name: str | None = None


def spoken_in(messages: Iterable[ChatMessage]) -> list[Spoken]:
    """What the user and the assistant said in words."""
    spoken = (_as_spoken(message) for message in messages if message["role"] in ("user", "assistant"))
    return [said for said in spoken if said.text.strip()]


def checked_message(given: Any) -> Any:
    if not (isinstance(given, dict) and isinstance(given.get("role"), str)):
        raise ValueError("must be an object with a role")
    if not isinstance(given.get("content"), str | list | None):
        raise ValueError("content must be text or a list of parts")
    if given["role"] in ("user", "assistant"):
        spoken_text(given.get("content"))
    return given


class OpenAIRequest(Input):
    """What the two routes share. Fields that are not named are passed on to the model."""

    model_config = ConfigDict(extra="allow")

    model: Name | None = None
    user: Name | None = None
    safety_identifier: Name | None = None
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _cleaned(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        names = {name: given[name] for name in ("user", "safety_identifier", "model") if name in given}
        return clean_json(given, _MOST_LEVELS) | names

    def chat_options(self) -> dict[str, Any]:
        """The fields of a chat completion request, besides its model and its messages."""
        return dict(self.model_extra or {})


class ChatRequest(OpenAIRequest):
    """Fields that are not named here are passed on to the model."""

    messages: Annotated[Items[Annotated[dict[str, Any], BeforeValidator(checked_message)]], Field(min_length=1)]


def _as_spoken(message: ChatMessage) -> Spoken:
    role, text, name = message["role"], spoken_text(message.get("content")), message.get("name")
    if role == "assistant":
        text = without_thoughts(text)
    return Spoken(role, text, name if is_name(name) else None)
