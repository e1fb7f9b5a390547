"""One current value for each slot: what a new observation does to what is already known."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from fast_memory import replies
from fast_memory.facts.comparison import Change, compare
from fast_memory.guards.secrets import MASK, label_for, mask_secrets
from fast_memory.records.rows import Memory
from fast_memory.text.terms import terms

# What saying a fact again may change about it, if the caller names the field.
ADJUSTABLE = frozenset(
    {"kind", "category", "importance", "confidence", "pinned", "sensitive", "expires_at", "knowledge_keys", "metadata"}
)
FORGOTTEN = "it was said before this was forgotten"
HELD_BY_SYSTEM = "a system memory holds this key"


@dataclass(frozen=True)
class Observation:
    memory: Memory
    adjusts: frozenset[str] = frozenset()
    dated: bool = True  # false: it was said just now, so it is the latest whatever any clock says
    ends: bool = False  # the user says that this fact no longer holds
    knows_what_ends: bool = False  # the model was shown that fact
    temporary: bool = False
    change: Change | None = None  # as the extracting model sees it
    news: Memory | None = None  # of an ending: the event that tells it


@dataclass
class Slot:
    current: Memory | None = None
    closed_at: datetime | None = None  # when the value that last held it was observed, or ended
    closed_to_system_at: datetime | None = None  # the same, for the system memory that last held it
    earlier: list[Memory] = field(default_factory=list)


class Decision(NamedTuple):
    outcome: replies.Outcome
    memory: Memory | None
    reason: str | None = None
    proposed: Memory | dict[str, Any] | None = None  # what was rejected: as a memory, if it got that far

    def public(self) -> replies.Result:
        memory = self.memory.public() if self.memory else None
        result: replies.Result = {"outcome": self.outcome, "memory": memory, "reason": self.reason}
        if self.proposed is not None and self.reason != FORGOTTEN:
            result["proposed"] = _masked(vars(self.proposed) if isinstance(self.proposed, Memory) else self.proposed)
        return result


def _masked(proposed: dict[str, Any]) -> dict[str, Any]:
    given = {name: proposed.get(name) for name in ("content", "key", "value", "subject", "quote")}
    texts = {name: value for name, value in given.items() if isinstance(value, str | int | float)}
    value, label = str(texts.get("value", "")), label_for(str(texts.get("key", "")))
    is_secret = value and mask_secrets(label + value) != label + value  # only its key may give it away
    masked = {
        name: mask_secrets(str(text).replace(value, MASK) if is_secret else str(text)) for name, text in texts.items()
    }
    return {name: text if masked[name] == str(text) else masked[name] for name, text in texts.items()}


def rejected(reason: str, proposed: Memory | dict[str, Any] | None = None) -> Decision:
    return Decision("rejected", None, reason, proposed)


def resolve(slot: Slot, observation: Observation, now: datetime) -> tuple[Decision, list[Memory]]:
    """Updates the slot, and returns the decision with the rows to save."""
    saved = []
    if slot.current and slot.current.has_expired(now):
        saved.append(_close(slot, slot.current.last_observed_at, now))
    decision, changed = _decide(slot, observation, now)
    return decision, saved + changed


def _decide(slot: Slot, observation: Observation, now: datetime) -> tuple[Decision, list[Memory]]:
    new, current = observation.memory, slot.current
    outranks = new.source == "system" and not (current and current.source == "system")
    latest = current.last_observed_at if current else slot.closed_at
    if latest and not observation.dated and new.observed_at < latest:
        new = new.but(observed_at=latest, last_observed_at=latest)
    if outranks:
        latest = None if current else slot.closed_to_system_at
    late = latest is not None and new.observed_at < latest

    if current and current.source == "system" and new.source != "system":
        return rejected(HELD_BY_SYSTEM, new), []
    if observation.ends:
        return _end(slot, new, late, observation.knows_what_ends, now)
    change = compare(current, new, observation.change) if current else "new"
    if current and (change == "same" or (late and new.is_event)) and not outranks:
        return _restate(slot, current, new, frozenset() if late else observation.adjusts, now)
    if late:
        return _file_as_history(slot, new.but(refined=change == "refines"))
    if current is None:
        slot.current = new
        return Decision("flagged" if new.status == "flagged" else "created", new, new.flag_reason), [new]

    # What the owner decided about the key outlasts a change of its value.
    kept: dict[str, Any] = {
        name: True for name in ("pinned", "sensitive") if getattr(current, name) and name not in observation.adjusts
    }
    kept |= {"category": new.category or current.category, "aliases": new.aliases or current.aliases}
    if change == "refines" and new.source == "extracted":  # a fuller wording need not repeat the dates
        kept |= {name: getattr(new, name) or getattr(current, name) for name in ("expires_at", "happened_at")}
    slot.current = new.but(supersedes=current.id, **kept)
    ended_at = max(new.observed_at, current.observed_at)
    replaced = current.but(status="superseded", ended_at=ended_at, refined=change != "new", updated_at=now)
    slot.earlier.append(replaced)
    return Decision("updated", slot.current), [replaced, slot.current]


def _observed_again(known: Memory, new: Memory) -> Memory:
    is_read_again = new.sources and set(new.sources) <= set(known.sources)  # after a reply that was cut off
    return known.but(
        last_observed_at=max(known.last_observed_at, new.observed_at),
        times_observed=known.times_observed + (not is_read_again),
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
    """It takes its place among the earlier versions, and ends the one that was current until then."""
    at, changed = new.observed_at, []
    ongoing = [known for known in slot.earlier if known.observed_at <= at <= (known.ended_at or known.last_observed_at)]
    if same := next((known for known in ongoing if compare(known, new) == "same"), None):
        version = _observed_again(same, new)
        slot.earlier.remove(same)
    else:
        versions = filter(None, (*slot.earlier, slot.current))
        later = [time for known in versions for time in (known.observed_at, known.last_observed_at) if time > at]
        version = new.but(status="superseded", ended_at=min(later, default=slot.closed_at or at))
        for known in ongoing:
            if known.status == "superseded" and known.last_observed_at <= at:
                slot.earlier.remove(known)
                changed.append(known.but(ended_at=at))
    slot.earlier += [*changed, version]
    return Decision("historical", version, "a later observation of this key is known"), [*changed, version]


def names_another(ending: Memory, known: Memory) -> bool:
    """ "I left Norvik" does not end a job at Halden."""
    named = set(terms(str(ending.value or "")))
    return (
        bool(named)
        and named <= set(terms(ending.quote or ""))
        and named.isdisjoint(terms(f"{known.content} {known.value}"))
    )


def _end(slot: Slot, ending: Memory, late: bool, is_informed: bool, now: datetime) -> tuple[Decision, list[Memory]]:
    current = slot.current
    if current is None and ending.key and not late:  # the fact itself may yet arrive, from another conversation
        slot.closed_at = ending.observed_at
    # An informed model's value may be the news itself, as in "cleared up", so there only another name counts.
    may_mean_another = not is_informed or (current and all(str(fact.value)[:1].isupper() for fact in (ending, current)))
    if current is None or (may_mean_another and names_another(ending, current)):
        return Decision("unchanged", None, "there is no such fact to end"), []
    if late:
        return Decision("unchanged", current, "the fact was observed again after it was said to have ended"), []
    retired = _close(slot, ending.observed_at, now)
    return Decision("retired", retired), [retired]


def _close(slot: Slot, at: datetime, now: datetime) -> Memory:
    assert slot.current
    retired = slot.current.but(status="retired", last_observed_at=at, ended_at=at, updated_at=now)
    if retired.has_expired(now):
        retired = retired.but(ended_at=retired.expires_at)
    slot.current, slot.closed_at = None, at
    if retired.source == "system":
        slot.closed_to_system_at = at
    return retired
