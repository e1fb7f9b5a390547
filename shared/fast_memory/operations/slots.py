"""Stores observations: reads the slots that they bear on, lets `place` decide, and saves what it says."""

from collections.abc import Sequence
from datetime import datetime

from fast_memory.domain.placement import place, slots_of
from fast_memory.domain.resolution import Decision, Observation, Slot
from fast_memory.operations.writer import Writer
from fast_memory.sql import Rows, Statement, sql

Proposed = Sequence[Observation | Decision]  # a decision is a proposal that has been rejected already


def slot_reads(user_id: str, proposed: Proposed) -> list[Statement]:
    observations = [item for item in proposed if isinstance(item, Observation)]
    if not observations:
        return []
    slots = list({slot for item in observations for slot in slots_of(item)})
    reads = [sql("memories.current", user_id=user_id, slots=slots)]
    if keyed := any(item.memory.key for item in observations):  # no other slot is ever closed
        reads.append(sql("users.tombstones", user_id=user_id, ids=slots))
    if keyed and (times := [item.memory.observed_at for item in observations if item.dated]):
        reads.append(sql("memories.earlier", user_id=user_id, slots=slots, earliest=min(times), latest=max(times)))
    return reads


def store_observations(writer: Writer, proposed: Proposed, read: list[Rows] | None = None) -> list[Decision]:
    """`read` is the result of `slot_reads`, if they travelled with the lock."""
    if read is None:
        reads = slot_reads(writer.user_id, proposed)
        read = writer.read(*reads) if reads else []
    if read:
        _load(writer, *read)
    decisions = []
    for item in proposed:
        if isinstance(item, Observation):
            ends, slot = item.ends, item.memory.slot
            item, changed = place(writer.slots, item, writer.now)
            for memory in changed:
                writer.save(memory)
            if ends and (closed_at := writer.slots[slot].closed_at):
                writer.bury(slot, closed_at)
        decisions.append(item)
    return decisions


def _load(writer: Writer, current: Rows, tombstones: Rows | None = None, earlier: Rows | None = None) -> None:
    known = set(writer.slots)  # this write may have changed them already, which Postgres does not know yet
    slots: dict[str, Slot] = writer.slots
    for memory in writer.load(current) + writer.load(earlier or Rows()):
        if memory.slot not in known and memory.is_past:
            slots[memory.slot].earlier.append(memory)
        elif memory.slot not in known:
            slots[memory.slot].current = memory
    for tombstone in tombstones.values() if tombstones else ():
        if tombstone["id"] not in known and tombstone["closed_at"]:
            slots[tombstone["id"]].closed_at = datetime.fromisoformat(tombstone["closed_at"])
