"""Changes one memory in place. It keeps its id, and what it said before becomes history."""

from typing import Any

from fast_memory import replies
from fast_memory.domain.admission import given_fields, screen
from fast_memory.domain.caller import Caller
from fast_memory.domain.records import Memory, new_id, plain, zone_of
from fast_memory.domain.requests import MemoryEdit
from fast_memory.domain.resolution import Decision, Observation
from fast_memory.errors import Conflict, Interrupted, Invalid, NotFound
from fast_memory.operations.slots import store_observations
from fast_memory.operations.writer import Writer, changing
from fast_memory.service import Service
from fast_memory.sql import sql

NO_SUCH_MEMORY = "id: the user has no such memory"


def edit(service: Service, caller: Caller, memory_id: str, request: MemoryEdit) -> replies.Memory:
    read_versions = sql("memories.versions", user_id=caller.user_id, ids=[memory_id])
    try:
        with changing(service, caller.user_id, read_versions) as (writer, (rows,)):
            versions = writer.load(rows)
            memory = next((v for v in versions if v.id == memory_id and not v.has_expired(writer.now)), None)
            if memory is None:
                raise NotFound(NO_SUCH_MEMORY)
            changes = given_fields(request, zone_of(writer.user), writer.now)
            decision = _apply(
                writer,
                caller,
                memory,
                versions,
                {n: v for n, v in changes.items() if v or n not in ("content", "status")},
            )
            if decision.memory is None:
                raise Invalid(f"not changed: {decision.reason}")
            writer.commit()
            return decision.memory.public()
    except Interrupted:
        raise NotFound(NO_SUCH_MEMORY) from None


def _apply(writer: Writer, caller: Caller, memory: Memory, versions: list[Memory], changes: dict[str, Any]) -> Decision:
    status = changes.pop("status", memory.status)
    if memory.source == "system":
        caller.must_be_owner("change a system memory")
    if memory.is_past:
        raise Conflict(f"status: a {memory.status} version is history; remember it again to make it current")
    if memory.status == "flagged":
        caller.must_be_owner("review a flagged memory")
        if status != "active":
            raise Conflict("status: approve a flagged memory with `active`, or forget it")
        return _approve(writer, memory, changes)
    if status == "retired":
        writer.save(retired := memory.but(status="retired", last_observed_at=writer.now, updated_at=writer.now))
        return Decision("retired", retired)
    return revise(writer, memory, versions, changes)


def _approve(writer: Writer, flagged: Memory, changes: dict[str, Any]) -> Decision:
    """It now competes for its real slot, as of when it was said."""
    approved = screen(flagged.but(**changes, status="active", updated_at=writer.now), writer.service.profile)
    if isinstance(approved, Decision):
        return approved
    writer.delete(flagged)
    for source in flagged.sources:
        writer.then(sql("messages.release", user_id=writer.user_id, **vars(source)), visible=True)
    return store_observations(writer, [Observation(approved)])[0]


def revise(writer: Writer, old: Memory, versions: list[Memory], changes: dict[str, Any]) -> Decision:
    now = writer.now
    if "content" in changes and "value" not in changes and plain(old.value) not in plain(changes["content"]):
        changes["value"] = None  # it would go on stating the old fact
    if changes.get("key") != old.key and (rule := writer.service.profile.rule_for(changes.get("key"))):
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
    screened = screen(new.but(updated_at=now), writer.service.profile)
    if isinstance(screened, Decision):
        return screened
    if screened.status == "flagged":  # it waits for review beside the memory, which stays as it was
        return store_observations(writer, [Observation(screened.but(id=new_id(), supersedes=None))])[0]
    if screened.slot != old.slot:
        if writer.read(sql("memories.current", user_id=writer.user_id, slots=[screened.slot]))[0]:
            raise Conflict("key: another memory already holds this key, or says the same")
        for version in versions:
            if version.id != old.id:
                writer.save(version.but(slot=screened.slot))
    if (screened.sensitive, screened.agent_id) != (old.sensitive, old.agent_id):
        sources = [source for version in versions for source in version.sources]
        writer.restrict(sources, sensitive=screened.sensitive, agent_id=screened.agent_id)
    if reworded:
        writer.save(past := old.but(id=new_id(), slot=screened.slot, status="superseded", updated_at=now))
        screened = screened.but(supersedes=past.id)
    writer.save(screened)
    return Decision("updated", screened)
