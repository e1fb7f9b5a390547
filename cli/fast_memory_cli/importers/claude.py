"""Claude's export. It does not say which branch of an edited conversation was shown, so all messages are read."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from fast_memory.replies import Role
from fast_memory_cli.importers.records import Foreign, MaybeTime, Read, Refused, Said, conversation, refusal

_ROLES: dict[str, Role] = {"human": "user", "user": "user", "assistant": "assistant"}


class Conversation(Foreign):
    uuid: str | None = None
    created_at: MaybeTime = None
    updated_at: MaybeTime = None
    chat_messages: list[Any] | None


class Block(Foreign):
    type: str = "text"
    text: str | None = None
    start_timestamp: MaybeTime = None


class Message(Foreign):
    uuid: str | None = None
    sender: str
    text: str | None = None
    content: list[Block] | None = None
    created_at: MaybeTime = None


def read(item: dict[str, Any], label: str) -> Iterator[Read]:
    chat = Conversation.model_validate(item)
    said = []
    for number, raw in enumerate(chat.chat_messages or (), 1):
        try:
            message = Message.model_validate(raw)
        except ValidationError as error:
            yield refusal(f"{label}, message {number}", error)
            continue
        if message.sender not in _ROLES:
            yield Refused(f"{label}, message {number}", "sender: must be human or assistant")
            continue
        blocks = message.content or []
        time = message.created_at or next((block.start_timestamp for block in blocks), None)
        said.append(Said(message.uuid or str(number), _ROLES[message.sender], _text(message.text, blocks), time))
    yield from conversation(label, chat.uuid, chat.created_at or chat.updated_at, said)


def _text(flattened: str | None, blocks: list[Block]) -> str:
    """Beside blocks of thinking or tool use, the flattened `text` holds those too, or placeholders for them."""
    spoken = "\n\n".join(block.text for block in blocks if block.type == "text" and block.text)
    return spoken if spoken or any(block.type != "text" for block in blocks) else flattened or ""
