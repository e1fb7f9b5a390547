"""What a forget request names: memories by id or key, messages by id, a conversation, or what a query finds."""

from typing import Any

from fast_memory import replies
from fast_memory.adapters.statements import Read, Rows, SqlFile
from fast_memory.errors import Conflict
from fast_memory.forget.plan import Plan
from fast_memory.mentions.view import public_message
from fast_memory.recall.recollect import recollect
from fast_memory.records.caller import Caller
from fast_memory.records.requests import ForgetRequest, RecallOptions
from fast_memory.records.rows import TEMPORARY_SUFFIX, Memory, Message, MessageName, fact_key
from fast_memory.records.scope import Scope
from fast_memory.service import Service
from fast_memory.store.memories import read_by_keys, read_versions
from fast_memory.store.messages import read_messages
from fast_memory.store.write import Write
from fast_memory.text.comparing import plain

_sql = SqlFile(__file__)
_MOST_TRACED = 1_000  # of a conversation's messages, to the replies elsewhere that quote them
_PREVIEW = RecallOptions(budget_tokens=4_000, limit=20)


class Targets:
    """Let `read` travel with the lock, and then start the `plan`."""

    def __init__(self, user_id: str, request: ForgetRequest) -> None:
        self._request = request
        self.messages = {(message.session_id, message.id) for message in request.messages or ()}
        self.read: Read[list[Any]]
        if request.session_id:
            names = {"user_id": user_id, "session_id": request.session_id}
            self.read = _sql("conversation", **names, with_text=_MOST_TRACED).all(Message)
        elif request.keys is not None:
            keys = {name for key in request.keys for name in (key, key + TEMPORARY_SUFFIX)}
            self.read = read_by_keys(user_id, keys)
        else:
            self.read = read_versions(user_id, request.ids or [])

    def plan(self, write: Write, *, with_messages: bool = True) -> Plan:
        request = self._request
        if request.only_if_flagged:
            _check_flagged(self.read.result, request.ids or [])
        if request.keys is not None:
            plan = _by_keys(write, self.read.result, request.keys, request.subject)
        elif request.session_id:
            plan = Plan(messages=self.read.result, session_id=request.session_id)
        else:
            plan = _by_ids(write, self.read.result, set(request.ids or ()))
        if self.messages and with_messages:
            _add_messages(write, plan, self.messages)
        if plan.messages or plan.session_id:
            add_facts_drawn_from_messages(write, plan)
        return plan


def find_by_query(service: Service, caller: Caller, query: str) -> tuple[list[str], list[replies.Message]]:
    """The ids of the memories that match, and the messages that do."""
    scope = Scope(caller.user_id, every_agent=True)
    found = recollect(service, scope, _PREVIEW, query, history=True, matches_only=True, with_catalog=False)
    matches = (fact.row for fact in found.facts if fact.relevant and not fact.is_another_version)
    ids = [row["id"] for row in matches if caller.may("write_system") or row["source"] != "system"]
    return ids, [public_message(Message.model_validate(item.row)) for item in found.messages if item.relevant]


def _check_flagged(versions: list[Memory], ids: list[str]) -> None:
    """Under the lock, so that a rejection cannot delete what a colleague has just approved."""
    if not {memory.id for memory in versions if memory.status == "flagged"}.issuperset(ids):
        raise Conflict("ids: it no longer waits for review; it has been approved or forgotten")


def _add_messages(write: Write, plan: Plan, names: set[MessageName]) -> None:
    others = names - {message.full_id for message in plan.messages}
    plan.messages = plan.messages + write.transaction.get(read_messages(Scope.everything(write.user_id), others))


def _by_keys(write: Write, with_the_keys: list[Memory], keys: list[str], subject: str | None) -> Plan:
    names = {subject}
    if subject is None and any(memory.by_subject for memory in with_the_keys):
        speakers = write.transaction.get(_sql("speakers", user_id=write.user_id).reading(Rows.values))
        names.update(speakers if len(speakers) == 1 else ())  # the only one who ever spoke is the user
    wanted = {plain(name or "") for name in names}
    named = [m for m in with_the_keys if not wanted.isdisjoint(map(plain, (m.subject or "", *m.aliases)))]
    ids = [memory.id for memory in named]
    # A version from before an edit may carry another key or subject.
    versions = write.memories.track(write.transaction.get(read_versions(write.user_id, ids))) if ids else []
    fact_keys = {fact_key(key, name) for key in keys for name in names.union(memory.subject for memory in named)}
    return Plan(with_earlier_versions(versions, set(ids)), fact_keys=list(fact_keys))


def _by_ids(write: Write, versions: list[Memory], ids: set[str]) -> Plan:
    plan = Plan(with_earlier_versions(write.memories.track(versions), ids))
    if unknown := list(ids - {memory.id for memory in versions}):
        plan.other_ids = unknown
        plan.messages = write.transaction.get(_sql("messages", user_id=write.user_id, ids=unknown).all(Message))
        if len({message.id for message in plan.messages}) < len(plan.messages):
            raise Conflict("ids: several conversations have a message with this id; forget by session_id")
    belonging = [memory for memory in plan.memories if memory.erase_at or (memory.key and memory.status == "retired")]
    if belonging:
        plan.memories += _belonging_to(write, belonging, plan.memory_ids)
    return plan


def _belonging_to(write: Write, memories: list[Memory], named: set[str]) -> list[Memory]:
    """The events that tell how they ended, and the history that was hidden with them."""
    stored = write.transaction.get(read_by_keys(write.user_id, {memory.key for memory in memories if memory.key}))
    hidden = {(memory.fact_key, memory.erase_at) for memory in memories if memory.erase_at}
    return [
        other
        for other in write.memories.track(stored)
        if other.id not in named
        if (other.is_event and other.supersedes in named)
        or (other.is_past and (other.fact_key, other.erase_at) in hidden)
    ]


def add_facts_drawn_from_messages(write: Write, plan: Plan) -> None:
    positions = [message.position for message in plan.messages]
    drawn = _sql("drawn_from", user_id=write.user_id, positions=positions, session_ids=plan.session_ids).all(Memory)
    gone, named = {message.full_id for message in plan.messages}, plan.memory_ids
    for memory in write.memories.track(write.transaction.get(drawn)):
        left = [s for s in memory.sources if s.session_id != plan.session_id and s.message_name not in gone]
        if len(left) == len(memory.sources) or memory.id in named:
            continue
        if left or memory.source != "extracted" or memory.stated_directly:
            plan.requoted[memory.id] = memory.but(sources=left, quote=left[0].quote if left else None)
        else:
            plan.memories.append(memory)


def with_earlier_versions(versions: list[Memory], ids: set[str]) -> list[Memory]:
    newest = {
        memory.slot: memory.age_order for memory in sorted(versions, key=lambda m: m.age_order) if memory.id in ids
    }
    return [memory for memory in versions if memory.age_order <= newest[memory.slot]]
