"""Imports records, through the same guards as any other write. One that was seen before, even if it has since been
forgotten, is skipped."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from pydantic import ValidationError

from fast_memory.domain.admission import observe, screen
from fast_memory.domain.caller import Caller
from fast_memory.domain.fields import clip, describe_problems, is_name
from fast_memory.domain.import_records import (
    ConversationRecord,
    MemoryRecord,
    MessageRecord,
    Record,
    TombstoneRecord,
    UserRecord,
    our_id,
    parse_record,
)
from fast_memory.domain.poisoning import find_poisoning
from fast_memory.domain.records import Message, in_zone, zone_of
from fast_memory.domain.resolution import Decision, Observation
from fast_memory.domain.secrets import mask_secrets
from fast_memory.errors import Forbidden, Invalid
from fast_memory.knowledge.profile import Profile
from fast_memory.operations.slots import store_observations
from fast_memory.operations.transcript import EndingValues, Transcript, ending_of
from fast_memory.operations.writer import Writer, writing
from fast_memory.replies import Imported
from fast_memory.service import Service
from fast_memory.sql import sql

_MAY_LIE_AHEAD = ("expires_at", "outdated_at")


def restore(service: Service, caller: Caller, given: list[Any]) -> Imported:
    report: Imported = {"memories": 0, "messages": 0, "skipped": 0, "refused": []}

    def refuse(index: int, reason: str) -> None:
        name = given[index].get("id") if isinstance(given[index], dict) else None
        report["refused"].append({"index": index, "id": name if is_name(name) else None, "reason": clip(reason, 300)})

    records: dict[int, Record] = {}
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
    with writing(service, caller.user_id, timezone=zone) as (writer, _):
        held = _restore_messages(writer, [r for r in records.values() if isinstance(r, MessageRecord)], report)
        memories = {index: record for index, record in records.items() if isinstance(record, MemoryRecord)}
        for index, reason in _restore_memories(writer, memories, held, report):
            refuse(index, reason)
        for record in records.values():
            if isinstance(record, TombstoneRecord):
                writer.bury(record.id, _fields(writer, record).get("closed_at"))
            elif isinstance(record, ConversationRecord) and not writer.user.has_forgotten:
                _restore_summary(writer, record)
        writer.commit()
    report["refused"].sort(key=lambda refusal: refusal["index"])
    return report


def _permitted(record: Record, caller: Caller, profile: Profile) -> Record:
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


def _fields(writer: Writer, record: MemoryRecord | MessageRecord | TombstoneRecord) -> dict[str, Any]:
    fields = record.model_dump(exclude={"type"}, exclude_unset=True)
    for name, value in fields.items():
        if isinstance(value, datetime):
            moment = in_zone(value, zone_of(writer.user))
            fields[name] = moment if name in _MAY_LIE_AHEAD else min(moment, writer.now)
    if seconds := fields.pop("ttl_seconds", None):
        fields["expires_at"] = writer.now + timedelta(seconds=seconds)
    return {name: value for name, value in fields.items() if value is not None or name == "expires_at"}


def _restore_messages(writer: Writer, records: list[MessageRecord], report: Imported) -> list[Observation]:
    if not records:
        return []
    messages = [Message.model_validate({"created_at": writer.now} | _fields(writer, record)) for record in records]
    sessions = defaultdict(list)
    for message in messages:
        sessions[message.session_id].append(message)
    ending = EndingValues(writer.read(ending_of(writer.user_id, messages))[0])
    transcripts = [
        Transcript(writer.user_id, name, said, writer.service.profile, extract_all=True, ending=ending)
        for name, said in sessions.items()
    ]
    reads = [transcript.reads() for transcript in transcripts]
    results = iter(writer.read(*(statement for statements in reads for statement in statements)))
    held = []
    for transcript, statements in zip(transcripts, reads, strict=True):
        appended = transcript.append(writer, [next(results) for _ in statements], ended=True)
        report["messages"] += appended.stored
        held += appended.held
    report["skipped"] += len(records) - report["messages"]
    return held


def _restore_memories(
    writer: Writer, records: dict[int, MemoryRecord], held: list[Observation], report: Imported
) -> list[tuple[int, str]]:
    ids = {"user_id": writer.user_id, "ids": [record.memory_id for record in records.values()]}
    seen = {
        row["id"]
        for rows in writer.read(sql("memories.by_ids", **ids), sql("users.tombstones", **ids))
        for row in rows.values()
    }
    refused, current = [], {}
    for index, record in records.items():
        fields = {"source": "import"} | _fields(writer, record) | {"id": record.memory_id}
        fields.setdefault("observed_at", fields.get("created_at", writer.now))
        fields.setdefault("last_observed_at", fields["observed_at"])
        if record.sources:  # a forget finds the memories that have sources by their quote
            fields.setdefault("quote", record.sources[0].quote)
        fields |= {"supersedes": our_id(record.supersedes)} if record.supersedes else {}
        memory = screen(observe(fields, writer.service.profile, writer.now).memory, writer.service.profile)
        if isinstance(memory, Decision):
            refused.append((index, memory.reason or ""))
        elif memory.id in seen or memory.has_expired(writer.now):
            report["skipped"] += 1
        elif memory.is_past:
            writer.save(memory.but(slot=record.slot or memory.slot))
            report["memories"] += 1
        else:
            current[index] = Observation(memory)
        seen.add(record.memory_id)

    decisions = store_observations(writer, [*current.values(), *held])
    for (index, observation), decision in zip(current.items(), decisions, strict=False):
        if decision.memory is None:
            refused.append((index, decision.reason or ""))
        elif decision.memory.id == observation.memory.id:
            report["memories"] += 1
        else:  # it said again what was known
            writer.bury(observation.memory.id)
            report["skipped"] += 1
    return refused


def _restore_summary(writer: Writer, record: ConversationRecord) -> None:
    """A summary can be made again, so it is left out wherever it could be wrong."""
    if find_poisoning(record.summary, writer.service.profile.protected_topics):
        return
    names = {"user_id": writer.user_id, "session_id": record.session_id}
    writer.then(
        sql(
            "conversations.restore_summary",
            **names,
            summary=mask_secrets(record.summary),
            last=record.through_message_id,
        ),
        visible=True,
    )
