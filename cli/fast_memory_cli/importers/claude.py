"""Claude's export. Where messages name their parents, only the branch last shown is read."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError

from fast_memory.replies import Role
from fast_memory_cli.importers.records import Foreign, MaybeTime, Read, Refused, Said, branch_to, conversation, refusal

_ROLES: dict[str, Role] = {"human": "user", "user": "user", "assistant": "assistant"}
_UNDATED = datetime.min.replace(tzinfo=UTC)


class Account(Foreign):
    uuid: str | None = None


class Conversation(Foreign):
    uuid: str | None = None
    account: Account | None = None
    current_leaf_message_uuid: str | None = None
    created_at: MaybeTime = None
    updated_at: MaybeTime = None
    chat_messages: list[Any] | None


class Block(Foreign):
    type: str = "text"
    text: str | None = None
    start_timestamp: MaybeTime = None


class Message(Foreign):
    uuid: str | None = None
    parent_message_uuid: str | None = None
    sender: str
    text: str | None = None
    content: list[Block] | None = None
    created_at: MaybeTime = None


def read(item: dict[str, Any], label: str) -> Iterator[Read]:
    chat = Conversation.model_validate(item)
    messages: dict[str, Message] = {}
    for number, raw in enumerate(chat.chat_messages or (), 1):
        try:
            message = Message.model_validate(raw)
        except ValidationError as error:
            yield refusal(f"{label}, message {number}", error)
            continue
        if message.sender not in _ROLES:
            yield Refused(f"{label}, message {number}", "sender: must be human or assistant")
            continue
        messages.setdefault(message.uuid or str(number), message)
    said = [_said(name, messages[name]) for name in _branch(messages, chat.current_leaf_message_uuid)]
    account = chat.account.uuid if chat.account else None
    yield from conversation(label, chat.uuid, chat.created_at or chat.updated_at, said, account or None)


def _branch(messages: dict[str, Message], leaf: str | None) -> list[str]:
    """Without a leaf, the branch that was written to last. Older exports have no parents, and are one list."""
    if not any(message.parent_message_uuid in messages for message in messages.values()):
        return list(messages)
    parents = _parents(messages)
    if leaf not in messages:
        answered = set(parents.values())
        leaves = [name for name in reversed(messages) if name not in answered] or list(messages)
        leaf = max(leaves, key=lambda name: messages[name].created_at or _UNDATED)
    return branch_to(leaf, parents)


def _parents(messages: dict[str, Message]) -> dict[str, str | None]:
    """A message whose parent is missing follows the one before it, so that a gap does not cut off the beginning."""
    named = [message.parent_message_uuid for message in messages.values()]
    root = next((parent for parent in named if parent not in messages), None)
    parents, previous = {}, None
    for name, message in messages.items():
        parent = message.parent_message_uuid
        is_first = parent == root and "parent_message_uuid" in message.model_fields_set
        parents[name] = parent if parent in messages or is_first else previous
        previous = name
    return parents


def _said(name: str, message: Message) -> Said:
    blocks = message.content or []
    time = message.created_at or next((block.start_timestamp for block in blocks), None)
    return Said(name, _ROLES[message.sender], _text(message.text, blocks), time)


def _text(flattened: str | None, blocks: list[Block]) -> str:
    """Beside blocks of thinking or tool use, the flattened `text` holds those too, or placeholders for them."""
    spoken = "\n\n".join(block.text for block in blocks if block.type == "text" and block.text)
    return spoken if spoken or any(block.type != "text" for block in blocks) else flattened or ""
