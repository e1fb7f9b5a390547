"""Forgets memories, messages or a conversation, and every trace of them, in one transaction.

The same transaction replaces the user's secret. That makes every cached answer unreadable, and stops any work that
is under way from storing or returning what it had read.
"""

from itertools import islice

from pydantic_core import to_json

from fast_memory import observability, replies
from fast_memory.domain.caller import Caller
from fast_memory.domain.records import Memory, Message, now, plain
from fast_memory.domain.requests import ForgetRequest, RecallOptions
from fast_memory.domain.resolution import TEMPORARY_SUFFIX
from fast_memory.domain.secrets import mask_secrets
from fast_memory.errors import Conflict, Interrupted
from fast_memory.operations.answer_cache import purge
from fast_memory.operations.erase import erase
from fast_memory.operations.paging import PAGE_BYTES
from fast_memory.operations.recall import gather
from fast_memory.operations.traces import Plan, follow_traces, name_of
from fast_memory.operations.writer import Writer, changing
from fast_memory.search.terms import clear_caches, terms
from fast_memory.service import Service
from fast_memory.sql import Rows, Statement, sql

_MOST_LISTED = 100
_MOST_TRACED = 1_000  # of a conversation's messages, to the replies elsewhere that quote them
_PREVIEW_TOKENS = 4_000


def forget(service: Service, caller: Caller, request: ForgetRequest) -> replies.Forgotten:
    if request.all:
        return erase(service, caller, request.dry_run)
    episodes = None
    if request.query is not None:
        request, episodes = _as_preview(service, caller, mask_secrets(request.query))
    user_id, plan, degraded = caller.user_id, Plan(), []
    reads = (
        _read_targets(user_id, request),
        sql("memories.quoted", user_id=user_id),
        sql("conversations.summaries", user_id=user_id),
    )
    try:
        with changing(service, user_id, *reads) as (writer, (targets, quoted, summaries)):
            others = writer.load(quoted)
            plan = _targets(writer, request, targets, others)
            if any(memory.source == "system" for memory in plan.memories):
                caller.must_be_owner("forget a system memory")
            follow_traces(writer, plan, others, summaries, request.session_id)
            if not request.dry_run and plan != Plan():
                user = writer.user
                _carry_out(writer, plan)
                degraded = purge(service.cache, user)
                clear_caches()
    except Interrupted:
        plan = Plan()  # there is no such user
    observability.note(memory_ids=[memory.id for memory in plan.memories[:_MOST_LISTED]], dry_run=request.dry_run)
    reply: replies.Forgotten = {"forgotten": plan.receipt(), "dry_run": request.dry_run, "degraded": degraded}
    if request.dry_run:
        visible = sorted((m for m in plan.memories if not m.has_expired(now())), key=lambda m: m.is_past)
        reply["matches"] = [memory.public() for memory in visible[:_MOST_LISTED]]
        reply["messages"] = _listed(plan.messages + [message for message, _ in plan.blanked])
    if episodes is not None:
        reply["episodes"] = episodes
    return reply


def _as_preview(service: Service, caller: Caller, query: str) -> tuple[ForgetRequest, list[replies.Message]]:
    options = RecallOptions(budget_tokens=_PREVIEW_TOKENS, limit=20)
    items = [item for item in gather(service, caller.user_id, options, query, every_agent=True).items if item.relevant]
    ids = [item.row["id"] for item in items if item.is_memory and (caller.is_owner or item.row["source"] != "system")]
    if asked := set(terms(query)):  # history is not in the search index
        past = service.database.run(sql("memories.past", user_id=caller.user_id))[0].all(Memory)
        found = (
            m for m in past if asked <= set(terms(f"{m.content} {m.key}")) and (caller.is_owner or m.source != "system")
        )
        ids += [memory.id for memory in islice(found, _MOST_LISTED)]
    episodes = [Message.model_validate(item.row).public() for item in items if not item.is_memory]
    return ForgetRequest(ids=ids, dry_run=True), episodes


def _read_targets(user_id: str, request: ForgetRequest) -> Statement:
    if request.session_id:
        return sql("erase.conversation", user_id=user_id, session_id=request.session_id, with_text=_MOST_TRACED)
    if request.keys is not None:
        keys = {name for key in request.keys for name in (key, key + TEMPORARY_SUFFIX)}
        return sql("memories.by_keys", user_id=user_id, keys=list(keys))
    return sql("memories.versions", user_id=user_id, ids=request.ids)


def _targets(writer: Writer, request: ForgetRequest, rows: Rows, others: list[Memory]) -> Plan:
    if request.keys is not None:
        ids = [m.id for m in rows.all(Memory) if plain(m.subject or "") == plain(request.subject or "")]
        # A version from before an edit may carry another key or subject.
        (rows,) = writer.read(sql("memories.versions", user_id=writer.user_id, ids=ids))
        return Plan(_with_earlier_versions(writer.load(rows), set(ids)))
    if request.session_id:
        plan = Plan(messages=rows.all(Message))
    else:
        versions, ids = writer.load(rows), request.ids or []
        plan = Plan(_with_earlier_versions(versions, set(ids)))
        if unknown := list(set(ids) - {memory.id for memory in versions}):
            (rows,) = writer.read(sql("messages.in_any_session", user_id=writer.user_id, ids=unknown))
            plan.messages = rows.all(Message)
            if len({message.id for message in plan.messages}) < len(plan.messages):
                raise Conflict("ids: several conversations have a message with this id; forget by session_id")

    gone, named = {name_of(message) for message in plan.messages}, {memory.id for memory in plan.memories}
    for memory in others:
        left = [
            s for s in memory.sources if s.session_id != request.session_id and (s.session_id, s.message_id) not in gone
        ]
        if len(left) == len(memory.sources) or memory.id in named:
            continue
        if left or memory.source != "extracted" or memory.stated_directly:
            plan.requoted.append(memory.but(sources=left, quote=left[0].quote if left else None))
        else:
            plan.memories.append(memory)
    return plan


def _with_earlier_versions(versions: list[Memory], ids: set[str]) -> list[Memory]:
    newest = {
        memory.slot: memory.age_order for memory in sorted(versions, key=lambda m: m.age_order) if memory.id in ids
    }
    return [memory for memory in versions if memory.age_order <= newest[memory.slot]]


def _carry_out(writer: Writer, plan: Plan) -> None:
    user_id = writer.user_id
    for memory in plan.memories:
        writer.delete(memory)
    for memory in plan.requoted:
        writer.save(memory)
    for message in plan.messages:
        writer.delete_message(message)
    for message, text in plan.blanked:
        writer.rewrite_message(message.but(content=text))
    if slots := list({memory.slot for memory in plan.memories if memory.key}):
        writer.then(sql("erase.settle_slots", user_id=user_id, slots=slots))
    if plan.summaries:
        writer.then(sql("conversations.drop_summaries", user_id=user_id, session_ids=plan.summaries, now=writer.now))
    if sessions := list({message.session_id for message in plan.messages}):
        writer.then(sql("conversations.delete_empty", user_id=user_id, session_ids=sessions))
    writer.wakes_worker = bool(plan.summaries or (plan.blanked and writer.service.embedder))
    writer.replace_secret()
    writer.commit(embed_now=False)


def _listed(messages: list[Message]) -> list[replies.Message]:
    listed, room = [], PAGE_BYTES // 2
    for message in messages[:_MOST_LISTED]:
        if (room := room - len(to_json(message))) < 0:
            break
        listed.append(message.public())
    return listed
