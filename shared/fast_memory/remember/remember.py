"""Stores memories and messages, and says what became of each."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from fast_memory import observability
from fast_memory.conversations.turn import Extract, Turn
from fast_memory.errors import NoSuchUser
from fast_memory.facts.admission import given_fields, observe, screen
from fast_memory.facts.resolution import Decision, Observation
from fast_memory.facts.slots import NewFacts
from fast_memory.forget.in_conversation import honour_requests
from fast_memory.knowledge.profile import Profile
from fast_memory.recall.lending import lent_for
from fast_memory.records.caller import Caller
from fast_memory.records.ids import new_id
from fast_memory.records.requests import DEFAULT_SESSION, NewMemory, RememberRequest
from fast_memory.records.rows import Message, User, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import in_zone, utc_now
from fast_memory.reflect.extraction import Extracted, extract_now
from fast_memory.remember.outcome import EXTRACT_NOW, Outcome
from fast_memory.replies import Remembered
from fast_memory.service import Service
from fast_memory.store.idempotency import IdempotencyKey
from fast_memory.store.users import read_backlog, read_user
from fast_memory.store.write import Write, changing, writing

_MOST_IDS_LOGGED = 50


def remember(service: Service, caller: Caller, request: RememberRequest, idempotency_key: str | None) -> Remembered:
    if any(memory.source == "system" for memory in request.memories or ()):
        caller.must("write_system")
    if any(message.role == "assistant" for message in request.messages or ()):
        caller.must_be_owner("store assistant messages")
    user_id, session_id = caller.user_id, request.session_id or DEFAULT_SESSION
    key = IdempotencyKey(user_id, "remember", idempotency_key, request) if idempotency_key else None

    now, zone = utc_now(), _zone(service, user_id, request)
    proposed = [
        _propose(memory, request, service.profile, zone, now + timedelta(microseconds=index))
        for index, memory in enumerate(request.memories or ())
    ]
    facts, turn = NewFacts(user_id, proposed), None
    if request.messages is not None or request.end_session:
        messages = _messages(request, session_id, zone, now)
        replies = "\n".join(message.content for message in messages if message.role == "assistant")
        lent = lent_for(service, Scope(user_id, request.agent_id, spaces=tuple(request.spaces)), replies)
        turn = Turn(user_id, session_id, messages, service.profile, lent=lent)
    reads = [*facts.reads, *(turn.reads if turn else ()), key.read() if key else None]

    with writing(service, user_id, *reads, timezone=request.timezone) as write:
        if key and (earlier := key.outcome(write.user)):
            outcome = Outcome.replayed(write, earlier)
        else:
            write, outcome = _store(write, request, facts, turn)
            if key:
                write.add(key.save(write.user, outcome.to_store()))
        backlog = read_backlog(user_id, service.embedding_model)
        write.commit(backlog)
    pending, degraded = backlog.result.pending, [*write.degraded]

    if outcome.extract_now:
        extracted = extract_now(service, user_id, session_id, work_is_due=outcome.work_is_due)
        degraded += ["model"] if extracted.failed else []
        outcome, pending = _after_extraction(service, write.user, key, outcome, extracted)
    ids = [decision.memory.id for decision in outcome.decisions[:_MOST_IDS_LOGGED] if decision.memory]
    observability.note(memory_ids=ids, messages_stored=outcome.messages_stored)
    results = [decision.public() for decision in outcome.decisions]
    reply: Remembered = {
        "results": results,
        "messages_stored": outcome.messages_stored,
        "pending": pending,
        "degraded": degraded,
    }
    if outcome.notice:
        reply["notice"] = outcome.notice
    return reply


def _store(write: Write, request: RememberRequest, facts: NewFacts, turn: Turn | None) -> tuple[Write, Outcome]:
    decisions = facts.store(write)
    if turn is None:
        return write, Outcome(decisions)
    extract: Extract = "all_now" if request.extract == "now" else "as_usual"
    stored = turn.store(write, extract=extract, ends_conversation=request.end_session)
    write.ties.came_with_messages(decision.memory for decision in decisions if decision.memory)
    write, notice = honour_requests(write, stored.added)
    return write, Outcome(decisions + stored.flagged, len(stored.added), stored.extract_now, stored.work_is_due, notice)


def _zone(service: Service, user_id: str, request: RememberRequest) -> ZoneInfo:
    """The stored zone costs a round trip, so it is fetched only for a time that has no offset."""
    times = [time for memory in request.memories or () for time in (memory.observed_at, memory.expires_at)]
    times += [message.created_at for message in request.messages or ()]
    if request.timezone or all(time is None or time.tzinfo for time in times):
        return zone_of(None, request.timezone)
    return zone_of(service.database.get(read_user(user_id)))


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


def _after_extraction(
    service: Service, user: User, key: IdempotencyKey | None, before: Outcome, extracted: Extracted
) -> tuple[Outcome, int]:
    """All the results, without any that were forgotten during the model call, and what is still pending."""
    outcome = replace(before, decisions=before.decisions + extracted.decisions, extract_now=not extracted.finished)
    backlog, stored = read_backlog(user.user_id, service.embedding_model), key.read() if key else None
    try:
        with changing(service, user.user_id, backlog, stored) as write:
            # A twin of this request, sent at the same time, may have done the extraction and recorded it.
            if key and stored and stored.result and (extracted.decisions or stored.result.outcome[EXTRACT_NOW]):
                write.add(key.save(write.user, outcome.to_store()))
            if write.user.secret != user.secret:
                outcome = Outcome.replayed(write, outcome.to_store())
            if key:
                write.commit()
            return outcome, backlog.result.pending
    except NoSuchUser:
        return outcome.all_removed(), 0
