"""Forgets memories, messages or a conversation, and the text that repeats them, in one transaction.

The same transaction replaces the user's secret. That makes every cached answer unreadable, and stops any work that
is under way from storing or returning what it had read.
"""

from contextlib import suppress

from pydantic_core import to_json

from fast_memory import observability, replies
from fast_memory.adapters.statements import SqlFile, Statement
from fast_memory.errors import NoSuchUser
from fast_memory.forget.cache import purge_cache
from fast_memory.forget.erase import erase
from fast_memory.forget.plan import Plan
from fast_memory.forget.redaction import plan_redaction, read_quoted, read_summaries
from fast_memory.forget.targets import Targets, find_by_query
from fast_memory.guards.secrets import mask_secrets
from fast_memory.limits import PAGE_BYTES
from fast_memory.records.caller import Caller
from fast_memory.records.requests import ForgetRequest
from fast_memory.records.rows import Message
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.write import Write, changing
from fast_memory.text.terms import clear_caches

_sql = SqlFile(__file__)
_MOST_LISTED = 100


def forget(service: Service, caller: Caller, request: ForgetRequest) -> replies.Forgotten:
    if request.all:
        return erase(service, caller, request.dry_run)
    episodes = None
    if request.query is not None:
        ids, episodes = find_by_query(service, caller, mask_secrets(request.query))
        request = ForgetRequest(ids=ids, dry_run=True)
    user_id, plan, degraded = caller.user_id, Plan(), []
    targets, quoted, summaries = Targets(user_id, request), read_quoted(user_id), read_summaries(user_id)
    with suppress(NoSuchUser), changing(service, user_id, targets.read, quoted, summaries) as write:
        plan = targets.plan(write, write.memories.track(quoted.result))
        if any(memory.source == "system" for memory in plan.memories):
            caller.must_be_owner("forget a system memory")
        plan_redaction(write, plan, quoted.result, summaries.result, request.session_id)
        if not request.dry_run and plan != Plan():
            user = write.user
            _carry_out(write, plan)
            degraded = purge_cache(service.cache, user)
            clear_caches()
    observability.note(memory_ids=[memory.id for memory in plan.memories[:_MOST_LISTED]], dry_run=request.dry_run)
    reply: replies.Forgotten = {"forgotten": plan.receipt(), "dry_run": request.dry_run, "degraded": degraded}
    if request.dry_run:
        visible = sorted((m for m in plan.memories if not m.has_expired(utc_now())), key=lambda m: m.is_past)
        reply["matches"] = [memory.public() for memory in visible[:_MOST_LISTED]]
        reply["messages"] = _listed(plan.messages + [message for message, _ in plan.blanked])
    if episodes is not None:
        reply["episodes"] = episodes
    return reply


def _carry_out(write: Write, plan: Plan) -> None:
    user_id = write.user_id
    for memory in plan.memories:
        write.memories.delete(memory)
    for memory in plan.requoted:
        write.memories.save(memory)
    for message in plan.messages:
        write.messages.delete(message)
    for message, text in plan.blanked:
        write.messages.rewrite(message.but(content=text))
    if slots := list({memory.slot for memory in plan.memories if memory.key}):
        write.add(_sql("settle_slots", user_id=user_id, slots=slots))
    if plan.summaries:
        write.add(_sql("drop_summaries", user_id=user_id, session_ids=plan.summaries, now=write.now))
    if sessions := list({message.session_id for message in plan.messages}):
        write.add(delete_empty_conversations(user_id, sessions))
    if plan.summaries or (plan.blanked and write.service.embedder):
        write.after_commit(write.service.queue.wake)
    write.replace_secret()
    write.commit()


def delete_empty_conversations(user_id: str, session_ids: list[str]) -> Statement:
    return _sql("delete_empty_conversations", user_id=user_id, session_ids=session_ids)


def _listed(messages: list[Message]) -> list[replies.Message]:
    listed, room = [], PAGE_BYTES // 2
    for message in messages[:_MOST_LISTED]:
        if (room := room - len(to_json(message))) < 0:
            break
        listed.append(message.public())
    return listed
