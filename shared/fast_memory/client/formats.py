"""How each provider's API writes a request and a reply. All else about a turn is the same for them all.

A message, or a part of one, is a dict or an SDK's model, such as an earlier reply. Neither is ever changed in place.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from uuid import uuid4

Request = dict[str, Any]


def field(owner: Any, name: str) -> Any:
    return owner.get(name) if isinstance(owner, Mapping) else getattr(owner, name, None)


def text_of(message: Any, separator: str = "\n") -> str:
    """Images, tool traffic and thinking have no `text`."""
    content = field(message, "content") or ""
    if isinstance(content, str):
        return content
    texts = (part if isinstance(part, str) else field(part, "text") for part in content)
    return separator.join(text for text in texts if text)


def last_run(flags: list[bool]) -> tuple[int, int]:
    """Where the last run of True starts and ends, as for a slice. For a chat's roles: the user's newest messages."""
    end = max((index + 1 for index, flag in enumerate(flags) if flag), default=0)
    start = max((index + 1 for index, flag in enumerate(flags[:end]) if not flag), default=0)
    return start, end


class Format:
    """OpenAI's Chat Completions, from which the other formats differ a little."""

    messages_field = "messages"

    def user(self, request: Request) -> str | None:
        return request.get("user") or request.get("safety_identifier") or None

    def messages(self, request: Request) -> list[Any]:
        return [_rereadable(message) for message in request.get(self.messages_field) or ()]

    def continues(self, request: Request) -> str | None:
        """Where the provider holds the history: what tells this place in it from any other."""
        return None

    def is_users(self, message: Any) -> bool:
        return bool(field(message, "role") == "user")

    def text_part(self, text: str) -> dict[str, Any]:
        return {"type": "text", "text": text}

    def is_tool_result(self, part: Any) -> bool:
        return False

    def with_context(self, message: Any, context: str) -> Any:
        """Inside the user's message it gains no system authority, and the roles stay as they were."""
        content = field(message, "content") or ""
        if isinstance(content, str):
            return {**dict(message), "content": f"{context}\n\n{content}"}
        parts = list(content)
        after_results = max((index + 1 for index, part in enumerate(parts) if self.is_tool_result(part)), default=0)
        parts.insert(after_results, self.text_part(context))
        return {**dict(message), "content": parts}

    def with_instructions(self, request: Request, instructions: str) -> Request:
        """They join the last system message, since some models refuse a second one and others read only the last."""
        messages = list(request.get(self.messages_field) or ())
        if places := _system_places(messages):
            theirs = messages[places[-1]]
            messages[places[-1]] = {**dict(theirs), "content": self.extended(field(theirs, "content"), instructions)}
        else:
            messages.insert(0, {"role": "system", "content": instructions})
        return {**request, self.messages_field: messages}

    def extended(self, content: str | Iterable[Any] | None, text: str) -> str | list[Any]:
        if not content:
            return text
        return f"{content}\n\n{text}" if isinstance(content, str) else [*content, self.text_part(text)]

    def reply(self, response: Any) -> str:
        choices = field(response, "choices")
        return text_of(field(choices[0], "message")) if choices else ""

    def read_chunk(self, chunk: Any) -> tuple[str, bool]:
        """The text that a stream's chunk adds to the reply, and whether the reply is then whole."""
        for choice in chunk.choices or ():
            if not choice.index:
                return text_of(choice.delta), bool(choice.finish_reason)
        return "", False


class Responses(Format):
    messages_field = "input"

    def messages(self, request: Request) -> list[Any]:
        given = request.get("input")
        return [{"role": "user", "content": given}] if isinstance(given, str) else super().messages(request)

    def continues(self, request: Request) -> str | None:
        # The provider adds every request to a `conversation`, so none is a retry.
        return uuid4().hex if request.get("conversation") else request.get("previous_response_id") or None

    def text_part(self, text: str) -> dict[str, Any]:
        return {"type": "input_text", "text": text}

    def with_instructions(self, request: Request, instructions: str) -> Request:
        theirs = request.get("instructions")
        # `instructions` could take the place of a stored prompt's own.
        if not theirs and (request.get("prompt") or _system_places(request.get("input") or ())):
            return super().with_instructions(request, instructions)
        return {**request, "instructions": self.extended(theirs, instructions)}

    def reply(self, response: Any) -> str:
        said = (text_of(item, "") for item in field(response, "output") or () if field(item, "type") == "message")
        return "\n".join(text for text in said if text)

    def read_chunk(self, chunk: Any) -> tuple[str, bool]:
        is_last = chunk.type in ("response.completed", "response.incomplete")
        return self.reply(chunk.response) if is_last else "", is_last


class AnthropicMessages(Format):
    def user(self, request: Request) -> str | None:
        return field(request.get("metadata"), "user_id") or None

    def continues(self, request: Request) -> str | None:
        return field(request.get("thread"), "previous_message_id") or None

    def is_users(self, message: Any) -> bool:
        """Tools' results come under the user's role too."""
        content = field(message, "content") or ""
        has_results = not isinstance(content, str) and any(self.is_tool_result(part) for part in content)
        return super().is_users(message) and (not has_results or bool(text_of(message)))

    def is_tool_result(self, part: Any) -> bool:
        return bool(field(part, "type") == "tool_result")

    def with_instructions(self, request: Request, instructions: str) -> Request:
        if self.continues(request):  # a thread keeps the system prompt that it began with, and takes no other
            return request
        return {**request, "system": self.extended(request.get("system"), instructions)}

    def reply(self, response: Any) -> str:
        return text_of(response, "")  # a citation splits a sentence into blocks

    def read_chunk(self, chunk: Any) -> tuple[str, bool]:
        delta = field(chunk, "delta")
        return field(delta, "text") or "", bool(field(delta, "stop_reason"))


def _system_places(messages: Iterable[Any]) -> list[int]:
    return [index for index, message in enumerate(messages) if field(message, "role") in ("system", "developer")]


def _rereadable(message: Any) -> Any:
    """An SDK takes a message's parts from any iterable, and they are read here first."""
    if isinstance(message, Mapping) and isinstance(message.get("content"), Iterator):
        return {**message, "content": list(message["content"])}
    return message
