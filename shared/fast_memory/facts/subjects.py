"""The people and pets that facts are about. One subject can have several names: "daughter", and later "Lily"."""

from typing import NamedTuple

from pydantic import Field

from fast_memory.adapters.statements import Read, SqlFile
from fast_memory.facts.comparison import compare
from fast_memory.records.base import Record
from fast_memory.records.rows import Memory
from fast_memory.records.scope import Scope
from fast_memory.store.write import Write
from fast_memory.text.comparing import plain
from fast_memory.text.persons import person_at
from fast_memory.text.terms import spans

_sql = SqlFile(__file__)
_MOST_ALIASES = 8


class Subject(Record):
    name: str
    aliases: list[str] = Field(default_factory=list)
    is_callers: bool = False  # a caller has stored facts under this name, and will go on using it


class Renaming(NamedTuple):
    names: list[str]  # under which facts are stored
    subject: Subject


def read_subjects(scope: Scope) -> Read[list[Subject]]:
    """Latest first."""
    return _sql("subjects", **scope.parameters).all(Subject)


class Subjects:
    def __init__(self, known: list[Subject]) -> None:
        self._known = {plain(subject.name): subject for subject in known}
        self.renamings: list[Renaming] = []

    @property
    def names(self) -> list[str]:
        return [subject.name for subject in self._known.values()]

    def find(self, name: str) -> Subject:
        """An alias that two subjects share, as two daughters do, names neither."""
        if plain(name) in self._known:
            return self._known[plain(name)]
        holders = [subject for subject in self._known.values() if plain(name) in map(plain, subject.aliases)]
        return holders[0] if len(holders) == 1 else Subject(name=name)

    def join(self, names: list[str]) -> None:
        """Learns that these are names of one subject."""
        proper = [self.find(name) for name in names if not _is_a_relation(name)]
        # "Wife" may have been someone else's alias before, so a relation joins only a subject that has no other name.
        unnamed = [self._known[plain(name)] for name in names if _is_a_relation(name) and plain(name) in self._known]
        joined = proper + [subject for subject in unnamed if not subject.aliases]
        if not joined:
            return
        stored = [subject for subject in joined if plain(subject.name) in self._known]
        main = max(joined, key=lambda one: (one.is_callers, not _is_a_relation(one.name), one in stored))
        others = (name for name in [*(n for one in joined for n in (one.name, *one.aliases)), *names])
        aliases = {plain(name): name for name in others if plain(name) != plain(main.name)}
        self._replace(stored, main.but(aliases=list(aliases.values())[:_MOST_ALIASES]))

    def drop_alias(self, name: str, alias: object) -> None:
        """For a relation that has ended."""
        subject = self.find(name)
        self._replace([subject], subject.but(aliases=[one for one in subject.aliases if plain(one) != plain(alias)]))

    def _replace(self, stored: list[Subject], subject: Subject) -> None:
        for old in stored:
            self._known.pop(plain(old.name), None)
        self._known[plain(subject.name)] = subject
        if stored and stored != [subject]:
            self.renamings.append(Renaming([old.name for old in stored], subject))


def rename(write: Write, renaming: Renaming) -> None:
    """Moves the facts of these names to one subject. Where two then share a key, the later is current."""
    found = _sql("memories", user_id=write.user_id, names=renaming.names).all(Memory)
    stored = write.memories.track(write.transaction.get(found))
    names = {"subject": renaming.subject.name, "aliases": renaming.subject.aliases}
    by_age = sorted(stored, key=lambda memory: memory.age_order)
    slots = {memory.slot: memory.but(**names).slotted().slot for memory in by_age if not memory.erase_at}
    held_by_system = {memory.slot for memory in stored if memory.source == "system"}
    current: dict[str, Memory] = {}
    for memory in by_age:
        moved = memory.but(**names, slot=slots.get(memory.slot, memory.slot))
        if not held_by_system.isdisjoint((memory.slot, moved.slot)):
            continue
        if not moved.is_past:
            if earlier := current.get(moved.slot):
                still_holds = compare(earlier, moved) != "new"
                write.memories.save(earlier.but(status="superseded", ended_at=moved.observed_at, refined=still_holds))
            current[moved.slot] = moved
        write.memories.save(moved)


def _is_a_relation(name: str) -> bool:
    return any(person_at(name, word) == "relation" for word in spans(name))
