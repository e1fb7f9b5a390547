"""How much of a conversation one extraction reads."""

from fast_memory.records.rows import Message
from fast_memory.text.excerpts import shorten

BATCH_MESSAGES = 40  # the most that one extraction reads
BATCH_BYTES = 24_000
ASSISTANT_BYTES = 300  # of a reply, background work reads only enough to follow: its words are never a source
_SHRINK = 4  # by which each failure divides a batch


def as_read(message: Message) -> str:
    """As much of a message as background work reads."""
    return shorten(message.content, ASSISTANT_BYTES) if message.role == "assistant" else message.content


def next_batch(pending: list[Message], failures: int) -> list[Message]:
    """Each failure makes the batch smaller, until the message that causes it stands alone."""
    most_messages = max(1, BATCH_MESSAGES // _SHRINK**failures)
    batch: list[Message] = []
    room = BATCH_BYTES
    for message in pending[:most_messages]:
        room -= len(as_read(message).encode())
        if batch and (room < 0 or message.agent_id != batch[0].agent_id):
            break
        batch.append(message)
    return batch
