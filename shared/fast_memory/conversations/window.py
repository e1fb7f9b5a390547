"""The last messages of a conversation, as far as they fit."""

from fast_memory.limits import TOKEN_BYTES
from fast_memory.records.rows import Message
from fast_memory.text.excerpts import shorten

WINDOW_MESSAGES = 100
MESSAGE_OVERHEAD_BYTES = 16  # its role, and the chat format's own tokens


def window(newest_first: list[Message], tokens: int) -> list[Message]:
    """The last messages that fit, oldest first. The one that does not fit is cut, if that leaves enough to read."""
    room = tokens * TOKEN_BYTES
    kept = []
    for message in newest_first:
        room -= MESSAGE_OVERHEAD_BYTES
        if (size := len(message.content.encode())) > room:
            if room > tokens:
                kept.append(message.but(content=shorten(message.content, room)))
            break
        kept.append(message)
        room -= size
    return kept[::-1]
