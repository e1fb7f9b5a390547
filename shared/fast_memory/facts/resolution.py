"""One current value for each slot: what a new observation does to what is already known."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from fast_memory import replies
from fast_memory.records.rows import Memory
from fast_memory.text.comparing import is_against, plain
from fast_memory.text.terms import terms

# What saying a fact again may change about it, if the caller names the field.
ADJUSTABLE = frozenset(
    {"kind", "category", "importance", "confidence", "pinned", "sensitive", "expires_at", "knowledge_keys", "metadata"}
)
TEMPORARY_SUFFIX = ".temporary"
HELD_BY_SYSTEM = "a system memory holds this key"

_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class Observation:
    memory: Memory
    adjusts: frozenset[str] = frozenset()
    dated: bool = True  # false: it was said just now, so it is the latest whatever any clock says
    ends: bool = False  # the user says that this fact no longer holds
    temporary: bool = False


@dataclass
class Slot:
    current: Memory | None = None
    closed_at: datetime | None = None  # when the value that last held it was observed, or ended
    earlier: list[Memory] = field(default_factory=list)


class Decision(NamedTuple):
    outcome: replies.Outcome
    memory: Memory | None
    reason: str | None = None
    proposed: Memory | None = None  # what was rejected, if the words that it was drawn from need care

    def public(self) -> replies.Result:
        return {"outcome": self.outcome, "memory": self.memory.public() if self.memory else None, "reason": self.reason}


def rejected(reason: str) -> Decision:
    return Decision("rejected", None, reason)


def resolve(slot: Slot, observation: Observation, now: datetime) -> tuple[Decision, list[Memory]]:
    """Updates the slot, and returns the decision with the rows to save."""
    saved = []
    if slot.current and slot.current.has_expired(now):
        saved.append(_close(slot, slot.current.last_observed_at, now))
    decision, changed = _decide(slot, observation, now)
    return decision, saved + changed


def _decide(slot: Slot, observation: Observation, now: datetime) -> tuple[Decision, list[Memory]]:
    new, current = observation.memory, slot.current
    latest = current.last_observed_at if current else slot.closed_at
    if latest and not observation.dated and new.observed_at < latest:
        new = new.but(observed_at=latest, last_observed_at=latest)
    outranks = new.source == "system" and not (current and current.source == "system")
    late = latest is not None and new.observed_at < latest and not (outranks and current)

    if current and current.source == "system" and new.source != "system":
        return rejected(HELD_BY_SYSTEM), []
    if observation.ends:
        return _end(slot, new, late, now)
    if current and _same_fact(current, new) and not outranks:
        return _restate(slot, current, new, frozenset() if late else observation.adjusts, now)
    if late:
        return _file_as_history(slot, new)
    if current is None:
        slot.current = new
        return Decision("flagged" if new.status == "flagged" else "created", new, new.flag_reason), [new]

    # What the owner decided about the key outlasts a change of its value.
    kept = {
        name: True for name in ("pinned", "sensitive") if getattr(current, name) and name not in observation.adjusts
    }
    slot.current = new.but(supersedes=current.id, category=new.category or current.category, **kept)
    replaced = current.but(status="superseded", updated_at=now)
    slot.earlier.append(replaced)
    return Decision("updated", slot.current), [replaced, slot.current]


def _same_value(one: Memory, other: Memory) -> bool:
    def text(value: object) -> str:
        return plain(value).removesuffix(".0")

    return text(one.value) == text(other.value) and plain(one.unit) == plain(other.unit)


def _same_fact(known: Memory, new: Memory) -> bool:
    if plain(known.content) == plain(new.content):
        return new.value is None or _same_value(known, new)
    # A model words a fact differently each time. A caller who sends other words means them to be kept.
    return (
        new.source == "extracted"
        and new.value is not None
        and _same_value(known, new)
        and is_against(known.content) == is_against(new.content)
        and set(_NUMBER.findall(new.content)) <= set(_NUMBER.findall(f"{known.content} {known.value}"))
    )


def _observed_again(known: Memory, new: Memory) -> Memory:
    return known.but(
        last_observed_at=max(known.last_observed_at, new.observed_at),
        times_observed=known.times_observed + 1,
        sources=list(dict.fromkeys(known.sources + new.sources)),
        quote=known.quote or new.quote,
        stated_directly=known.stated_directly or new.source != "extracted",
    )


def _restate(
    slot: Slot, current: Memory, new: Memory, adjusts: frozenset[str], now: datetime
) -> tuple[Decision, list[Memory]]:
    if new.source == "extracted" and (current.source != "extracted" or current.stated_directly) and not new.expires_at:
        adjusts = frozenset()  # a mention does not lift an expiry that a caller has set
    changes: dict[str, Any] = {n: getattr(new, n) for n in adjusts if getattr(new, n) != getattr(current, n)}
    slot.current = _observed_again(current, new).but(**changes, updated_at=now if changes else current.updated_at)
    if current.status == "flagged":
        return Decision("flagged", slot.current, current.flag_reason), [slot.current]
    return Decision("updated" if changes else "unchanged", slot.current), [slot.current]


def _file_as_history(slot: Slot, new: Memory) -> tuple[Decision, list[Memory]]:
    version = new.but(status="superseded")
    for known in slot.earlier:
        if known.observed_at <= new.observed_at <= known.last_observed_at and _same_fact(known, new):
            slot.earlier.remove(known)
            version = _observed_again(known, new)
            break
    slot.earlier.append(version)
    return Decision("historical", version, "a later observation of this key is known"), [version]


def names_another(ending: Memory, known: Memory) -> bool:
    """ "I left Norvik" does not end a job at Halden."""
    named = set(terms(str(ending.value or "")))
    return (
        bool(named)
        and named <= set(terms(ending.quote or ""))
        and named.isdisjoint(terms(f"{known.content} {known.value}"))
    )


def _end(slot: Slot, ending: Memory, late: bool, now: datetime) -> tuple[Decision, list[Memory]]:
    current = slot.current
    if current is None and ending.key and not late:  # the fact itself may yet arrive, from another conversation
        slot.closed_at = ending.observed_at
    if current is None or names_another(ending, current):
        return Decision("unchanged", None, "there is no such fact to end"), []
    if late:
        return Decision("unchanged", current, "the fact was observed again after it was said to have ended"), []
    retired = _close(slot, ending.observed_at, now)
    return Decision("retired", retired), [retired]


def _close(slot: Slot, at: datetime, now: datetime) -> Memory:
    assert slot.current
    retired = slot.current.but(status="retired", last_observed_at=at, updated_at=now)
    slot.current, slot.closed_at = None, at
    return retired
