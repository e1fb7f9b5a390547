"""OpenAI's chat API with memory added: recall, pass the request on, store the turn.

The caller's request goes through as it is, plus one system message of rules and one user message of memories.
"""

import time
from typing import Any

from fast_memory import prompts
from fast_memory.domain.caller import Caller
from fast_memory.domain.chat_request import ChatRequest, Spoken, new_messages
from fast_memory.domain.records import Message, User, new_id
from fast_memory.domain.requests import DEFAULT_SESSION, RecallOptions
from fast_memory.domain.secrets import mask_secrets
from fast_memory.errors import Interrupted
from fast_memory.operations import model_calls
from fast_memory.operations.distil import distil_now
from fast_memory.operations.generation import EXTRACTIVE, NO_USAGE, quote_back
from fast_memory.operations.recall import Recollection, gather
from fast_memory.operations.slots import store_observations
from fast_memory.operations.transcript import Transcript, latest_of
from fast_memory.operations.writer import changing, create_user
from fast_memory.service import Service
from fast_memory.sql import sql

_RECENT_MESSAGES = 20
_RECENT_BYTES = 200_000
_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens")


def chat(
    service: Service, caller: Caller, request: ChatRequest, session_id: str | None, agent_id: str | None
) -> dict[str, Any]:
    user_id, session_id = caller.user_id, session_id or DEFAULT_SESSION
    spoken = request.spoken()
    question = next((mask_secrets(text) for role, text, _ in reversed(spoken) if role == "user"), "")
    options, in_prompt = RecallOptions(agent_id=agent_id), frozenset(text for _, text, _ in spoken)
    first_secret = None

    def attempt() -> dict[str, Any]:
        nonlocal first_secret
        recalled = gather(service, user_id, options, question, already_said=in_prompt)
        user = recalled.user
        if user is None and first_secret is None:
            user = service.database.run(create_user(user_id), sql("users.get", user_id=user_id))[1].first(User)
        if user is None:
            raise Interrupted
        first_secret = first_secret or user.secret
        if service.model:
            completion = model_calls.complete(service, user, _with_memory(service, caller, request, recalled))
            reply, text = completion.raw, completion.text
        else:
            reply = _extractive(text := quote_back(recalled))
        if user.secret == first_secret:
            _store(service, caller, user, session_id, agent_id, spoken, text)
        else:  # this turn was on its way when the user asked to forget, and may hold the very thing
            model_calls.check_not_forgotten(service, user)
        return reply

    return model_calls.again_if_interrupted(attempt)


def _with_memory(service: Service, caller: Caller, request: ChatRequest, recalled: Recollection) -> dict[str, Any]:
    messages = list(request.messages)
    if recalled.context:
        last_question = max(
            (i for i, message in enumerate(messages) if message["role"] == "user"), default=len(messages)
        )
        messages.insert(last_question, {"role": "user", "content": recalled.context})
    if recalled.context or recalled.entries:
        after_theirs = next(
            (i for i, m in enumerate(messages) if m["role"] not in ("system", "developer")), len(messages)
        )
        messages.insert(
            after_theirs, {"role": "system", "content": prompts.memory_rules(recalled.entries, recalled.today)}
        )
    settings, options = service.settings, dict(request.model_extra or {})
    if not caller.is_owner:  # an end user does not choose what the owner pays for
        asked = [limit for name in _OUTPUT_LIMITS if isinstance(limit := options.pop(name, None), int)]
        options = {name: value for name, value in options.items() if name in ChatRequest.END_USER_OPTIONS}
        options["max_completion_tokens"] = min([settings.max_output_tokens, *asked])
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


def _store(
    service: Service,
    caller: Caller,
    user: User,
    session_id: str,
    agent_id: str | None,
    spoken: list[Spoken],
    reply: str,
) -> None:
    recent = latest_of(user.user_id, session_id, _RECENT_MESSAGES, _RECENT_BYTES)
    with changing(service, user.user_id, recent, secret=user.secret) as (writer, (rows,)):
        common = {"session_id": session_id, "agent_id": agent_id, "extraction": "pending", "created_at": writer.now}
        fresh = new_messages(spoken, reply, rows.all(Message), common, trust_assistant=caller.is_owner)
        transcript = Transcript(user.user_id, session_id, fresh, service.profile)
        appended = transcript.append(writer, writer.read(*transcript.reads()))
        store_observations(writer, appended.held)
        writer.commit(embed_now=False)
    if appended.asks_to_remember and service.model:
        distil_now(service, user.user_id, session_id)
