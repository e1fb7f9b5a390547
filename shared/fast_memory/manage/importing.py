"""Imports records, through the same guards as any other write. One that was seen before, even if it has since been
forgotten, is skipped."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ValidationError

from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.conversations.turn import Turn
from fast_memory.errors import Forbidden, Invalid
from fast_memory.facts.admission import observe, screen
from fast_memory.facts.resolution import HELD_BY_SYSTEM, Decision, Observation
from fast_memory.facts.slots import store_facts
from fast_memory.guards.poisoning import find_poisoning
from fast_memory.guards.secrets import mask_secrets
from fast_memory.knowledge.profile import Profile
from fast_memory.limits import clip
from fast_memory.manage.import_records import (
    AnyRecord,
    ConversationRecord,
    MemoryRecord,
    MessageRecord,
    TombstoneRecord,
    UserRecord,
    our_id,
    parse_record,
)
from fast_memory.records.caller import Caller
from fast_memory.records.fields import describe_problems, is_name
from fast_memory.records.rows import Memory, Message, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import in_zone
from fast_memory.replies import Imported
from fast_memory.service import Service
from fast_memory.store.memories import read_memories
from fast_memory.store.tombstones import read_tombstones, system_tombstone
from fast_memory.store.write import Write, writing

_sql = SqlFile(__file__)
_MAY_LIE_AHEAD = ("expires_at", "outdated_at", "happened_at", "erase_at")
_MAY_BE_CLEARED = ("expires_at", "category", "unit")  # null is then not the profile's default


def import_records(service: Service, caller: Caller, given: list[Any]) -> Imported:
    report: Imported = {"memories": 0, "messages": 0, "skipped": 0, "refused": []}

    def refuse(index: int, reason: str) -> None:
        name = given[index].get("id") if isinstance(given[index], dict) else None
        report["refused"].append({"index": index, "id": name if is_name(name) else None, "reason": clip(reason, 300)})

    records: dict[int, AnyRecord] = {}
    for index, item in enumerate(given):
        try:
            records[index] = _permitted(parse_record(item), caller, service.profile)
        except ValidationError as error:
            refuse(index, describe_problems(error))
        except (Forbidden, Invalid) as error:
            refuse(index, str(error))
    if not records:
        return report

    zone = next((record.timezone for record in records.values() if isinstance(record, UserRecord)), None)
    with writing(service, caller.user_id, timezone=zone) as write:
        _import_messages(write, [r for r in records.values() if isinstance(r, MessageRecord)], report)
        memories = {index: record for index, record in records.items() if isinstance(record, MemoryRecord)}
        for index, reason in _import_memories(write, caller, memories, report):
            refuse(index, reason)
        for record in records.values():
            if isinstance(record, TombstoneRecord):
                write.tombstones[record.id] = _fields(write, record).get("closed_at")
            elif isinstance(record, UserRecord) and record.created_at and write.user.created_at:
                write.user = write.user.but(created_at=min(write.user.created_at, _fields(write, record)["created_at"]))
            elif isinstance(record, ConversationRecord) and not write.user.has_forgotten:
                _import_summary(write, record)
        write.commit()
    report["refused"].sort(key=lambda refusal: refusal["index"])
    return report


def _permitted(record: AnyRecord, caller: Caller, profile: Profile) -> AnyRecord:
    if isinstance(record, MemoryRecord) and (
        record.source == "system" or (record.flag_reason and record.status != "flagged")
    ):
        caller.must_be_owner("import a system memory or an approved one")
    if isinstance(record, MemoryRecord) and record.series and not getattr(profile.rule_for(record.key), "series", None):
        caller.must_be_owner("make a series of a key")  # a reading would stand beside the value that holds the key
    if isinstance(record, MessageRecord) and (record.role == "assistant" or record.approved):
        caller.must_be_owner("import an assistant message or an approved one")
    if isinstance(record, ConversationRecord):
        caller.must_be_owner("import a summary")
    if isinstance(record, TombstoneRecord) and record.id.startswith(system_tombstone("")):
        caller.must_be_owner("close a key to system memories")
    if isinstance(record, MessageRecord) and not caller.is_owner:  # a tie that holds a sentence spares it the guards
        record.ties = [tie for tie in record.ties if not tie.flagged]
    return record


def _fields(write: Write, record: BaseModel) -> dict[str, Any]:
    fields = record.model_dump(exclude={"type"}, exclude_unset=True)
    for name, value in fields.items():
        if isinstance(value, datetime):
            moment = in_zone(value, zone_of(write.user))
            fields[name] = moment if name in _MAY_LIE_AHEAD else min(moment, write.now)
    if seconds := fields.pop("ttl_seconds", None):
        fields["expires_at"] = write.now + timedelta(seconds=seconds)
    return {name: value for name, value in fields.items() if value is not None or name in _MAY_BE_CLEARED}


def _import_messages(write: Write, records: list[MessageRecord], report: Imported) -> None:
    if not records:
        return
    messages = [_message(write, record) for record in records]
    sessions = defaultdict(list)
    for message in messages:
        sessions[message.session_id].append(message)
    turns = [Turn(write.user_id, name, said, write.service.profile) for name, said in sessions.items()]
    write.transaction.run(*(read for turn in turns for read in turn.reads))
    stored = sum(len(turn.store(write, extract="all", ends_conversation=True).added) for turn in turns)
    report["messages"] += stored
    report["skipped"] += len(records) - stored


def _message(write: Write, record: MessageRecord) -> Message:
    ties = [_fields(write, tie) for tie in record.ties if tie.starts < tie.ends <= len(record.content)]
    # Here a space may hold another item at that position, whose forget must not blank the sentence.
    ties = [tie | {"kind": "maybe"} if "space" in tie else tie for tie in ties]
    return Message.model_validate({"created_at": write.now} | _fields(write, record) | {"ties": ties})


def _import_memories(
    write: Write, caller: Caller, records: dict[int, MemoryRecord], report: Imported
) -> list[tuple[int, str]]:
    ids = [record.memory_id for record in records.values()]
    stored, removed = read_memories(Scope.everything(write.user_id), ids), read_tombstones(write.user_id, ids)
    proposed = {index: _memory(write, record) for index, record in records.items()}
    slots = [memory.slot for memory in proposed.values() if isinstance(memory, Memory)]
    of_system = (
        None if caller.is_owner else _sql("system_slots", user_id=write.user_id, slots=slots).reading(Rows.values)
    )
    write.transaction.run(stored, removed, of_system)
    seen = {memory.id for memory in stored.result} | removed.result.keys()
    ends = _end_dates(memory for memory in proposed.values() if isinstance(memory, Memory))
    refused, current = [], {}
    for index, memory in proposed.items():
        if isinstance(memory, Decision):
            refused.append((index, memory.reason or ""))
        elif memory.id in seen:
            report["skipped"] += 1
        elif memory.has_expired(write.now):
            write.ties.find_afresh(memory.but(untied=True))  # it is not kept, but its sentences are outdated
            report["skipped"] += 1
        elif of_system and memory.slot in of_system.result:
            refused.append((index, HELD_BY_SYSTEM))
        elif memory.is_past:
            write.memories.save(memory.but(ended_at=memory.ended_at or ends[memory.id]))
            report["memories"] += 1
        else:
            current[index] = Observation(memory.but(ended_at=None, refined=False))
        seen.add(records[index].memory_id)

    decisions = store_facts(write, list(current.values()))
    for (index, observation), decision in zip(current.items(), decisions, strict=True):
        if decision.memory is None:
            refused.append((index, decision.reason or ""))
        elif decision.memory.id == observation.memory.id:
            report["memories"] += 1
        else:  # it said again what was known
            write.tombstones[observation.memory.id] = None
            report["skipped"] += 1
    return refused


def _memory(write: Write, record: MemoryRecord) -> Memory | Decision:
    fields = {"source": "import"} | _fields(write, record) | {"id": record.memory_id}
    fields.setdefault("observed_at", fields.get("created_at", write.now))
    fields.setdefault("last_observed_at", fields["observed_at"])
    if record.happened_at:
        fields.setdefault("kind", "event")
    if record.sources:
        fields.setdefault("quote", record.sources[0].quote)
    fields |= {"supersedes": our_id(record.supersedes)} if record.supersedes else {}
    memory = screen(observe(fields, write.service.profile, write.now).memory, write.service.profile)
    if isinstance(memory, Decision) or memory.status != record.status:
        return memory
    # Only a current state's slot follows from its key. Any other keeps the slot that ties it to its versions.
    follows_from_key = memory.key and not (memory.is_past or memory.is_event or memory.erase_at)
    return memory if follows_from_key or not record.slot else memory.but(slot=record.slot)


def _end_dates(memories: Iterable[Memory]) -> dict[str, datetime]:
    """For records that give none: a version ended when it was retired, or when the next was observed."""
    ends = {}
    by_age = sorted(memories, key=lambda memory: (memory.slot, not memory.is_past, memory.observed_at))
    successors = {memory.id: following for memory, following in pairwise(by_age) if following.slot == memory.slot}
    for memory in by_age:
        if memory.status == "retired":
            ends[memory.id] = memory.last_observed_at
        elif successor := successors.get(memory.id):
            ends[memory.id] = max(memory.observed_at, successor.observed_at)
        else:
            ends[memory.id] = max(memory.observed_at, memory.updated_at)
    return ends


def _import_summary(write: Write, record: ConversationRecord) -> None:
    """A summary can be made again, so it is left out wherever it could be wrong."""
    if find_poisoning(record.summary, write.service.profile.protected_topics):
        return
    names = {"user_id": write.user_id, "session_id": record.session_id, "last": record.through_message_id}
    write.add(_sql("summary", **names, summary=mask_secrets(record.summary), now=write.now), visible=True)
