"""The owner's yes to a flagged memory. A no is a forget."""

from datetime import datetime
from typing import Any

from pydantic_core import to_json

from fast_memory.adapters.statements import Read, SqlFile, Statement
from fast_memory.facts.admission import screen
from fast_memory.facts.resolution import Decision, Observation
from fast_memory.facts.slots import store_facts
from fast_memory.records.erasures import Hashes
from fast_memory.records.rows import ONLY_SENTENCES, Memory, Source
from fast_memory.store.erasures import log_erasure
from fast_memory.store.write import Write

_sql = SqlFile(__file__)


def read_to_be_erased(user_id: str, at: datetime) -> Read[list[Memory]]:
    """All that one request to forget has hidden."""
    return _sql("to_be_erased", user_id=user_id, at=at).all(Memory)


def release_sources(user_id: str, sources: list[Source], *, approved: bool) -> Statement:
    return _sql("release_sources", user_id=user_id, rows=to_json(sources), approved=approved)


def approve(write: Write, flagged: Memory, changes: dict[str, Any]) -> Decision:
    """It now competes for its real slot, as of when it was said."""
    approved = screen(flagged.but(**changes, status="active", updated_at=write.now), write.service.profile)
    if isinstance(approved, Decision):
        return approved
    write.memories.delete(flagged)
    (decision,) = store_facts(write, [Observation(approved)])
    if decision.memory and decision.memory.id != flagged.id:  # it was known, so its sentences are now that memory's
        write.ties.move(flagged.id, decision.memory)
    if flagged.erase_at is None:
        write.add(release_sources(write.user_id, flagged.sources, approved=True), visible=True)
    return decision


def restore(write: Write, hidden: Memory, changes: dict[str, Any]) -> Decision:
    """Takes back a request to forget, for this fact and the history that the request hid."""
    assert hidden.erase_at
    log_erasure(write, kind="restore", settles=[Hashes(write.user_id).id(hidden.id)], erase_at=hidden.erase_at)
    same_request = write.memories.track(write.transaction.get(read_to_be_erased(write.user_id, hidden.erase_at)))
    still_hidden = {memory.fact_key for memory in same_request if not memory.is_past and memory.id != hidden.id}
    for version in same_request:
        if version.is_past and (version.key is None or version.fact_key not in still_hidden):
            write.memories.save(version.but(erase_at=None))
    write.ties.drop([hidden.id], kind="request")
    if hidden.flag_reason == ONLY_SENTENCES:
        write.memories.delete(hidden)
        write.ties.drop([hidden.id])
        return Decision("retired", hidden.but(status="retired", erase_at=None))
    return approve(write, hidden, changes | {"erase_at": None, "flag_reason": None})
