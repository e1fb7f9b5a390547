"""The one way to change what is stored about a user.

A write is two round trips: lock the user's row and read; then, once Python has decided, write everything and commit.
The lock puts one user's writes in a row, so they cannot conflict or deadlock. No model is called while it is held.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fast_memory.adapters.postgres import Transaction
from fast_memory.adapters.statements import Statement
from fast_memory.errors import Interrupted, NoSuchUser, TooLarge
from fast_memory.limits import MAX_MEMORIES
from fast_memory.mentions.changes import TieChanges
from fast_memory.mentions.progress import SearchUnfinished, drop_progress
from fast_memory.records.rows import User
from fast_memory.records.times import utc_now
from fast_memory.replies import Degraded
from fast_memory.service import Service
from fast_memory.store.index.changes import IndexChanges
from fast_memory.store.index.packs import PACK_SIZE, packable, repack
from fast_memory.store.memories import MemoryChanges, count_memories
from fast_memory.store.messages import MessageChanges
from fast_memory.store.responses import drop_response_texts
from fast_memory.store.tombstones import Tombstones, add_tombstones
from fast_memory.store.users import (
    LEFT_FOR_RECALL,
    create_user,
    end_embedding_lease,
    hold_lock,
    lock_user,
    new_secret,
    read_spaces_unforgotten,
    read_user,
    save_user,
)


@contextmanager
def writing(service: Service, user_id: str, *reads: Statement | None, timezone: str | None = None) -> Iterator["Write"]:
    """Creates the user if need be. Only a caller's own request may do that. `reads` travel with the lock."""
    user = read_user(user_id)
    with _transaction(service, user_id) as transaction:
        transaction.run(create_user(user_id, timezone), user, *reads)
        assert user.result
        yield Write(service, transaction, user.result)


@contextmanager
def changing(service: Service, user_id: str, *reads: Statement | None) -> Iterator["Write"]:
    """Raises NoSuchUser."""
    user = lock_user(user_id)
    with _transaction(service, user_id) as transaction:
        transaction.run(user, *reads)
        if user.result is None:
            raise NoSuchUser
        yield Write(service, transaction, user.result)


@contextmanager
def resuming(service: Service, user: User, *reads: Statement | None) -> Iterator["Write"]:
    """For work that began with an earlier read. Raises Interrupted if a forget has landed since."""
    locked, spaces_stand = lock_user(user.user_id), read_spaces_unforgotten(user)
    with _transaction(service, user.user_id) as transaction:
        transaction.run(locked, spaces_stand, *reads)
        if locked.result is None or locked.result.secret != user.secret or not spaces_stand.result:
            raise Interrupted
        yield Write(service, transaction, locked.result)


@contextmanager
def _transaction(service: Service, user_id: str) -> Iterator[Transaction]:
    try:
        with service.database.transaction() as transaction:
            yield transaction
    except SearchUnfinished as unfinished:
        service.database.run(hold_lock(user_id), unfinished.save)
        raise


class Write:
    """Collects changes, and sends them with the commit. Reads through `transaction` do not see them."""

    def __init__(self, service: Service, transaction: Transaction, user: User) -> None:
        self.service = service
        self.transaction = transaction
        self.user = user
        self.user_id = user.user_id
        self.now = utc_now()
        self.tombstones: Tombstones = {}
        self.index = IndexChanges(user.next_position)
        self.memories = MemoryChanges(self.index, self.tombstones)
        self.ties = TieChanges(transaction, user, self.now)
        self.messages = MessageChanges(self.index, self.tombstones, self.ties)
        self.degraded: list[Degraded] = []  # what was down after the commit
        self.further: list[Statement] = []
        self._is_visible = False
        self._afterwards: set[Callable[[str], None]] = set()

    def add(self, *statements: Statement, visible: bool = False) -> None:
        """Statements to run after the rows are written. `visible`: they change what a model may be shown."""
        self.further += statements
        self._is_visible |= visible

    def after_commit(self, action: Callable[[str], None]) -> None:
        """It is called with the user's id, once however often it is added."""
        self._afterwards.add(action)

    def replace_secret(self) -> None:
        """From the commit on, no cached answer can be read, and no work that is under way can store its result."""
        stale_cache = self.user.stale_cache or self.user.has_cache  # the schedule deletes it
        self.user = self.user.but(secret=new_secret(), has_cache=False, stale_cache=stale_cache, has_forgotten=True)
        self.add(drop_response_texts(self.user_id), drop_progress(self.user_id))

    def commit(self, *reads: Statement | None) -> None:
        """`reads` see the changes."""
        self.send(self.statements(), *reads)

    def flushed(self) -> "Write":
        """Sends the changes so far. The write that it returns goes on in the same transaction, and sees them."""
        self.transaction.run(*self.statements())
        rest = Write(self.service, self.transaction, self._user_afterwards())
        rest.now, rest._afterwards, rest.degraded = self.now, self._afterwards, self.degraded
        rest.ties.first_uncommitted = self.ties.first_uncommitted
        return rest

    def send(self, statements: list[Statement], *reads: Statement | None) -> None:
        self.transaction.commit(*statements, *reads)
        for action in self._afterwards:
            action(self.user_id)

    def statements(self) -> list[Statement]:
        self._check_room()
        self.memories.note_untied(self.ties.find(self.memories.changes, self.memories.changed))
        changes = self.memories.changes
        for before, after in changes:
            self.index.change_memory(before, after)
        user = self._user_afterwards()
        if self.service.embedder and _batches_waiting(user) > _batches_waiting(self.user):
            self.after_commit(self.service.queue.wake)
        replaces_a_text = any(position < self.user.next_position for position in self.index.added)
        in_step_through = self.user.packed_through if self.user.packed_revision == self.user.revision else 0
        to_pack = self.index.changed.union(range(in_step_through, user.packed_through, PACK_SIZE))
        return [
            *self.memories.statements(self.user_id),
            *self.messages.statements(self.user_id),
            *self.index.statements(self.user_id),
            *self.ties.statements(changes),
            *([add_tombstones(self.user_id, self.tombstones)] if self.tombstones else ()),
            *self.further,
            *([end_embedding_lease(self.user_id)] if replaces_a_text else ()),
            save_user(user),
            *repack(self.user_id, (position for position in to_pack if position < user.packed_through)),
        ]

    def _user_afterwards(self) -> User:
        user, messages = self.user, self.messages
        is_visible = self._is_visible or bool(messages.inserted or messages.removed)
        is_visible = is_visible or self.memories.are_visible or self.ties.are_visible
        return user.but(
            revision=user.revision + is_visible,
            packed_revision=user.revision + is_visible,
            next_position=self.index.next_position,
            has_messages=user.has_messages or bool(messages.inserted),
            embedded_through=min([user.embedded_through, *self.index.added]),
            packed_through=packable(self.index.next_position),
        )

    def _check_room(self) -> None:
        """Each new memory takes a position, so they are counted only when enough of those have been taken."""
        taken = self.index.next_position
        if taken <= max(MAX_MEMORIES, self.user.room_through) or (growth := self.memories.growth) <= 0:
            return
        room = MAX_MEMORIES - self.transaction.get(count_memories(self.user_id, self.now)) - growth
        if room < 0:
            raise TooLarge(f"the user would be over the limit of {MAX_MEMORIES:,} memories")
        self.user = self.user.but(room_through=taken + room)


def _batches_waiting(user: User) -> int:
    """Of passages that may lack a vector, beyond the first. The worker is woken once for each, not by every write."""
    return max(0, user.next_position - user.embedded_through - 1) // LEFT_FOR_RECALL
