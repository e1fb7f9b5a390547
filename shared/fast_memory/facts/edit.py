"""Changes one memory in place. It keeps its id, and what it said before becomes history."""

from contextlib import suppress
from typing import Any

from fast_memory import observability, replies
from fast_memory.errors import Conflict, Invalid, NoSuchUser, NotFound
from fast_memory.facts.admission import given_fields, screen
from fast_memory.facts.agreement import in_agreement
from fast_memory.facts.comparison import compare
from fast_memory.facts.placement import system_slots
from fast_memory.facts.resolution import Decision, Observation
from fast_memory.facts.review import approve, restore
from fast_memory.facts.slots import read_current, store_facts
from fast_memory.records.caller import Caller
from fast_memory.records.ids import new_id
from fast_memory.records.requests import MemoryEdit
from fast_memory.records.rows import Memory, zone_of
from fast_memory.service import Service
from fast_memory.store.memories import read_versions
from fast_memory.store.write import Write, changing

_TEXTS = ("key", "subject", "category", "unit")
NO_SUCH_MEMORY = "id: the user has no such memory"


def edit(service: Service, caller: Caller, memory_id: str, request: MemoryEdit) -> replies.Memory:
    stored = read_versions(caller.user_id, [memory_id])
    with suppress(NoSuchUser), changing(service, caller.user_id, stored) as write:
        versions = write.memories.track(stored.result)
        memory = next((v for v in versions if v.id == memory_id and not v.has_expired(write.now)), None)
        if memory:
            given = given_fields(request, zone_of(write.user), write.now)
            changes = {name: value for name, value in given.items() if value or name not in ("content", "status")}
            if (expiry := changes.get("expires_at")) and expiry <= write.now:
                raise Invalid("expires_at: it has passed; to end the fact set status to `retired`, or else forget it")
            changes = in_agreement(memory, changes)
            decision = _apply(write, caller, memory, versions, changes)
            if decision.memory is None:
                raise Invalid(f"not changed: {decision.reason}")
            write.commit()
            observability.note(memory_ids=[decision.memory.id])
            return decision.memory.public()
    raise NotFound(NO_SUCH_MEMORY)


def _apply(write: Write, caller: Caller, memory: Memory, versions: list[Memory], changes: dict[str, Any]) -> Decision:
    status = changes.pop("status", memory.status)
    if memory.source == "system":
        caller.must("write_system")
    if memory.is_past:
        raise Conflict(f"status: a {memory.status} version is history; remember it again to make it current")
    if memory.status == "flagged":
        caller.must("review")
        if status != "active":
            raise Conflict("status: approve a flagged memory with `active`, or forget it")
        return (restore if memory.erase_at else approve)(write, memory, changes)
    if status == "retired":
        retired = memory.but(status="retired", last_observed_at=write.now, ended_at=write.now, updated_at=write.now)
        write.memories.save(retired)
        return Decision("retired", retired)
    if not caller.may("review") and any(
        changes.get(name, getattr(memory, name)) != getattr(memory, name) for name in _TEXTS
    ):
        changes["flag_reason"] = None  # a reviewer approved other words
    return revise(write, memory, versions, changes)


def revise(write: Write, old: Memory, versions: list[Memory], changes: dict[str, Any]) -> Decision:
    now = write.now
    if changes.get("key") != old.key and (rule := write.service.profile.rule_for(changes.get("key"))):
        changes = {name: True for name in ("pinned", "sensitive") if getattr(rule, name)} | changes
    new = old.but(**changes)
    if new == old:
        return Decision("unchanged", old)
    reworded = (new.content, new.value, new.unit) != (old.content, old.value, old.unit)
    if reworded:
        said = (
            {}
            if old.series or old.is_event
            else {"observed_at": now, "last_observed_at": max(now, old.last_observed_at)}
        )
        source = "system" if old.source == "system" else "user"
        fresh: dict[str, Any] = {
            "source": source,
            "quote": None,
            "sources": [],
            "times_observed": 1,
            "flag_reason": None,
        }
        new = new.but(**(said | fresh | changes))
    screened = screen(new.but(updated_at=now), write.service.profile)
    if isinstance(screened, Decision):
        return screened
    if screened.status == "flagged":  # it waits for review beside the memory, which stays as it was
        return store_facts(write, [Observation(screened.but(id=new_id(), supersedes=None))])[0]
    if screened.slot != old.slot:
        _check_free(write, screened)
    # Earlier versions can be recalled as history, so they go with it and are as restricted.
    shared = {
        name: getattr(screened, name)
        for name in ("slot", "sensitive", "agent_id")
        if getattr(screened, name) != getattr(old, name)
    }
    for version in versions if shared else ():
        if version.id != old.id:
            write.memories.save(version.but(**shared))
    if reworded:
        still_holds = compare(old, screened.but(source="user")) != "new"
        past = old.but(**shared, id=new_id(), status="superseded", ended_at=now, refined=still_holds, updated_at=now)
        write.memories.save(past)
        write.ties.move(old.id, past)
        screened = screened.but(supersedes=past.id)
    write.memories.save(screened)
    return Decision("updated", screened)


def _check_free(write: Write, memory: Memory) -> None:
    slots = [memory.slot, *system_slots(memory)] if memory.key and memory.source != "system" else [memory.slot]
    for holder in write.transaction.get(read_current(write.user_id, slots)):
        if holder.id != memory.id and (holder.slot == memory.slot or holder.source == "system"):
            raise Conflict("key: another memory already holds this key, or says the same")
