"""Puts together what a model should be shown about a user, within a budget."""

import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, cast

from fast_memory import observability
from fast_memory.domain import records
from fast_memory.domain.budget import choose
from fast_memory.domain.context import Candidate, memory_candidate, message_candidate, render
from fast_memory.domain.conversation import WINDOW_MESSAGES, needs_summary, window
from fast_memory.domain.entries import choose_entries, keys_of, label_of
from fast_memory.domain.fields import clip, count_tokens
from fast_memory.domain.records import LAST_POSITION, ForgetPreview, Message, Progress, User, in_zone, zone_of
from fast_memory.domain.requests import RecallOptions, RecallRequest
from fast_memory.domain.secrets import mask_secrets
from fast_memory.knowledge.profile import Briefing
from fast_memory.operations.search import Found, filters, read_query, search
from fast_memory.operations.transcript import latest_of, progress_of
from fast_memory.replies import Degraded, Entry, MemoryItem, MessageItem, Recalled
from fast_memory.service import Service
from fast_memory.sql import Rows, Statement, sql

_SECOND_LOOK = 300  # further candidates of each kind, when the first were mostly duplicates or could not be shown


@dataclass
class Conversation:
    summary: str | None = None
    window: list[Message] = field(default_factory=list)
    forget_preview: ForgetPreview | None = None
    wants_summary: bool = False


@dataclass
class Recollection:
    user: User | None
    today: str
    items: list[Candidate]
    context: str
    entries: list[Entry]
    unknown_keys: list[str]
    pinned_overflow: int
    degraded: list[Degraded]
    conversation: Conversation

    def ids(self, *, of_memories: bool) -> list[str]:
        return [item.row["id"] for item in self.items if item.is_memory == of_memories]


def recall(service: Service, user_id: str, request: RecallRequest) -> Recalled:
    recollection = gather(service, user_id, request, mask_secrets(request.query))
    reply: Recalled = {
        "context": recollection.context,
        "items": [_item(candidate) for candidate in recollection.items],
        "knowledge": recollection.entries,
        "unknown_knowledge_keys": recollection.unknown_keys,
        "tokens": count_tokens(recollection.context),
        "pinned_overflow": recollection.pinned_overflow,
        "degraded": recollection.degraded,
    }
    if request.session_id:
        reply["summary"] = recollection.conversation.summary
        reply["recent_messages"] = [message.public() for message in recollection.conversation.window]
    return reply


def today(user: User | None, options: RecallOptions, now: datetime) -> str:
    zone = zone_of(user, options.timezone)
    return (in_zone(options.at, zone) if options.at else now).astimezone(zone).date().isoformat()


def gather(
    service: Service,
    user_id: str,
    options: RecallOptions,
    text: str,
    *,
    episodes: bool = True,
    every_agent: bool = False,
    before: int = LAST_POSITION,
    already_said: frozenset[str] = frozenset(),
) -> Recollection:
    """`before` is the position of the question itself, and `already_said` what the prompt holds anyway."""
    started, now = time.perf_counter(), records.now()
    query, degraded = read_query(service, text, now)
    reads = _conversation_reads(service, user_id, options, before) if options.session_id else []
    conversation = Conversation()

    def in_the_prompt(read: list[Rows]) -> list[int]:
        nonlocal conversation
        if not read:
            return []
        conversation = _conversation(service, options, read)
        return [before, *(message.position for message in conversation.window)]

    def may_show(item: Candidate) -> bool:
        if item.is_memory:
            return True
        for_this_agent = every_agent or item.row["agent_id"] in (None, options.agent_id)
        return for_this_agent and not (item.row["flagged"] or item.row["content"] in already_said)

    def scores_enough(item: Candidate) -> bool:
        return options.min_score is None or item.score >= options.min_score or item.comes_first

    for spare in (min(len(already_said), WINDOW_MESSAGES), _SECOND_LOOK):
        found = search(
            service,
            user_id,
            options,
            query,
            now,
            further=reads,
            leave_out=in_the_prompt,
            spare=spare,
            episodes=episodes,
            every_agent=every_agent,
        )
        wanted = list(filter(scores_enough, found.candidates))
        candidates = list(filter(may_show, wanted))
        choice = choose(candidates, options.budget_tokens, options.limit, query.terms)
        passed_over = choice.duplicates + max(0, len(wanted) - len(candidates) - spare)
        if found.is_complete or passed_over <= (0 if choice.has_room else len(choice.items)):
            break

    if conversation.wants_summary:
        ask = sql("conversations.ask_for_summary", user_id=user_id, session_id=options.session_id, now=now)
        service.database.run(ask, durable=False)
        service.queue.wake(user_id)
    recollection = _recollection(service, options, found, choice.items, service.knowledge.catalog.named_in(text), now)
    recollection.degraded, recollection.conversation = degraded, conversation
    observability.count("RecallMilliseconds", round((time.perf_counter() - started) * 1000, 2))
    return recollection


def gather_briefing(service: Service, user_id: str, options: RecallOptions, briefing: Briefing) -> Recollection:
    """A briefing reads by key and category. Nothing in its choice depends on the date, so it can outlast the day."""
    now = records.now()
    patterns = [
        key.replace("\\", "\\\\").replace("%", r"\%").replace("_", r"\_").replace("*", "%") for key in briefing.keys
    ]
    state, recent, rows = service.database.run(
        sql("users.state", user_id=user_id, now=now),
        sql("recall.undistilled_messages", **filters(options), user_id=user_id, agent_id=options.agent_id),
        sql(
            "recall.briefing",
            **filters(options),
            user_id=user_id,
            now=now,
            agent_id=options.agent_id,
            patterns=patterns,
            reads=briefing.categories,
            everything=not (briefing.keys or briefing.categories),
            readings=service.profile.budgets.series_readings,
            limit=options.budget_tokens,
        ),
    )
    found = Found(state.first(User))
    zone = zone_of(found.user, options.timezone)
    found.candidates = [memory_candidate(row, zone, label_of(row, service.knowledge)) for row in rows.value() or ()]
    found.pinned = sum(item.comes_first for item in found.candidates)
    for row in recent.value() or ():  # they may correct what it reads
        found.candidates.append(item := message_candidate(row, zone, now))
        item.undistilled, item.relevant, item.supports = True, False, False
    items = choose(found.candidates, options.budget_tokens, options.limit, []).items
    return _recollection(service, options, found, items, briefing.knowledge_keys, now)


def _recollection(
    service: Service, options: RecallOptions, found: Found, items: list[Candidate], named: list[str], now: datetime
) -> Recollection:
    of_memories = (key for item in items if item.is_memory for key in keys_of(item.row, service.knowledge))
    entries, unknown = choose_entries([*options.knowledge_keys, *named, *of_memories], service.knowledge)
    overflow = found.pinned - sum(item.comes_first for item in items)
    day = today(found.user, options, now)
    recollection = Recollection(found.user, day, items, render(items), entries, unknown, overflow, [], Conversation())
    observability.note(memory_ids=recollection.ids(of_memories=True)[:100], items=len(items))
    return recollection


def _conversation_reads(service: Service, user_id: str, options: RecallOptions, before: int) -> list[Statement]:
    assert options.session_id
    names = {"user_id": user_id, "session_id": options.session_id}
    return [
        progress_of(**names),
        latest_of(**names, limit=WINDOW_MESSAGES, most_bytes=service.profile.budgets.window * 4, before=before),
        sql("conversations.summary_is_for_another_agent", **names, agent_id=options.agent_id),
    ]


def _conversation(service: Service, options: RecallOptions, read: list[Rows]) -> Conversation:
    progress, budgets = Progress.model_validate_json(read[0][0]), service.profile.budgets
    is_stale = needs_summary(progress.unsummarised, progress.unsummarised_bytes, service.profile)
    wants_summary = bool(service.model) and is_stale and progress.summarise_at is None and not progress.pending
    visible = [
        message
        for message in read[1].all(Message)
        if not message.flagged
        and message.agent_id in (None, options.agent_id)
        and (options.include_sensitive or not message.sensitive)
    ]
    summary = clip(progress.summary, budgets.summary * 4) if progress.summary and not read[2].value() else None
    return Conversation(summary, window(visible, budgets.window), progress.forget_preview, wants_summary)


def _item(candidate: Candidate) -> MemoryItem | MessageItem:
    item: dict[str, Any] = candidate.row
    item.update(
        type="memory" if candidate.is_memory else "message",
        label=candidate.label,
        score=candidate.score,
        excerpt=candidate.excerpt,
    )
    if candidate.signals is not None:
        item["explain"] = candidate.signals
    return cast(MemoryItem | MessageItem, item)
