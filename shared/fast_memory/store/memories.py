"""Reads memories by id, and collects one write's changes to them."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from pydantic_core import to_json

from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.mentions.changes import MemoryChange, watched
from fast_memory.records.rows import Memory
from fast_memory.records.scope import Scope
from fast_memory.store.index.changes import IndexChanges, searchable_text
from fast_memory.store.tombstones import Tombstones, system_tombstone

_sql = SqlFile(__file__)
_UNSEEN = ("last_observed_at", "times_observed", "sources", "quote", "untied")  # no model is shown these


def read_memories(scope: Scope, ids: list[str]) -> Read[list[Memory]]:
    return _sql("by_ids", **scope.parameters, ids=ids).all(Memory)


def read_versions(user_id: str, ids: list[str]) -> Read[list[Memory]]:
    """Every version of the facts that these ids belong to."""
    return _sql("versions", user_id=user_id, ids=ids).all(Memory)


def read_by_keys(user_id: str, keys: Iterable[str]) -> Read[list[Memory]]:
    return _sql("by_keys", user_id=user_id, keys=list(keys)).all(Memory)


def count_memories(user_id: str, now: datetime) -> Read[int]:
    return _sql("count", user_id=user_id, now=now).reading(Rows.value)


class MemoryChanges:
    def __init__(self, index: IndexChanges, tombstones: Tombstones) -> None:
        self._index, self._tombstones = index, tombstones
        self._stored: dict[str, Memory] = {}
        self.changed: dict[str, Memory | None] = {}

    def track(self, stored: list[Memory]) -> list[Memory]:
        """A stored memory must pass through here before it is saved or deleted."""
        self._stored.update((memory.id, memory) for memory in stored)
        return stored

    def save(self, memory: Memory) -> None:
        known = self.changed.get(memory.id) or self._stored.get(memory.id)
        if known and searchable_text(known) == searchable_text(memory):
            position = known.position  # and with it, its vector
        else:
            position = self._index.take_positions(1)
        self.changed[memory.id] = memory.but(position=position, watch=watched(memory))
        if memory.status == "retired":
            self.close_slot(memory)

    def close_slot(self, memory: Memory) -> None:
        """No observation from before its last can fill its slot again."""
        if memory.key and not memory.is_event:
            self._tombstones[memory.slot] = memory.last_observed_at
            if memory.source == "system":
                self._tombstones[system_tombstone(memory.slot)] = memory.last_observed_at

    def delete(self, memory: Memory) -> None:
        self.changed[memory.id] = None
        self._tombstones[memory.id] = None

    def note_untied(self, untied: dict[str, bool]) -> None:
        """A forget has to look apart for the quotes that no tie leads to."""
        for id, is_untied in untied.items():
            if (memory := self.changed.get(id)) and memory.untied != is_untied:
                self.changed[id] = memory.but(untied=is_untied)

    def as_they_stand(self) -> list[Memory]:
        """All that were tracked or saved, with the changes that Postgres does not know of yet."""
        return [memory for memory in (self._stored | self.changed).values() if memory]

    @property
    def changes(self) -> list[MemoryChange]:
        return [(self._stored.get(id), memory) for id, memory in self.changed.items()]

    @property
    def growth(self) -> int:
        """How many more current memories the user will have."""
        return sum(_is_current(after) - _is_current(before) for before, after in self.changes)

    @property
    def are_visible(self) -> bool:
        """Whether they change what a model may be shown."""
        return any(before is None or after is None or _shows(before, after) for before, after in self.changes)

    def statements(self, user_id: str) -> Iterator[Statement]:
        # A changed row is deleted and inserted again, so a slot's old value is out before its new one is in.
        if replaced := [id for id in self.changed if id in self._stored]:
            yield _sql("delete", user_id=user_id, ids=replaced)
        if saved := [memory for memory in self.changed.values() if memory]:
            yield _sql("insert", user_id=user_id, rows=to_json(saved))


def _is_current(memory: Memory | None) -> bool:
    return memory is not None and not memory.is_past


def _shows(before: Memory, after: Memory) -> bool:
    unseen = {name: getattr(before, name) for name in _UNSEEN}
    return before != after.but(**unseen) or before.dated_at != after.dated_at
