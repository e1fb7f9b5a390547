"""Stores observations: reads the slots that they bear on, lets `resolve` decide, and saves what it says."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from fast_memory.domain.resolution import Decision, Observation, Slot, resolve
from fast_memory.operations.writer import Writer
from fast_memory.sql import Rows, Statement, sql

Proposed = Sequence[Observation | Decision]  # a decision is a proposal that has been rejected already


def slot_reads(user_id: str, proposed: Proposed) -> list[Statement]:
    observations = [item for item in proposed if isinstance(item, Observation)]
    if not observations:
        return []
    observations += [item.set_aside() for item in observations if item.temporary]
    slots = list({item.memory.slot for item in observations})
    reads = [sql("memories.current", user_id=user_id, slots=slots), sql("users.tombstones", user_id=user_id, ids=slots)]
    if times := [item.memory.observed_at for item in observations if item.dated]:
        reads.append(sql("memories.earlier", user_id=user_id, slots=slots, earliest=min(times), latest=max(times)))
    return reads


def store_observations(writer: Writer, proposed: Proposed, read: list[Rows] | None = None) -> list[Decision]:
    """`read` is the result of `slot_reads`, if they travelled with the lock."""
    if read is None:
        reads = slot_reads(writer.user_id, proposed)
        read = writer.read(*reads) if reads else []
    slots = _slots(writer, *read) if read else {}
    decisions = []
    for item in proposed:
        if isinstance(item, Observation):
            held = slots[item.memory.slot].current
            if item.temporary and held and (held.expires_at is None or held.source != "extracted"):
                item = item.set_aside()
            item, changed = resolve(slots[item.memory.slot], item, writer.now)
            for memory in changed:
                writer.save(memory)
        decisions.append(item)
    return decisions


def _slots(writer: Writer, current: Rows, tombstones: Rows, earlier: Rows | None = None) -> dict[str, Slot]:
    slots: dict[str, Slot] = defaultdict(Slot)
    for memory in writer.load(current):
        slots[memory.slot].current = memory
    for tombstone in tombstones.values():
        slots[tombstone["id"]].closed_at = tombstone["closed_at"] and datetime.fromisoformat(tombstone["closed_at"])
    for memory in writer.load(earlier or Rows()):
        slots[memory.slot].earlier.append(memory)
    return slots
