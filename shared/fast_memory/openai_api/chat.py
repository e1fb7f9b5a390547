"""OpenAI's chat API with memory added: recall, pass the request on, store the turn.

The caller's request goes through as it is, plus one system message of rules and one user message of memories.
"""

import time
from typing import Any

from fast_memory.answer.generation import EXTRACTIVE, NO_USAGE, quote_back
from fast_memory.conversations.turn import Turn, new_message
from fast_memory.errors import Interrupted
from fast_memory.guards.secrets import mask_secrets
from fast_memory.limits import MAX_MESSAGE_BYTES, clip
from fast_memory.llm.calls import again_if_interrupted, check_not_forgotten, relay_to_model
from fast_memory.openai_api.request import ChatRequest, Spoken
from fast_memory.openai_api.resent_history import ResentHistory, Stored
from fast_memory.recall.candidates import draws_on_sensitive
from fast_memory.recall.framing import memory_rules
from fast_memory.recall.recollect import Recollection, recollect
from fast_memory.records.caller import Caller
from fast_memory.records.ids import new_id
from fast_memory.records.requests import DEFAULT_SESSION, RecallOptions
from fast_memory.records.rows import User
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.reflect.extraction import extract_now
from fast_memory.service import Service
from fast_memory.store.messages import read_latest, read_messages
from fast_memory.store.tombstones import read_tombstones
from fast_memory.store.users import create_user, read_user
from fast_memory.store.write import resuming

_RECENT_MESSAGES = 10
_RECENT_BYTES = 200_000


def chat(
    service: Service, caller: Caller, request: ChatRequest, session_id: str | None, agent_id: str | None
) -> dict[str, Any]:
    user_id, session_id = caller.user_id, session_id or DEFAULT_SESSION
    spoken = request.spoken()
    question = next((mask_secrets(text) for role, text, _ in reversed(spoken) if role == "user"), "")
    scope, in_prompt = Scope(user_id, agent_id), frozenset(text for _, text, _ in spoken)
    history = ResentHistory(session_id, spoken, request.messages[-1]["role"] == "user", utc_now().date())
    first_secret = None

    def attempt() -> dict[str, Any]:
        nonlocal first_secret
        recalled = recollect(service, scope, RecallOptions(), question, already_said=in_prompt)
        user = recalled.user
        if user is None and first_secret is None:
            created = read_user(user_id)
            service.database.run(create_user(user_id), created)
            user = created.result
        if user is None:
            raise Interrupted
        first_secret = first_secret or user.secret
        if service.model:
            completion = relay_to_model(service, user, _with_memory(service, caller, request, recalled))
            reply, text = completion.raw, completion.text
        else:
            reply = _extractive(text := quote_back(recalled))
        if user.secret == first_secret:
            _store(service, caller, user, history, text, agent_id, draws_on_sensitive(text, recalled.items))
        else:  # this turn was on its way when the user asked to forget, and may hold the very thing
            _pass_over(service, user, history, text)
        return reply

    return again_if_interrupted(attempt)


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
        messages.insert(after_theirs, {"role": "system", "content": memory_rules(recalled.entries, recalled.today)})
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


def _store(
    service: Service,
    caller: Caller,
    user: User,
    history: ResentHistory,
    reply: str,
    agent_id: str | None,
    sensitive: bool,
) -> None:
    """The usual turn is screened before the lock, and its reads travel with it. Any other costs a round trip more."""
    user_id, session_id = user.user_id, history.session_id

    def turn_of(unseen: dict[str, Spoken]) -> Turn:
        *_, reply_id = unseen
        messages = [
            new_message(session_id, agent_id, id=id, role=role, content=clip(text, MAX_MESSAGE_BYTES), name=name)
            for id, (role, text, name) in unseen.items()
            if role == "user" or caller.is_owner or id == reply_id
        ]
        messages[-1] = messages[-1].but(sensitive=sensitive)
        return Turn(user_id, session_id, messages, service.profile)

    expected = history.unseen(reply, history.as_usual())
    turn = turn_of(expected)
    marks = read_tombstones(user_id, list(history.marks.values()))
    recent = read_latest(Scope.everything(user_id), session_id, limit=_RECENT_MESSAGES, most_bytes=_RECENT_BYTES)
    question = read_messages(user_id, [(session_id, history.question_id)])
    with resuming(service, user, marks, recent, question, *turn.reads) as write:
        unseen = history.unseen(reply, Stored(set(marks.result), recent.result, bool(question.result)))
        if unseen != expected:
            turn = turn_of(unseen)
            write.transaction.run(*turn.reads)
        stored = turn.store(write)
        write.tombstones[history.mark(reply)] = None
        write.commit()
    if stored.extract_now:
        extract_now(service, user_id, session_id, work_is_due=stored.work_is_due)
        check_not_forgotten(service, user)  # the reply has waited through a second model call


def _pass_over(service: Service, user: User, history: ResentHistory, reply: str) -> None:
    """Stores nothing of the turn, now or when it comes back as history."""
    with resuming(service, user) as write:
        write.tombstones[history.mark(reply)] = None
        write.commit()
