"""OpenAI's chat API with memory added: recall, pass the request on, store the turn.

The caller's request goes through as it is, plus one system message of rules and one user message of memories.
"""

import time
from collections.abc import Sequence
from typing import Any

from fast_memory.answer.generation import EXTRACTIVE, NO_USAGE, quote_back
from fast_memory.conversations.requests_to_forget import wishes_to_forget
from fast_memory.errors import Interrupted
from fast_memory.guards.secrets import mask_secrets
from fast_memory.llm.calls import again_if_interrupted, check_not_forgotten, relay_to_model
from fast_memory.llm.instructions import paragraphs
from fast_memory.openai_api.added_turn import AddedTurn
from fast_memory.openai_api.request import ChatRequest
from fast_memory.recall.candidates import Candidate
from fast_memory.recall.framing import forget_notice, memory_rules
from fast_memory.recall.recollect import Recollection, recollect
from fast_memory.records.caller import Caller
from fast_memory.records.ids import new_id
from fast_memory.records.requests import DEFAULT_SESSION, RecallOptions
from fast_memory.records.rows import User
from fast_memory.records.scope import Scope
from fast_memory.reflect.extraction import extract_now
from fast_memory.service import Service
from fast_memory.store.users import create_user, read_user


def chat(
    service: Service, caller: Caller, request: ChatRequest, session_id: str | None, agent_id: str | None
) -> dict[str, Any]:
    user_id, session_id = caller.user_id, session_id or DEFAULT_SESSION
    turn = AddedTurn(caller, session_id, agent_id, request)
    question = mask_secrets(turn.said[-1].text) if turn.said else ""
    scope, in_prompt = Scope(user_id, agent_id), frozenset(said.text for said in request.spoken())
    first_secret = notice = None
    if any(wishes_to_forget(said.text) for said in turn.said):  # done first, so that the model is told the truth
        user = _created(service, user_id)
        first_secret, notice = user.secret, _store(service, turn, user, session_id, None) or forget_notice(found=None)

    def attempt() -> dict[str, Any]:
        nonlocal first_secret
        recalled = recollect(service, scope, RecallOptions(), question, already_said=in_prompt)
        if recalled.user is None and first_secret:
            raise Interrupted
        user = recalled.user or _created(service, user_id)
        first_secret = first_secret or user.secret
        if service.model:
            completion = relay_to_model(service, user, _with_memory(service, caller, request, recalled, notice))
            reply, text = completion.raw, completion.text
        else:
            reply = _extractive(text := quote_back(recalled))
        if user.secret == first_secret:
            _store(service, turn, user, session_id, text, recalled.items)
        else:  # this turn was on its way when the user asked to forget, and may hold the very thing
            turn.pass_over(service, user)
        return reply

    return again_if_interrupted(attempt)


def _created(service: Service, user_id: str) -> User:
    user = read_user(user_id)
    service.database.run(create_user(user_id), user)
    assert user.result
    return user.result


def _store(
    service: Service, turn: AddedTurn, user: User, session_id: str, reply: str | None, shown: Sequence[Candidate] = ()
) -> str | None:
    stored, notice = turn.store(service, user, reply, shown)
    if stored.extract_now:
        extract_now(service, user.user_id, session_id, work_is_due=stored.work_is_due)
        check_not_forgotten(service, user)  # the reply has waited through a second model call
    return notice


def _with_memory(
    service: Service, caller: Caller, request: ChatRequest, recalled: Recollection, notice: str | None
) -> dict[str, Any]:
    messages = list(request.messages)
    if recalled.context:
        last_question = max(
            (i for i, message in enumerate(messages) if message["role"] == "user"), default=len(messages)
        )
        messages.insert(last_question, {"role": "user", "content": recalled.context})
    if recalled.context or recalled.entries or notice:
        after_theirs = next(
            (i for i, m in enumerate(messages) if m["role"] not in ("system", "developer")), len(messages)
        )
        messages.insert(
            after_theirs,
            {"role": "system", "content": paragraphs(memory_rules(recalled.entries, recalled.today), notice)},
        )
    settings = service.settings
    options = (request.model_extra or {}) if caller.is_owner else request.end_user_options(settings.max_output_tokens)
    model = request.model if caller.is_owner and request.model else settings.model
    return {"store": False} | options | {"model": model, "messages": messages}


def _extractive(text: str) -> dict[str, Any]:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return {
        "id": f"chatcmpl-{new_id()}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": EXTRACTIVE,
        "choices": [choice],
        "usage": NO_USAGE,
    }
