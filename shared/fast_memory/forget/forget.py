"""Forgets memories, messages or a conversation, and the text that repeats them, in one transaction.

The same transaction replaces the user's secret. That makes every cached answer unreadable, and stops any work that
is under way from storing or returning what it had read.
"""

from collections.abc import Sequence

from pydantic_core import to_json

from fast_memory import observability, replies
from fast_memory.adapters.statements import SqlFile, Statement
from fast_memory.conversations.forgotten_keys import bar_from_pending
from fast_memory.errors import NoSuchUser, Unavailable
from fast_memory.facts.admission import is_harmless
from fast_memory.facts.review import release_sources
from fast_memory.forget.erase import erase
from fast_memory.forget.loans import call_in_loans
from fast_memory.forget.log import log_forget
from fast_memory.forget.plan import MOST_LISTED, Plan
from fast_memory.forget.redaction import plan_redaction, read_has_loose_text
from fast_memory.forget.targets import Targets, find_by_query
from fast_memory.guards.secrets import mask_secrets
from fast_memory.limits import PAGE_BYTES
from fast_memory.mentions.progress import SearchUnfinished
from fast_memory.mentions.view import public_message
from fast_memory.records.caller import Caller
from fast_memory.records.requests import ForgetRequest
from fast_memory.records.rows import FORMAT_WITH_TIES, Memory, Message, MessageName, Source
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.responses import delete_responses_of_emptied
from fast_memory.store.tombstones import system_tombstone
from fast_memory.store.write import Write, changing
from fast_memory.text.terms import clear_caches
from fast_memory.upgrade.users import upgrade_user

_sql = SqlFile(__file__)


def forget(
    service: Service, caller: Caller, request: ForgetRequest, asked_in: Sequence[MessageName] = ()
) -> replies.Forgotten:
    """`asked_in` are the user's messages that asked for it, if it comes from a conversation."""
    if request.session_id or len(request.ids or request.keys or request.messages or ()) > 1:
        caller.must("forget_many")
    if request.all:
        caller.must("erase")
        return erase(service, caller, request.dry_run)
    episodes = None
    if request.query is not None:
        ids, episodes = find_by_query(service, caller, mask_secrets(request.query))
        request = ForgetRequest(ids=ids, dry_run=True)
    plan, degraded = _plan_and_carry_out(service, caller, request, asked_in)
    observability.note(memory_ids=[memory.id for memory in plan.memories[:MOST_LISTED]], dry_run=request.dry_run)
    reply: replies.Forgotten = {
        "forgotten": plan.receipt(),
        "left": _listed(plan.left),
        "left_memories": [memory.public() for memory in plan.left_memories[:MOST_LISTED]],
        "dry_run": request.dry_run,
        "degraded": degraded,
    }
    if request.dry_run:
        visible = sorted((m for m in plan.memories if not m.has_expired(utc_now())), key=lambda m: m.is_past)
        reply["matches"] = [memory.public() for memory in visible[:MOST_LISTED]]
        reply["messages"] = _listed(plan.messages + [message for message, _ in plan.blanked])
    if episodes is not None:
        reply["episodes"] = episodes
    return reply


def _plan_and_carry_out(
    service: Service, caller: Caller, request: ForgetRequest, asked_in: Sequence[MessageName]
) -> tuple[Plan, list[replies.Degraded]]:
    targets, has_loose_text = Targets(caller.user_id, request), read_has_loose_text(caller.user_id)
    try:
        with changing(service, caller.user_id, targets.read, has_loose_text) as write:
            if write.user.format >= FORMAT_WITH_TIES:
                if request.messages and (request.ids or request.keys) and not caller.may("forget_many"):
                    _check_are_left(write, caller, targets)
                plan = targets.plan(write)
                if any(memory.source == "system" for memory in plan.memories):
                    caller.must("write_system")
                if write.user.has_messages or has_loose_text.result:
                    plan_redaction(write, plan, asked_in)
                if not request.dry_run:
                    _carry_out_a_step(write, plan)
                return plan, write.degraded
    except NoSuchUser:
        return Plan(), []
    if not upgrade_user(service, caller.user_id, FORMAT_WITH_TIES):
        raise Unavailable("the user's data is still being upgraded; send the request again")
    return _plan_and_carry_out(service, caller, request, asked_in)


def _carry_out_a_step(write: Write, plan: Plan) -> None:
    """Nearly always, that is the whole plan."""
    step = plan.first_step()
    log_forget(write, step or plan)
    carry_out(write, step or plan)
    if step:
        assert plan.progress
        raise SearchUnfinished("partly blanked", plan.progress.note(write.user))


def _check_are_left(write: Write, caller: Caller, targets: Targets) -> None:
    """The messages that a forget would leave count as part of its one item. Any others make it several."""
    alone = targets.plan(write, with_messages=False)
    plan_redaction(write, alone)
    if not targets.messages <= {message.full_id for message in alone.left}:
        caller.must("forget_many")


def carry_out(write: Write, plan: Plan) -> None:
    user_id = write.user_id
    if write.user.has_messages:
        write.add(bar_from_pending(user_id, plan.fact_keys, plan.facts, write.now))
    if not plan.changes_anything:
        if plan.fact_keys or write.tombstones:
            write.commit()
        return
    for memory in plan.memories:
        write.memories.delete(memory)
    for memory in plan.requoted.values():
        write.memories.save(memory)
    for message in plan.messages:
        write.messages.delete(message)
    for _, message in plan.blanked:
        write.messages.rewrite(message)
    if write.user.has_messages:
        write.add(_sql("release_ties", user_id=user_id, ids=list(plan.memory_ids), fact_keys=plan.fact_keys))
    if harmless := _no_longer_suspect(write, plan):
        write.add(release_sources(user_id, harmless, approved=False))
    if slots := list({memory.slot for memory in plan.memories if memory.key}):
        write.add(_sql("settle_slots", user_id=user_id, slots=slots, system=system_tombstone("")))
    if plan.summaries:
        write.add(_sql("drop_summaries", user_id=user_id, session_ids=plan.summaries, now=write.now))
    if sessions := plan.session_ids:
        write.add(delete_empty_conversations(user_id, sessions), delete_responses_of_emptied(user_id, sessions))
    if plan.summaries:
        write.after_commit(write.service.queue.wake)
    gone: list[Memory | Message] = [*plan.memories, *plan.messages, *(message for message, _ in plan.blanked)]
    call_in_loans(write, [item.position for item in gone])
    write.replace_secret()
    write.commit()
    clear_caches()


def _no_longer_suspect(write: Write, plan: Plan) -> list[Source]:
    """The sources of rejected memories that were flagged as whole messages, and now hold nothing to flag."""
    profile = write.service.profile
    clean = {m.full_id for _, m in plan.blanked if m.flagged and is_harmless(f"{m.name}\n{m.content}", profile)}
    rejected = (memory for memory in plan.memories if memory.status == "flagged")
    return [source for memory in rejected for source in memory.sources if source.message_name in clean]


def delete_empty_conversations(user_id: str, session_ids: list[str]) -> Statement:
    return _sql("delete_empty_conversations", user_id=user_id, session_ids=session_ids)


def _listed(messages: list[Message]) -> list[replies.Message]:
    listed, room = [], PAGE_BYTES // 3
    for message in messages[:MOST_LISTED]:
        if (room := room - len(to_json(message))) < 0:
            break
        listed.append(public_message(message))
    return listed
