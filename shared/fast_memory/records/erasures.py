"""An entry of the erasure log. It holds no text: a replay hashes what the restored database holds, and compares."""

from typing import Literal

from pydantic import Field

from fast_memory.records.base import Record
from fast_memory.records.ids import digest, new_id
from fast_memory.records.rows import Memory, MessageName
from fast_memory.records.times import Moment


class Piece(Record):
    """A stretch of a message."""

    message: str
    text: str  # a hash, too
    length: int
    start: int = 0  # where to look first


class Erasure(Record):
    id: str = Field(default_factory=new_id)
    kind: Literal["forget", "erase", "hide", "restore"]
    user: str
    generation: str | None = None
    at: Moment
    names: list[str] = Field(default_factory=list)  # of memories, keys, messages and conversations
    pieces: list[Piece] = Field(default_factory=list)
    bars: list[str] = Field(default_factory=list)  # see conversations/forgotten_keys.py
    settles: list[str] = Field(default_factory=list)  # the hidden memories that it erased or restored
    erase_at: Moment | None = None  # of what was hidden
    keeps_system: bool = False


class Hashes:
    """What one user's things are called in the log. This is a stored format."""

    def __init__(self, user_id: str) -> None:
        self._user_id = user_id
        self.user = self._of("user")

    def id(self, memory_or_message_id: str) -> str:
        return self._of("id", memory_or_message_id)

    def memory(self, memory: Memory) -> list[str]:
        """An edit moves the old words to a new id, and leaves them their time."""
        return [self.id(memory.id), self._of("version", memory.created_at.timestamp(), memory.content)]

    def key(self, fact_key: str) -> str:
        return self._of("key", fact_key)

    def conversation(self, session_id: str) -> str:
        return self._of("conversation", session_id)

    def message(self, name: MessageName) -> str:
        return self._of("message", *name)

    def text(self, name: MessageName, text: str) -> str:
        return self._of("text", *name, text)

    def piece(self, name: MessageName, text: str, start: int = 0) -> Piece:
        return Piece(message=self.message(name), text=self.text(name, text), length=len(text), start=start)

    def _of(self, *parts: object) -> str:
        return digest("erasure", self._user_id, *parts)
