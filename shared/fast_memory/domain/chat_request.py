"""OpenAI's chat request, and which of its messages are new. Most clients send the whole history every time."""

from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from fast_memory.domain.context import without_context
from fast_memory.domain.fields import BOUNDED, Input, Name, clean_json, clip
from fast_memory.domain.records import Message, digest, new_id
from fast_memory.domain.requests import spoken_text
from fast_memory.domain.secrets import mask_secrets


class Spoken(NamedTuple):
    role: str
    text: str
    name: str | None = None


class ChatRequest(Input):
    """Fields that are not named here are passed on to the model."""

    model_config = ConfigDict(extra="allow")
    END_USER_OPTIONS: ClassVar = frozenset(
        ["temperature", "top_p", "stop", "seed", "response_format", "tools", "tool_choice", "parallel_tool_calls"]
    )

    messages: Annotated[list[dict[str, Any]], Field(min_length=1), BOUNDED]
    model: Name | None = None
    user: Name | None = None
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _cleaned(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return clean_json(given, 64) | {name: given[name] for name in ("user", "model") if name in given}

    @model_validator(mode="after")
    def _messages_are_readable(self) -> Self:
        for index, message in enumerate(self.messages):
            if not isinstance(message.get("role"), str):
                raise ValueError(f"messages.{index}.role is required")
            if not isinstance(message.get("content"), str | list | None):
                raise ValueError(f"messages.{index}.content must be text or a list of parts")
        self.spoken()
        return self

    def spoken(self) -> list[Spoken]:
        said = (
            Spoken(
                message["role"], spoken_text(message.get("content")), clip(name, 256) if isinstance(name, str) else None
            )
            for message in self.messages
            if message["role"] in ("user", "assistant")
            for name in [message.get("name")]
        )
        return [message for message in said if message.text.strip()]


def new_messages(
    spoken: list[Spoken], reply: str, recent: list[Message], common: dict[str, Any], *, trust_assistant: bool
) -> list[Message]:
    """The messages to store, given the conversation's most recent ones, newest first.

    A message's id is a hash of the history up to it, so a history that is sent again is recognised even after a forget
    has blanked it. One that the client has trimmed hashes differently, and is recognised by our last reply in it.
    """
    ids, chain = [], ""
    for role, text, _ in [*spoken, Spoken("assistant", reply)]:
        ids.append(chain := digest(chain, role, text.strip()))
    replies = [index for index, message in enumerate(spoken) if message.role == "assistant"]
    stored = {message.content.strip() for message in recent if message.role == "assistant"}
    start = next((index + 1 for index in reversed(replies[-10:]) if _as_stored(spoken[index].text) in stored), 0)

    # With no history to tell them apart, the same words are a retry only if nothing else was said in between.
    last_asked = next((message for message in recent if message.role == "user"), None)
    if len(spoken) == 1 and last_asked and last_asked.id != ids[0]:
        repeats_last = last_asked.content.strip() == _as_stored(spoken[0].text)
        if repeats_last or any(message.id == ids[0] for message in recent):
            ids[0] = last_asked.id if repeats_last else new_id()
            ids[1] = digest(ids[0], "assistant", reply.strip())

    return [
        Message.model_validate(common | {"id": ids[index], "role": role, "content": text, "name": name or None})
        for index, (role, text, name) in enumerate([*spoken, Spoken("assistant", reply)])
        if index >= start and (role == "user" or trust_assistant or index == len(spoken))
    ]


def _as_stored(text: str) -> str:
    return mask_secrets(without_context(text)).strip()
