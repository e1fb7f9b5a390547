"""How much of a conversation one extraction reads."""

from fast_memory.records.rows import Message
from fast_memory.text.excerpts import shorten
from fast_memory.text.terms import terms

BATCH_MESSAGES = 40  # the most that one extraction reads
BATCH_BYTES = 24_000
_ASSISTANT_BYTES = 300  # of a reply, background work reads only enough to follow: its words are never a source
_FACT_TOKENS = 95  # with every field written
_TERMS_OF_ONE_FACT = 3
_SHRINK = 4  # by which each failure divides a batch


def as_read(role: str, content: str) -> str:
    """As much of a message as background work reads."""
    return shorten(content, _ASSISTANT_BYTES) if role == "assistant" else content


class Room:
    """What one batch can still take. Its facts must fit in the model's reply."""

    def __init__(self, output_tokens: int, messages: int = BATCH_MESSAGES) -> None:
        self._output_tokens, self._messages, self._bytes = output_tokens, messages, BATCH_BYTES

    def take(self, role: str, content: str) -> bool:
        """False if the message does not fit."""
        self._messages -= 1
        self._bytes -= len(as_read(role, content).encode())
        if role == "user":
            self._output_tokens -= _FACT_TOKENS * (1 if len(terms(content)) <= _TERMS_OF_ONE_FACT else 2)
        return min(self._messages, self._bytes, self._output_tokens) >= 0


def next_batch(pending: list[Message], failures: int, output_tokens: int) -> list[Message]:
    """Each failure makes it smaller, until the message that causes it stands alone."""
    room = Room(output_tokens, BATCH_MESSAGES // _SHRINK**failures)
    batch: list[Message] = []
    for message in pending:
        fits = room.take(message.role, message.content)
        if batch and (not fits or message.agent_id != batch[0].agent_id):
            break
        batch.append(message)
    return batch
