"""Stores memories and messages, and says what became of each."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from fast_memory import observability
from fast_memory.domain import records
from fast_memory.domain.admission import given_fields, observe, screen
from fast_memory.domain.caller import Caller
from fast_memory.domain.records import Memory, Message, User, in_zone, new_id, zone_of
from fast_memory.domain.requests import DEFAULT_SESSION, NewMemory, RememberRequest
from fast_memory.domain.resolution import Decision, Observation
from fast_memory.errors import Interrupted
from fast_memory.knowledge.profile import Profile
from fast_memory.operations.browse import backlog_of
from fast_memory.operations.distil import Distilled, distil_now
from fast_memory.operations.receipts import Receipt
from fast_memory.operations.slots import slot_reads, store_observations
from fast_memory.operations.transcript import Transcript
from fast_memory.operations.writer import Writer, changing, writing
from fast_memory.replies import Remembered
from fast_memory.service import Service
from fast_memory.sql import sql

_REMOVED = "it has since been removed"


def remember(service: Service, caller: Caller, request: RememberRequest, idempotency_key: str | None) -> Remembered:
    if any(memory.source == "system" for memory in request.memories or ()):
        caller.must_be_owner("store system memories")
    if any(message.role == "assistant" for message in request.messages or ()):
        caller.must_be_owner("store assistant messages")
    user_id, session_id = caller.user_id, request.session_id or DEFAULT_SESSION
    receipt = Receipt(user_id, idempotency_key, request) if idempotency_key else None

    now, zone = records.now(), _zone(service, user_id, request)
    proposed = [
        _propose(memory, request, service.profile, zone, now + timedelta(microseconds=index))
        for index, memory in enumerate(request.memories or ())
    ]
    transcript = None
    if request.messages is not None or request.end_session:
        messages = _messages(request, session_id, zone, now)
        transcript = Transcript(user_id, session_id, messages, service.profile, extract_all=request.extract == "now")
    slots = slot_reads(user_id, proposed)
    reads = [*slots, *(transcript.reads() if transcript else ()), *([receipt.read()] if receipt else ())]

    with writing(service, user_id, *reads, timezone=request.timezone) as (writer, read):
        if receipt and (done := receipt.outcome(writer.user, read.pop())):
            decisions, stored, to_distil = _replay(writer, done["results"]), done["stored"], done["to_distil"]
        else:
            decisions, stored, to_distil = store_observations(writer, proposed, read[: len(slots)]), 0, False
            if transcript:
                appended = transcript.append(writer, read[len(slots) :], ended=request.end_session)
                decisions += store_observations(writer, appended.held)
                stored = appended.stored
                to_distil = service.model is not None and (request.extract == "now" or appended.asks_to_remember)
            if receipt:
                writer.then(receipt.save(writer.user, _outcome(decisions, stored, to_distil)))
        wakes_worker = writer.wakes_worker
        writer.wakes_worker &= not to_distil  # the worker would take the messages, and their results with them
        (backlog,) = writer.commit(backlog_of(service, user_id))
    pending, degraded = max(0, backlog.value()["pending"] - writer.embedded), writer.degraded

    if to_distil:
        distilled = distil_now(service, user_id, session_id)
        degraded += ["model"] if distilled.failed else []
        decisions, pending = _after_distilling(service, writer.user, receipt, decisions, stored, distilled)
        if wakes_worker or not distilled.finished:
            service.queue.wake(user_id)
    observability.note(memory_ids=[item.memory.id for item in decisions[:50] if item.memory], messages_stored=stored)
    results = [decision.public() for decision in decisions]
    return {"results": results, "messages_stored": stored, "pending": pending, "degraded": degraded}


def _zone(service: Service, user_id: str, request: RememberRequest) -> ZoneInfo:
    """The stored zone costs a round trip, so it is fetched only for a time that has no offset."""
    times = [time for memory in request.memories or () for time in (memory.observed_at, memory.expires_at)]
    times += [message.created_at for message in request.messages or ()]
    if request.timezone or all(time is None or time.tzinfo for time in times):
        return zone_of(None, request.timezone)
    return zone_of(service.database.run(sql("users.get", user_id=user_id))[0].first(User))


def _propose(
    given: NewMemory, request: RememberRequest, profile: Profile, zone: ZoneInfo, now: datetime
) -> Observation | Decision:
    inherited = {name: value for name in ("agent_id", "metadata") if (value := getattr(request, name))}
    observation = observe(inherited | given_fields(given, zone, now), profile, now)
    memory = screen(observation.memory, profile)
    return memory if isinstance(memory, Decision) else replace(observation, memory=memory)


def _messages(request: RememberRequest, session_id: str, zone: ZoneInfo, now: datetime) -> list[Message]:
    return [
        Message(
            session_id=session_id,
            id=message.id or new_id(),
            role=message.role,
            name=message.name,
            content=message.content,
            agent_id=request.agent_id,
            metadata=request.metadata,
            extraction="never" if request.extract == "never" else "pending",
            created_at=min(now, in_zone(message.created_at, zone)) if message.created_at else now,
        )
        for message in request.messages or ()
        if message.role == "user" or message.role == "assistant"
    ]


def _outcome(decisions: list[Decision], stored: int, to_distil: bool) -> dict[str, Any]:
    results = [(item.outcome, item.memory and item.memory.id, item.reason) for item in decisions]
    return {"results": results, "stored": stored, "to_distil": to_distil}


def _replay(writer: Writer, results: list[Any]) -> list[Decision]:
    ids = [memory_id for _, memory_id, _ in results if memory_id]
    (rows,) = writer.read(sql("memories.by_ids", user_id=writer.user_id, ids=ids))
    memories = {memory.id: memory for memory in rows.all(Memory) if not memory.has_expired(writer.now)}
    return [
        Decision(outcome, memories.get(id), reason if id is None or id in memories else _REMOVED)
        for outcome, id, reason in results
    ]


def _after_distilling(
    service: Service, user: User, receipt: Receipt | None, decisions: list[Decision], stored: int, distilled: Distilled
) -> tuple[list[Decision], int]:
    """All the results, without any that were forgotten during the model call, and what is still pending."""
    decisions = decisions + distilled.decisions
    outcome = _outcome(decisions, stored, not distilled.finished)
    reads = [backlog_of(service, user.user_id), *([receipt.read()] if receipt else ())]
    try:
        with changing(service, user.user_id, *reads) as (writer, (backlog, *earlier)):
            if writer.user.secret != user.secret:
                decisions = _replay(writer, outcome["results"])
            # A twin of this request, sent at the same time, may have done the distilling and recorded it.
            if receipt and earlier[0] and (distilled.decisions or earlier[0].value()["outcome"]["to_distil"]):
                writer.then(receipt.save(writer.user, outcome))
                writer.commit()
            return decisions, backlog.value()["pending"]
    except Interrupted:
        return [Decision(decision.outcome, None, _REMOVED) for decision in decisions], 0
