"""Reads messages, and collects one write's changes to them."""

from collections.abc import Iterable, Iterator

from pydantic_core import to_json

from fast_memory.adapters.statements import Read, SqlFile, Statement
from fast_memory.mentions.changes import TieChanges
from fast_memory.records.rows import LAST_POSITION, Message, MessageName
from fast_memory.records.scope import Scope
from fast_memory.store.index.changes import IndexChanges
from fast_memory.store.tombstones import Tombstones

_sql = SqlFile(__file__)


def read_messages(scope: Scope, names: Iterable[MessageName]) -> Read[list[Message]]:
    rows = [{"session_id": session_id, "message_id": message_id} for session_id, message_id in names]
    return _sql("by_ids", **scope.parameters, rows=to_json(rows)).all(Message)


def read_latest(
    scope: Scope, session_id: str, *, limit: int, most_bytes: int, before: int = LAST_POSITION
) -> Read[list[Message]]:
    """Of a conversation's last messages, those within the scope. Newest first."""
    bounds = {"before": before, "limit": limit, "most_bytes": most_bytes}
    return _sql("latest", **scope.parameters, session_id=session_id, **bounds).all(Message)


def message_page(scope: Scope, session_id: str | None, *, after: int, limit: int, most_bytes: int) -> Statement:
    """Of the messages after a position, those within the scope. Oldest first."""
    return _sql("page", **scope.parameters, session_id=session_id, after=after, limit=limit, most_bytes=most_bytes)


class MessageChanges:
    def __init__(self, index: IndexChanges, tombstones: Tombstones, ties: TieChanges) -> None:
        self._index, self._tombstones, self._ties = index, tombstones, ties
        self.inserted: list[dict[str, object]] = []
        self.removed: list[int] = []

    def add(self, message: Message) -> Message:
        """Returns it with its position."""
        position = self._index.next_position
        parts = self._index.add_message(message, position)
        self._index.take_positions(parts)
        return self._insert(message.but(position=position, parts=parts))

    def rewrite(self, message: Message) -> None:
        """It must have been read with all of its ties."""
        self._remove(message)
        self._index.add_message(message, message.position, message.parts)
        self._insert(message)

    def delete(self, message: Message) -> None:
        self._remove(message)
        self._tombstones[message.tombstone] = None

    def statements(self, user_id: str) -> Iterator[Statement]:
        if self.removed:
            yield _sql("delete", user_id=user_id, positions=self.removed)
        if self.inserted:
            yield _sql("insert", user_id=user_id, rows=to_json(self.inserted))

    def _insert(self, message: Message) -> Message:
        self.inserted.append(vars(message) | {"ties": None} if message.ties else vars(message))
        for tie in message.ties:
            self._ties.add(message, tie)
        return message

    def _remove(self, message: Message) -> None:
        self.removed.append(message.position)
        self._index.remove(range(message.position, message.position + message.parts))
