"""Imports records, through the same guards as any other write. One that was seen before, even if it has since been
forgotten, is skipped."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from pydantic import ValidationError

from fast_memory.adapters.statements import SqlFile
from fast_memory.conversations.turn import Turn
from fast_memory.errors import Forbidden, Invalid
from fast_memory.facts.admission import observe, screen
from fast_memory.facts.resolution import Decision, Observation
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
from fast_memory.mentions.inheritance import read_ending_values
from fast_memory.records.caller import Caller
from fast_memory.records.fields import describe_problems, is_name
from fast_memory.records.rows import Message, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import in_zone
from fast_memory.replies import Imported
from fast_memory.service import Service
from fast_memory.store.index.embedding import commit_and_embed
from fast_memory.store.memories import read_memories
from fast_memory.store.tombstones import read_tombstones
from fast_memory.store.write import Write, writing

_sql = SqlFile(__file__)
_MAY_LIE_AHEAD = ("expires_at", "outdated_at")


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
        for index, reason in _import_memories(write, memories, report):
            refuse(index, reason)
        for record in records.values():
            if isinstance(record, TombstoneRecord):
                write.tombstones[record.id] = _fields(write, record).get("closed_at")
            elif isinstance(record, ConversationRecord) and not write.user.has_forgotten:
                _import_summary(write, record)
        commit_and_embed(write)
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
    return record


def _fields(write: Write, record: MemoryRecord | MessageRecord | TombstoneRecord) -> dict[str, Any]:
    fields = record.model_dump(exclude={"type"}, exclude_unset=True)
    for name, value in fields.items():
        if isinstance(value, datetime):
            moment = in_zone(value, zone_of(write.user))
            fields[name] = moment if name in _MAY_LIE_AHEAD else min(moment, write.now)
    if seconds := fields.pop("ttl_seconds", None):
        fields["expires_at"] = write.now + timedelta(seconds=seconds)
    return {name: value for name, value in fields.items() if value is not None or name == "expires_at"}


def _import_messages(write: Write, records: list[MessageRecord], report: Imported) -> None:
    if not records:
        return
    messages = [Message.model_validate({"created_at": write.now} | _fields(write, record)) for record in records]
    sessions = defaultdict(list)
    for message in messages:
        sessions[message.session_id].append(message)
    ending = read_ending_values(write.user_id, messages)
    turns = [Turn(write.user_id, name, said, write.service.profile, ending=ending) for name, said in sessions.items()]
    write.transaction.run(ending, *(read for turn in turns for read in turn.reads))
    stored = sum(turn.store(write, extract="all", ends_conversation=True).count for turn in turns)
    report["messages"] += stored
    report["skipped"] += len(records) - stored


def _import_memories(write: Write, records: dict[int, MemoryRecord], report: Imported) -> list[tuple[int, str]]:
    ids = [record.memory_id for record in records.values()]
    stored, removed = read_memories(Scope.everything(write.user_id), ids), read_tombstones(write.user_id, ids)
    write.transaction.run(stored, removed)
    seen = {memory.id for memory in stored.result} | removed.result.keys()
    refused, current = [], {}
    for index, record in records.items():
        fields = {"source": "import"} | _fields(write, record) | {"id": record.memory_id}
        fields.setdefault("observed_at", fields.get("created_at", write.now))
        fields.setdefault("last_observed_at", fields["observed_at"])
        if record.sources:  # a forget finds the memories that have sources by their quote
            fields.setdefault("quote", record.sources[0].quote)
        fields |= {"supersedes": our_id(record.supersedes)} if record.supersedes else {}
        memory = screen(observe(fields, write.service.profile, write.now).memory, write.service.profile)
        if isinstance(memory, Decision):
            refused.append((index, memory.reason or ""))
        elif memory.id in seen or memory.has_expired(write.now):
            report["skipped"] += 1
        elif memory.is_past:
            write.memories.save(memory.but(slot=record.slot or memory.slot))
            report["memories"] += 1
        else:
            current[index] = Observation(memory)
        seen.add(record.memory_id)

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


def _import_summary(write: Write, record: ConversationRecord) -> None:
    """A summary can be made again, so it is left out wherever it could be wrong."""
    if find_poisoning(record.summary, write.service.profile.protected_topics):
        return
    names = {"user_id": write.user_id, "session_id": record.session_id, "last": record.through_message_id}
    write.add(_sql("summary", **names, summary=mask_secrets(record.summary)), visible=True)
