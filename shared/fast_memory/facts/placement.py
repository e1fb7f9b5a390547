"""Which slot an observation goes to. Mostly its own; but a temporary fact stands beside a lasting one, an event that is
told again joins the first telling, and nothing may stand beside a system memory."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from fast_memory.facts.comparison import Change, numbers_in, same_value
from fast_memory.facts.resolution import HELD_BY_SYSTEM, Decision, Observation, Slot, names_another, rejected, resolve
from fast_memory.records.ids import digest
from fast_memory.records.rows import TEMPORARY_SUFFIX, Memory
from fast_memory.text.comparing import plain, usual_key

_DAY = timedelta(days=1)
_VAGUEST_DATE = timedelta(days=31)  # "in October" is stored as its first day


def slots_of(observation: Observation) -> list[str]:
    """Those that `place` may look at, besides those of the events under the same key."""
    memory = observation.memory
    if not _is_keyed(memory) or (memory.source != "extracted" and not stands_apart(memory)):
        return [memory.slot]
    return [memory.slot, _aside(memory).slot, *system_slots(memory)]


def stands_apart(memory: Memory) -> bool:
    """Whether it is in another slot than a system memory under its key would be."""
    key = memory.key or ""
    return bool(memory.agent_id or memory.is_event or key.endswith(TEMPORARY_SUFFIX) or key != usual_key(key))


def place(slots: Mapping[str, Slot], observation: Observation, now: datetime) -> tuple[Decision, list[Memory]]:
    """`slots` gives an empty slot for a name that it does not have."""
    memory = observation.memory
    slot = slots[memory.slot]
    if len(slots_of(observation)) == 1:
        return resolve(slot, observation, now)
    holders = filter(None, (slots[name].current for name in system_slots(memory)))
    if memory.source != "system" and any(one.source == "system" and not one.has_expired(now) for one in holders):
        return rejected(HELD_BY_SYSTEM, memory), []
    if memory.source != "extracted":
        return resolve(slot, observation, now)
    if memory.is_event:
        if told := _first_telling(slots, observation):
            change: Change = "refines" if observation.change == "refines" else "same"
            observation = replace(observation, memory=memory.but(slot=told.slot), change=change)
        elif slot.current and not observation.ends:  # the same words, for another time
            observation = replace(observation, memory=memory.but(slot=digest(memory.slot, str(memory.observed_at))))
        return resolve(slots[observation.memory.slot], observation, now)

    general = slots[_general_slot(memory)].current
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


def system_slots(memory: Memory) -> list[str]:
    """Where a system memory would hold its key. `Tier` must not stand beside a system `tier`."""
    key = memory.key or ""
    return [_general_slot(memory.but(key=spelling)) for spelling in {key, usual_key(key)}]


def _general_slot(memory: Memory) -> str:
    """Of the lasting state under its key, which every agent sees."""
    key = (memory.key or "").removesuffix(TEMPORARY_SUFFIX)
    return memory.but(key=key, agent_id=None, kind="fact", status="active").slotted().slot


def _first_telling(slots: Mapping[str, Slot], observation: Observation) -> Memory | None:
    """The known event that this one tells again: on the same day, or the nearest if the model says that it is known."""
    new = observation.memory
    said_in = {source.message_name for source in new.sources}
    known = [
        event
        for event in (slot.current for slot in slots.values())
        if event and event.is_event and event.status == "active"
        if (event.fact_key, event.agent_id) == (new.fact_key, new.agent_id)
        if said_in.isdisjoint(source.message_name for source in event.sources) or event.sources == new.sources
    ]
    nearest = min(known, key=lambda event: abs(event.dated_at - new.dated_at), default=None)
    if nearest is None:
        return None
    apart = abs(nearest.dated_at - new.dated_at)
    if observation.change in ("same", "refines"):
        return nearest if new.happened_at is None or apart <= _VAGUEST_DATE else None
    if nearest.happened_at and new.happened_at:
        is_alike = None in (new.value, nearest.value) or same_value(nearest, new) or observation.change is None
        return nearest if apart < _DAY and is_alike else None
    return next((event for event in known if _is_worded_alike(event, new)), None)


def _is_worded_alike(known: Memory, new: Memory) -> bool:
    """For events without a date of their own. One may stand in the content."""
    if dates := numbers_in(new.content):
        is_that_day = len(dates) > 1 and dates == numbers_in(known.content) and same_value(known, new)
        return is_that_day or plain(known.content) == plain(new.content)
    names_something = any(word.istitle() for word in new.content.split()[1:])  # a month, a place or a person
    is_soon_after = abs(known.observed_at - new.observed_at) <= _VAGUEST_DATE
    return plain(known.content) == plain(new.content) and (names_something or is_soon_after)
