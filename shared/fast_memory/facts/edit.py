"""Changes one memory in place. It keeps its id, and what it said before becomes history."""

from contextlib import suppress
from typing import Any

from fast_memory import replies
from fast_memory.errors import Conflict, Invalid, NoSuchUser, NotFound
from fast_memory.facts.admission import given_fields, screen
from fast_memory.facts.resolution import Decision, Observation
from fast_memory.facts.slots import read_current, store_facts
from fast_memory.mentions.inheritance import release_message, restrict_messages
from fast_memory.records.caller import Caller
from fast_memory.records.ids import new_id
from fast_memory.records.requests import MemoryEdit
from fast_memory.records.rows import Memory, zone_of
from fast_memory.service import Service
from fast_memory.store.index.embedding import commit_and_embed
from fast_memory.store.memories import read_versions
from fast_memory.store.write import Write, changing
from fast_memory.text.comparing import plain

NO_SUCH_MEMORY = "id: the user has no such memory"


def edit(service: Service, caller: Caller, memory_id: str, request: MemoryEdit) -> replies.Memory:
    stored = read_versions(caller.user_id, [memory_id])
    with suppress(NoSuchUser), changing(service, caller.user_id, stored) as write:
        versions = write.memories.track(stored.result)
        memory = next((v for v in versions if v.id == memory_id and not v.has_expired(write.now)), None)
        if memory:
            given = given_fields(request, zone_of(write.user), write.now)
            changes = {name: value for name, value in given.items() if value or name not in ("content", "status")}
            decision = _apply(write, caller, memory, versions, changes)
            if decision.memory is None:
                raise Invalid(f"not changed: {decision.reason}")
            commit_and_embed(write)
            return decision.memory.public()
    raise NotFound(NO_SUCH_MEMORY)


def _apply(write: Write, caller: Caller, memory: Memory, versions: list[Memory], changes: dict[str, Any]) -> Decision:
    status = changes.pop("status", memory.status)
    if memory.source == "system":
        caller.must_be_owner("change a system memory")
    if memory.is_past:
        raise Conflict(f"status: a {memory.status} version is history; remember it again to make it current")
    if memory.status == "flagged":
        caller.must_be_owner("review a flagged memory")
        if status != "active":
            raise Conflict("status: approve a flagged memory with `active`, or forget it")
        return _approve(write, memory, changes)
    if status == "retired":
        write.memories.save(retired := memory.but(status="retired", last_observed_at=write.now, updated_at=write.now))
        return Decision("retired", retired)
    return revise(write, memory, versions, changes)


def _approve(write: Write, flagged: Memory, changes: dict[str, Any]) -> Decision:
    """It now competes for its real slot, as of when it was said."""
    approved = screen(flagged.but(**changes, status="active", updated_at=write.now), write.service.profile)
    if isinstance(approved, Decision):
        return approved
    write.memories.delete(flagged)
    for source in flagged.sources:
        write.add(release_message(write.user_id, source), visible=True)
    return store_facts(write, [Observation(approved)])[0]


def revise(write: Write, old: Memory, versions: list[Memory], changes: dict[str, Any]) -> Decision:
    now = write.now
    if "content" in changes and "value" not in changes and plain(old.value) not in plain(changes["content"]):
        changes["value"] = None  # it would go on stating the old fact
    if changes.get("key") != old.key and (rule := write.service.profile.rule_for(changes.get("key"))):
        changes = {name: True for name in ("pinned", "sensitive") if getattr(rule, name)} | changes
    new = old.but(**changes)
    if new == old:
        return Decision("unchanged", old)
    reworded = (new.content, new.value, new.unit) != (old.content, old.value, old.unit)
    if reworded:
        said = {} if old.series else {"observed_at": now, "last_observed_at": max(now, old.last_observed_at)}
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
        if write.transaction.get(read_current(write.user_id, [screened.slot])):
            raise Conflict("key: another memory already holds this key, or says the same")
        for version in versions:
            if version.id != old.id:
                write.memories.save(version.but(slot=screened.slot))
    if (screened.sensitive, screened.agent_id) != (old.sensitive, old.agent_id):
        sources = [source for version in versions for source in version.sources]
        restriction = restrict_messages(
            write.user_id, sources, sensitive=screened.sensitive, agent_id=screened.agent_id
        )
        write.add(restriction, visible=True)
    if reworded:
        write.memories.save(past := old.but(id=new_id(), slot=screened.slot, status="superseded", updated_at=now))
        screened = screened.but(supersedes=past.id)
    write.memories.save(screened)
    return Decision("updated", screened)
