"""The one way to change what is stored about a user.

A write is two round trips: lock the user's row and read; then, once Python has decided, write everything and commit.
The lock puts one user's writes in a row, so they cannot conflict or deadlock. No model is called while it is held.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from pydantic_core import to_json

from fast_memory.adapters.postgres import Transaction
from fast_memory.domain import records
from fast_memory.domain.fields import MAX_MEMORIES
from fast_memory.domain.records import Memory, Message, Source, User
from fast_memory.domain.resolution import Slot
from fast_memory.errors import Interrupted, TooLarge
from fast_memory.operations import embed
from fast_memory.operations.indexing import IndexChanges, searchable_text
from fast_memory.operations.inheritance import inherited_restrictions
from fast_memory.replies import Degraded
from fast_memory.service import Service
from fast_memory.sql import Rows, Statement, sql

_UNSEEN = ("last_observed_at", "times_observed", "sources", "quote")


def create_user(user_id: str, timezone: str | None = None) -> Statement:
    return sql(
        "users.lock_or_create", user_id=user_id, secret=secrets.token_hex(32), timezone=timezone, now=records.now()
    )


@contextmanager
def writing(
    service: Service, user_id: str, *reads: Statement, timezone: str | None = None
) -> Iterator[tuple["Writer", list[Rows]]]:
    """Creates the user if need be. Only a caller's own request may do that."""
    with service.database.transaction() as transaction:
        _, row, *results = transaction.run(create_user(user_id, timezone), sql("users.get", user_id=user_id), *reads)
        yield Writer(service, transaction, User.model_validate_json(row[0])), results


@contextmanager
def changing(
    service: Service, user_id: str, *reads: Statement, secret: str | None = None
) -> Iterator[tuple["Writer", list[Rows]]]:
    """Raises Interrupted if there is no such user, or if a forget has replaced the secret that the work began with."""
    with service.database.transaction() as transaction:
        row, *results = transaction.run(sql("users.lock", user_id=user_id), *reads)
        user = row.first(User)
        if user is None or secret not in (None, user.secret):
            raise Interrupted
        yield Writer(service, transaction, user), results


class Writer:
    def __init__(self, service: Service, transaction: Transaction, user: User) -> None:
        self.service = service
        self.user = user
        self.user_id = user.user_id
        self.now = records.now()
        self.read = transaction.run
        self.slots: dict[str, Slot] = defaultdict(Slot)
        self.wakes_worker = False
        self.embedded = 0
        self.degraded: list[Degraded] = []
        self._transaction = transaction
        self._next_position = user.next_position
        self._visible_change = False
        self._stored: dict[str, Memory] = {}
        self._memories: dict[str, Memory | None] = {}
        self._new_messages: list[dict[str, object]] = []
        self._old_messages: list[int] = []
        self._tombstones: dict[str, datetime | None] = {}
        self._index = IndexChanges()
        self._further: list[Statement] = []

    def load(self, rows: Rows) -> list[Memory]:
        """A stored memory must pass through here before it is saved or deleted."""
        memories = rows.all(Memory)
        self._stored.update((memory.id, memory) for memory in memories)
        return memories

    def save(self, memory: Memory) -> None:
        known = self._memories.get(memory.id) or self._stored.get(memory.id)
        keeps_place = known and searchable_text(known) == searchable_text(memory)
        self._memories[memory.id] = memory.but(position=known.position if known and keeps_place else self._take(1))
        if memory.status == "retired" and memory.key:
            self.bury(memory.slot, memory.last_observed_at)

    def delete(self, memory: Memory) -> None:
        self._memories[memory.id] = None
        self.bury(memory.id)

    def add_message(self, message: Message) -> None:
        position = self._next_position
        parts = self._index.add_message(message, position)
        self._take(parts)
        self._new_messages.append(vars(message) | {"position": position, "parts": parts})

    def rewrite_message(self, message: Message) -> None:
        self._remove_message(message)
        self._index.add_message(message, message.position, message.parts)
        self._new_messages.append(vars(message))

    def delete_message(self, message: Message) -> None:
        self._remove_message(message)
        self.bury(message.tombstone)

    def bury(self, name: str, closed_at: datetime | None = None) -> None:
        self._tombstones[name] = closed_at

    def then(self, *statements: Statement, visible: bool = False) -> None:
        """Adds statements that run after the rows are written. `visible`: they change what a model may be shown."""
        self._further += statements
        self._visible_change |= visible

    def restrict(self, sources: list[Source], *, sensitive: bool, agent_id: str | None = None) -> None:
        """For messages other than a saved memory's own sources, which inherit from it by themselves."""
        rows = [vars(source) | {"sensitive": sensitive, "flagged": False, "agent_id": agent_id} for source in sources]
        self.then(sql("messages.restrict", user_id=self.user_id, rows=to_json(rows)), visible=True)

    def replace_secret(self) -> None:
        """From the commit on, no cached answer can be read, and no work that is under way can store its result."""
        self.user = self.user.but(secret=secrets.token_hex(32), has_cache=False, has_forgotten=True)

    def commit(self, *reads: Statement, embed_now: bool = True) -> list[Rows]:
        """With `embed_now`, a few new passages are embedded before this returns. Otherwise the worker gets to them."""
        statements = list(self._statements())
        texts = self._index.to_embed if self.service.embedder and embed_now else {}
        at_once = 0 < len(texts) <= embed.MOST_AT_ONCE
        twins = [embed.find_twins(self.service, self.user_id, texts)] if at_once else []
        results = self._transaction.commit(*statements, *reads, *twins)[len(statements) :]
        if at_once:
            self.embedded = embed.embed_at_once(self.service, self.user, texts, results.pop())
            self.degraded += [] if self.embedded else ["embeddings"]
        if self.wakes_worker or (texts and not at_once):
            self.service.queue.wake(self.user_id)
        return results

    def _take(self, positions: int) -> int:
        self._next_position += positions
        return self._next_position - positions

    def _remove_message(self, message: Message) -> None:
        self._old_messages.append(message.position)
        self._index.remove(range(message.position, message.position + message.parts))

    def _statements(self) -> Iterator[Statement]:
        user_id = self.user_id
        changes = [(self._stored.get(id), memory) for id, memory in self._memories.items()]
        self._check_room(changes)
        for before, after in changes:
            self._index.change_memory(before, after)

        # A changed row is deleted and inserted again, so a slot's old value is out before its new one is in.
        if replaced := [before.id for before, _ in changes if before]:
            yield sql("memories.delete", user_id=user_id, ids=replaced)
        if saved := [after for _, after in changes if after]:
            yield sql("memories.insert", user_id=user_id, rows=to_json(saved))
        if self._old_messages:
            yield sql("messages.delete", user_id=user_id, positions=self._old_messages)
        if self._new_messages:
            yield sql("messages.insert", user_id=user_id, rows=to_json(self._new_messages))
        yield from self._index.statements(user_id)
        held = (slot.current for slot in self.slots.values())
        yield from inherited_restrictions(self.read, self.user, changes, held, self.now)
        if self._tombstones:
            rows = [{"id": name, "closed_at": closed_at} for name, closed_at in self._tombstones.items()]
            yield sql("users.add_tombstones", user_id=user_id, rows=to_json(rows))
        yield from self._further

        visible = self._visible_change or self._new_messages or self._old_messages or any(map(_shows, changes))
        yield sql(
            "users.save",
            user_id=user_id,
            secret=self.user.secret,
            revision=self.user.revision + bool(visible),
            next_position=self._next_position,
            has_cache=self.user.has_cache,
            has_forgotten=self.user.has_forgotten,
            has_messages=self.user.has_messages or bool(self._new_messages),
            embedded_through=min([self.user.embedded_through, *self._index.to_embed]),
        )

    def _check_room(self, changes: Sequence[tuple[Memory | None, Memory | None]]) -> None:
        if self._next_position <= MAX_MEMORIES:  # each memory has taken a position, so there is no need to count
            return
        growth = sum(_counts(after) - _counts(before) for before, after in changes)
        count = sql("memories.count", user_id=self.user_id, now=self.now)
        if growth > 0 and self.read(count)[0].value() + growth > MAX_MEMORIES:
            raise TooLarge(f"the user would be over the limit of {MAX_MEMORIES:,} memories")


def _counts(memory: Memory | None) -> bool:
    return memory is not None and not memory.is_past


def _shows(change: tuple[Memory | None, Memory | None]) -> bool:
    before, after = change
    return before is None or after is None or before != after.but(**{name: getattr(before, name) for name in _UNSEEN})
