"""What a forget request names: memories by id or key, messages by id, a conversation, or what a query finds."""

from itertools import islice
from typing import Any

from fast_memory import replies
from fast_memory.adapters.statements import Read, SqlFile
from fast_memory.errors import Conflict
from fast_memory.facts.resolution import TEMPORARY_SUFFIX
from fast_memory.forget.plan import Plan
from fast_memory.recall.recollect import recollect
from fast_memory.records.caller import Caller
from fast_memory.records.requests import ForgetRequest, RecallOptions
from fast_memory.records.rows import Memory, Message
from fast_memory.records.scope import Scope
from fast_memory.service import Service
from fast_memory.store.memories import read_versions
from fast_memory.store.write import Write
from fast_memory.text.comparing import plain
from fast_memory.text.terms import terms

_sql = SqlFile(__file__)
_MOST_TRACED = 1_000  # of a conversation's messages, to the replies elsewhere that quote them
_MOST_PAST_MATCHES = 100
_PREVIEW = RecallOptions(budget_tokens=4_000, limit=20)


class Targets:
    """Let `read` travel with the lock, and then start the `plan`."""

    def __init__(self, user_id: str, request: ForgetRequest) -> None:
        self._request = request
        self.read: Read[list[Any]]
        if request.session_id:
            names = {"user_id": user_id, "session_id": request.session_id}
            self.read = _sql("conversation", **names, with_text=_MOST_TRACED).all(Message)
        elif request.keys is not None:
            keys = {name for key in request.keys for name in (key, key + TEMPORARY_SUFFIX)}
            self.read = _sql("by_keys", user_id=user_id, keys=list(keys)).all(Memory)
        else:
            self.read = read_versions(user_id, request.ids or [])

    def plan(self, write: Write, quoted: list[Memory]) -> Plan:
        """`quoted` is every memory that has a quote."""
        request = self._request
        if request.keys is not None:
            return _by_keys(write, self.read.result, request.subject)
        if request.session_id:
            plan = Plan(messages=self.read.result)
        else:
            plan = _by_ids(write, self.read.result, set(request.ids or ()))
        _add_facts_drawn_from_messages(plan, quoted, request.session_id)
        return plan


def find_by_query(service: Service, caller: Caller, query: str) -> tuple[list[str], list[replies.Message]]:
    """The ids of the memories that match, and the messages that do."""
    found = recollect(service, Scope(caller.user_id, every_agent=True), _PREVIEW, query)
    sources = {fact.row["id"]: fact.row["source"] for fact in found.facts if fact.relevant}
    if asked := set(terms(query)):  # history is not in the search index
        past = service.database.get(_sql("past", user_id=caller.user_id).all(Memory))
        matching = (memory for memory in past if asked <= set(terms(f"{memory.content} {memory.key}")))
        sources |= {memory.id: memory.source for memory in islice(matching, _MOST_PAST_MATCHES)}
    ids = [id for id, source in sources.items() if caller.is_owner or source != "system"]
    return ids, [Message.model_validate(message.row).public() for message in found.messages if message.relevant]


def _by_keys(write: Write, with_the_keys: list[Memory], subject: str | None) -> Plan:
    ids = [memory.id for memory in with_the_keys if plain(memory.subject or "") == plain(subject or "")]
    # A version from before an edit may carry another key or subject.
    versions = write.memories.track(write.transaction.get(read_versions(write.user_id, ids)))
    return Plan(_with_earlier_versions(versions, set(ids)))


def _by_ids(write: Write, versions: list[Memory], ids: set[str]) -> Plan:
    plan = Plan(_with_earlier_versions(write.memories.track(versions), ids))
    if unknown := list(ids - {memory.id for memory in versions}):
        plan.messages = write.transaction.get(_sql("messages", user_id=write.user_id, ids=unknown).all(Message))
        if len({message.id for message in plan.messages}) < len(plan.messages):
            raise Conflict("ids: several conversations have a message with this id; forget by session_id")
    return plan


def _add_facts_drawn_from_messages(plan: Plan, quoted: list[Memory], session_id: str | None) -> None:
    gone, named = {message.full_id for message in plan.messages}, {memory.id for memory in plan.memories}
    for memory in quoted:
        left = [s for s in memory.sources if s.session_id != session_id and s.message_name not in gone]
        if len(left) == len(memory.sources) or memory.id in named:
            continue
        if left or memory.source != "extracted" or memory.stated_directly:
            plan.requoted.append(memory.but(sources=left, quote=left[0].quote if left else None))
        else:
            plan.memories.append(memory)


def _with_earlier_versions(versions: list[Memory], ids: set[str]) -> list[Memory]:
    newest = {
        memory.slot: memory.age_order for memory in sorted(versions, key=lambda m: m.age_order) if memory.id in ids
    }
    return [memory for memory in versions if memory.age_order <= newest[memory.slot]]
