"""Which slot an observation goes to. Mostly its own; but a temporary fact stands beside a lasting one, and nothing
may stand beside a system memory."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from fast_memory.facts.resolution import (
    HELD_BY_SYSTEM,
    TEMPORARY_SUFFIX,
    Decision,
    Observation,
    Slot,
    names_another,
    rejected,
    resolve,
)
from fast_memory.records.rows import Memory


def slots_of(observation: Observation) -> list[str]:
    """Those that `place` may look at."""
    memory = observation.memory
    if not _is_keyed(memory) or (memory.source != "extracted" and memory.agent_id is None):
        return [memory.slot]
    return [memory.slot, _aside(memory).slot, _for_everyone(memory).slot]


def place(slots: Mapping[str, Slot], observation: Observation, now: datetime) -> tuple[Decision, list[Memory]]:
    """`slots` gives an empty slot for a name that it does not have."""
    memory = observation.memory
    slot = slots[memory.slot]
    if len(slots_of(observation)) == 1:
        return resolve(slot, observation, now)
    general = slots[_for_everyone(memory).slot].current
    if general and general.source == "system" and not general.has_expired(now) and memory.source != "system":
        return rejected(HELD_BY_SYSTEM), []
    if memory.source != "extracted":
        return resolve(slot, observation, now)

    if observation.ends and slot.current is None and general:  # said to one agent, about a fact that all of them see
        return resolve(slots[general.slot], observation, now)
    held, beside = slot.current, slots[_aside(memory).slot]
    held_briefly = held and held.source == "extracted" and held.expires_at and not held.stated_directly
    ends_the_visit = observation.ends and beside.current and memory.value and not names_another(memory, beside.current)
    if ends_the_visit or (observation.temporary and held and not held_briefly):
        return resolve(beside, replace(observation, memory=_aside(memory)), now)
    moved = []
    is_earlier_and_lasting = (
        held and memory.observed_at < held.observed_at and not (memory.expires_at or observation.ends)
    )
    if held and held_briefly and is_earlier_and_lasting and beside.current is None:  # they were extracted out of order
        slot.current, beside.current = None, _aside(held)
        moved.append(beside.current)
    decision, changed = resolve(slot, observation, now)
    return decision, moved + changed


def _is_keyed(memory: Memory) -> bool:
    return memory.key is not None and memory.status == "active"


def _aside(memory: Memory) -> Memory:
    return memory.but(key=f"{(memory.key or '').removesuffix(TEMPORARY_SUFFIX)}{TEMPORARY_SUFFIX}").slotted()


def _for_everyone(memory: Memory) -> Memory:
    return memory.but(key=(memory.key or "").removesuffix(TEMPORARY_SUFFIX), agent_id=None).slotted()
