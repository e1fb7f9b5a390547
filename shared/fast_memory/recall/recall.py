"""The recall request: a recollection, as the API returns it."""

from typing import Any, cast

from fast_memory.guards.secrets import mask_secrets
from fast_memory.knowledge.entries import Said
from fast_memory.limits import count_tokens
from fast_memory.llm.calls import again_if_interrupted
from fast_memory.llm.instructions import paragraphs
from fast_memory.mentions.view import public_message
from fast_memory.recall.candidates import Candidate, MemoryCandidate
from fast_memory.recall.deep import recollect_with_effort
from fast_memory.recall.framing import forget_notice, memory_rules
from fast_memory.recall.left_out import left_out
from fast_memory.records.caller import Caller
from fast_memory.records.requests import RecallRequest
from fast_memory.records.scope import Scope
from fast_memory.replies import MemoryItem, MessageItem, Recalled
from fast_memory.service import Service
from fast_memory.text.forgetting import wishes_to_forget


def recall(service: Service, caller: Caller, request: RecallRequest) -> Recalled:
    query = mask_secrets(request.query)
    scope = Scope.of_request(caller.user_id, request)
    earlier = [Said(said.role, said.content) for said in request.earlier_messages if said.role in ("user", "assistant")]
    recollection = again_if_interrupted(lambda: recollect_with_effort(service, scope, request, query, earlier=earlier))
    notice = forget_notice(found=None) if wishes_to_forget(query) else None
    reply: Recalled = {
        "context": recollection.context,
        "instructions": paragraphs(memory_rules(recollection.entries, recollection.today, recollection.marks), notice),
        "items": [_item(candidate) for candidate in recollection.items],
        "knowledge": recollection.entries,
        "unknown_knowledge_keys": recollection.unknown_keys,
        "tokens": count_tokens(recollection.context),
        "pinned_overflow": recollection.pinned_overflow,
        "degraded": recollection.degraded,
    }
    if request.session_id:
        reply["summary"] = recollection.conversation.summary
        reply["recent_messages"] = [public_message(message) for message in recollection.conversation.window]
    if request.explain and caller.role != "user":  # it holds what the owner keeps from this request
        reply["left_out"] = left_out(service, request, recollection)
    return reply


def _item(candidate: Candidate) -> MemoryItem | MessageItem:
    item = cast(dict[str, Any], candidate.row)
    item.update(
        type="memory" if isinstance(candidate, MemoryCandidate) else "message",
        label=candidate.label,
        score=candidate.score,
        excerpt=candidate.excerpt,
    )
    if candidate.signals is not None:
        item["explain"] = candidate.signals
    return cast(MemoryItem | MessageItem, item)
