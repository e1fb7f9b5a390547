"""Stores observations: reads the slots that they bear on, lets `place` decide, and saves what it says."""

from collections import defaultdict
from collections.abc import Sequence

from fast_memory.adapters.statements import Read, SqlFile
from fast_memory.facts.placement import place, slots_of
from fast_memory.facts.resolution import Decision, Observation, Slot
from fast_memory.records.rows import Memory
from fast_memory.store.tombstones import read_tombstones, system_tombstone
from fast_memory.store.write import Write
from fast_memory.text.comparing import is_against
from fast_memory.text.phrases import words_of
from fast_memory.text.terms import terms

Proposed = Sequence[Observation | Decision]  # a decision is a proposal that has been rejected already

_sql = SqlFile(__file__)


def read_current(user_id: str, slots: list[str]) -> Read[list[Memory]]:
    return _sql("current", user_id=user_id, slots=slots).all(Memory)


class NewFacts:
    """Let `reads` travel with the lock, and then `store` them."""

    def __init__(self, user_id: str, proposed: Proposed) -> None:
        self._proposed = proposed
        observations = [item for item in proposed if isinstance(item, Observation)]
        observations += [Observation(item.news) for item in observations if item.news]
        self._slots_read = slots = list({slot for item in observations for slot in slots_of(item)})
        is_keyed = any(item.memory.key for item in observations)  # no other slot is ever closed
        times = [item.memory.observed_at for item in observations if item.dated]
        of_system = [system_tombstone(item.memory.slot) for item in observations if item.memory.source == "system"]
        told = (item.memory for item in observations if item.memory.is_event and item.memory.source == "extracted")
        keys = list({event.key for event in told if event.key})
        self._events = _sql("events", user_id=user_id, keys=keys).all(Memory) if keys else None
        self._current = read_current(user_id, slots) if slots else None
        self._closed = read_tombstones(user_id, slots + of_system) if is_keyed else None
        self._earlier = None
        if is_keyed and times:
            earlier = _sql("earlier", user_id=user_id, slots=slots, earliest=min(times), latest=max(times))
            self._earlier = earlier.all(Memory)
        self.reads = [read for read in (self._current, self._closed, self._earlier, self._events) if read]

    def store(self, write: Write) -> list[Decision]:
        slots = self._slots(write) if self.reads else {}
        return [_store(write, slots, item) if isinstance(item, Observation) else item for item in self._proposed]

    def _slots(self, write: Write) -> dict[str, Slot]:
        for read in filter(None, (self._current, self._earlier, self._events)):
            write.memories.track(read.result)
        slots: dict[str, Slot] = defaultdict(Slot)
        for memory in write.memories.as_they_stand():
            if memory.is_past:
                slots[memory.slot].earlier.append(memory)
            else:
                slots[memory.slot].current = memory
        closed = self._closed.result if self._closed else {}
        for name in self._slots_read:
            slots[name].closed_at = closed.get(name)
            slots[name].closed_to_system_at = closed.get(system_tombstone(name))
        return slots


def store_facts(write: Write, proposed: Proposed) -> list[Decision]:
    """For what was not known when the lock was taken. It costs a round trip."""
    facts = NewFacts(write.user_id, proposed)
    if facts.reads:
        write.transaction.run(*facts.reads)
    return facts.store(write)


def _store(write: Write, slots: dict[str, Slot], observation: Observation) -> Decision:
    decision, changed = place(slots, observation, write.now)
    for memory in changed:
        write.memories.save(memory)
    slot = observation.memory.slot
    if observation.ends and slots[slot].closed_at:
        write.tombstones[slot] = slots[slot].closed_at
    if observation.news and decision.outcome != "rejected":
        told = _store(write, slots, Observation(_as_news(observation.news, decision)))
        return decision if decision.outcome == "retired" else told
    return decision


def _as_news(event: Memory, ending: Decision) -> Memory:
    """An ending is as restricted as what it ends, and must not read as if that still held."""
    ended = ending.memory if ending.outcome == "retired" else None
    if ended is None:
        return event
    only_repeats = set(terms(event.content)) <= set(terms(ended.content)) and not is_against(event.content)
    content = event.quote if only_repeats and event.quote else event.content
    if len(words_of(content)) <= 1:  # a bare "No"
        content = f"No longer so: {ended.content}"
    shared = {"sensitive": event.sensitive or ended.sensitive, "category": event.category or ended.category}
    value = event.value or (None if ended.sensitive else ended.value)  # the user may have left it unsaid on purpose
    return event.but(content=content, value=value, supersedes=ended.id, **shared).slotted()
