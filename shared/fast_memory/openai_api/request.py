"""OpenAI's chat request. Only what memory needs is read; the rest is the model's business."""

from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from fast_memory.adapters.thoughts import without_thoughts
from fast_memory.records.fields import Input, Items, Name, clean_json, is_name
from fast_memory.records.requests import spoken_text

_MOST_LEVELS = 64
_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens")
_END_USER_OPTIONS = (
    *("temperature", "top_p", "frequency_penalty", "presence_penalty", "stop", "seed", "response_format"),
    *("tools", "tool_choice", "parallel_tool_calls"),
)


class Spoken(NamedTuple):
    role: str
    text: str
    name: str | None = None


def _message(given: Any) -> Any:
    if not (isinstance(given, dict) and isinstance(given.get("role"), str)):
        raise ValueError("must be an object with a role")
    if not isinstance(given.get("content"), str | list | None):
        raise ValueError("content must be text or a list of parts")
    if given["role"] in ("user", "assistant"):
        spoken_text(given.get("content"))
    return given


class ChatRequest(Input):
    """Fields that are not named here are passed on to the model."""

    model_config = ConfigDict(extra="allow")

    messages: Annotated[Items[Annotated[dict[str, Any], BeforeValidator(_message)]], Field(min_length=1)]
    model: Name | None = None
    user: Name | None = None
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _cleaned(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return clean_json(given, _MOST_LEVELS) | {name: given[name] for name in ("user", "model") if name in given}

    def spoken(self) -> list[Spoken]:
        said = (
            Spoken(message["role"], _as_stored(message), name if is_name(name) else None)
            for message in self.messages
            if message["role"] in ("user", "assistant")
            for name in [message.get("name")]
        )
        return [message for message in said if message.text.strip()]

    def end_user_options(self, most_tokens: int) -> dict[str, Any]:
        """An end user does not choose what the owner pays for. To some servers a limit of 0 or -1 means none."""
        options = self.model_extra or {}
        asked = [limit for name in _OUTPUT_LIMITS if type(limit := options.get(name)) is int and limit > 0]
        allowed = {name: options[name] for name in _END_USER_OPTIONS if name in options}
        return allowed | {"max_completion_tokens": min([most_tokens, *asked])}


def _as_stored(message: dict[str, Any]) -> str:
    text: str = spoken_text(message.get("content"))
    return without_thoughts(text) if message["role"] == "assistant" else text
