"""ChatGPT's export. A conversation is a tree of edits and regenerations; only the branch last shown is read."""

from collections.abc import Iterator
from typing import Any, cast

from pydantic import ValidationError

from fast_memory.replies import Role
from fast_memory_cli.importers.chatgpt_marks import without_marks
from fast_memory_cli.importers.records import Foreign, LeftOut, MaybeTime, Read, Said, branch_to, conversation, refusal


class Node(Foreign):
    parent: str | None = None
    message: Any = None


class Conversation(Foreign):
    conversation_id: str | None = None
    id: str | None = None
    create_time: MaybeTime = None
    update_time: MaybeTime = None
    is_do_not_remember: bool | None = None
    current_node: str | None = None
    mapping: dict[str, Node]


class Author(Foreign):
    role: str


class Content(Foreign):
    content_type: str = "text"
    parts: list[Any] | None = None


class Marks(Foreign):
    is_visually_hidden_from_conversation: bool | None = None
    is_do_not_remember: bool | None = None


class Message(Foreign):
    author: Author
    content: Content | None = None
    create_time: MaybeTime = None
    recipient: str | None = None
    metadata: Marks | None = None


def read(item: dict[str, Any], label: str) -> Iterator[Read]:
    chat = Conversation.model_validate(item)
    if chat.is_do_not_remember:
        yield LeftOut("conversations marked as not to be remembered")
        return
    branch = _branch(chat)
    said = []
    for node_id in branch:
        if chat.mapping[node_id].message is None:
            continue
        try:
            message = Message.model_validate(chat.mapping[node_id].message)
        except ValidationError as error:
            yield refusal(f"{label}, message {node_id}", error)
            continue
        if text := _visible_text(message):
            said.append(Said(node_id, cast(Role, message.author.role), text, message.create_time))
    yield from conversation(label, chat.conversation_id or chat.id, chat.create_time or chat.update_time, said)


def _branch(chat: Conversation) -> list[str]:
    """Node ids from the root to `current_node`; without one, to the last leaf."""
    node_id = chat.current_node
    if node_id is None:
        parents = {node.parent for node in chat.mapping.values()}
        node_id = next((leaf for leaf in reversed(chat.mapping) if leaf not in parents), None)
    if chat.mapping and node_id not in chat.mapping:
        raise ValueError("current_node is not in its mapping")
    return branch_to(node_id, {name: node.parent for name, node in chat.mapping.items()})


def _visible_text(message: Message) -> str:
    marks, content = message.metadata or Marks(), message.content or Content()
    if (
        marks.is_visually_hidden_from_conversation
        or marks.is_do_not_remember
        or message.author.role not in ("user", "assistant")
        or message.recipient not in (None, "all")  # addressed to a tool
        or content.content_type not in ("text", "multimodal_text")
    ):
        return ""
    # A part that is an object is an image or a recording; a transcription has text.
    texts = (part.get("text") if isinstance(part, dict) else part for part in content.parts or ())
    return without_marks("\n".join(text for text in texts if text and isinstance(text, str)))
