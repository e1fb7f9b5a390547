"""OpenAI's chat API with memory added: recall, pass the request on, store the turn.

The caller's request goes through as it is, plus one system message of rules and one user message of memories.
"""

import time
from typing import Any

from pydantic_core import to_json

from fast_memory import prompts
from fast_memory.domain.caller import Caller
from fast_memory.domain.chat_history import History, Stored
from fast_memory.domain.chat_request import ChatRequest, Spoken
from fast_memory.domain.conversation import draws_on_sensitive
from fast_memory.domain.fields import MAX_MESSAGE_BYTES, clip
from fast_memory.domain.records import Message, User, new_id, now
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

_RECENT_MESSAGES = 10
_RECENT_BYTES = 200_000


def chat(
    service: Service, caller: Caller, request: ChatRequest, session_id: str | None, agent_id: str | None
) -> dict[str, Any]:
    user_id, session_id = caller.user_id, session_id or DEFAULT_SESSION
    spoken = request.spoken()
    question = next((mask_secrets(text) for role, text, _ in reversed(spoken) if role == "user"), "")
    options, in_prompt = RecallOptions(agent_id=agent_id), frozenset(text for _, text, _ in spoken)
    history = History(session_id, spoken, request.messages[-1]["role"] == "user", now().date())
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
            common = {"session_id": session_id, "agent_id": agent_id, "extraction": "pending", "created_at": now()}
            _store(service, caller, user, history, text, common, draws_on_sensitive(text, recalled.items))
        else:  # this turn was on its way when the user asked to forget, and may hold the very thing
            _pass_over(service, user, history, text)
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
    service: Service, caller: Caller, user: User, history: History, reply: str, common: dict[str, Any], sensitive: bool
) -> None:
    """The usual turn is screened before the lock, and its reads travel with it. Any other costs a round trip more."""
    user_id, session_id = user.user_id, common["session_id"]

    def transcript_of(unseen: dict[str, Spoken]) -> Transcript:
        *_, reply_id = unseen
        messages = [
            Message.model_validate(
                common
                | {"id": id, "role": role, "content": clip(text, MAX_MESSAGE_BYTES), "name": name}
                | {"sensitive": sensitive and id == reply_id}
            )
            for id, (role, text, name) in unseen.items()
            if role == "user" or caller.is_owner or id == reply_id
        ]
        return Transcript(user_id, session_id, messages, service.profile)

    transcript = transcript_of(expected := history.unseen(reply, history.as_usual()))
    question = to_json([{"session_id": session_id, "message_id": history.question_id}])
    with changing(
        service,
        user_id,
        sql("users.tombstones", user_id=user_id, ids=list(history.marks.values())),
        latest_of(user_id, session_id, _RECENT_MESSAGES, _RECENT_BYTES),
        sql("messages.by_ids", user_id=user_id, rows=question),
        *transcript.reads(),
        secret=user.secret,
    ) as (writer, (marks, recent, asked, *read)):
        unseen = history.unseen(reply, Stored({row["id"] for row in marks.values()}, recent.all(Message), bool(asked)))
        if unseen != expected:
            transcript = transcript_of(unseen)
            read = writer.read(*transcript.reads())
        appended = transcript.append(writer, read)
        store_observations(writer, appended.held)
        writer.bury(history.mark(reply))
        writer.commit(embed_now=False)
    if appended.asks_to_remember and service.model:
        distil_now(service, user_id, session_id)
        model_calls.check_not_forgotten(service, user)  # the reply has waited through a second model call


def _pass_over(service: Service, user: User, history: History, reply: str) -> None:
    """Stores nothing of the turn, now or when it comes back as history."""
    with changing(service, user.user_id, secret=user.secret) as (writer, _):
        writer.bury(history.mark(reply))
        writer.commit(embed_now=False)
