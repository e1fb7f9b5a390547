"""One turn of a conversation: store the question, answer it with the memory tools on, store the reply.

The question is stored first, so that a forget which lands during the model call blanks it like any other message.
"""

import time
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic_core import to_json

from fast_memory import deadline, prompts
from fast_memory.domain.caller import Caller
from fast_memory.domain.conversation import draws_on_sensitive
from fast_memory.domain.records import Message, User, new_id, now
from fast_memory.domain.requests import AnswerRequest
from fast_memory.errors import FastMemoryError, Interrupted, Invalid, Unavailable
from fast_memory.operations.answer_cache import AnswerCache
from fast_memory.operations.distil import distil_now
from fast_memory.operations.generation import Task, accounted, generate
from fast_memory.operations.model_calls import again_if_interrupted
from fast_memory.operations.recall import gather
from fast_memory.operations.receipts import Receipt
from fast_memory.operations.slots import store_observations
from fast_memory.operations.tools import Turn, run_tool, tool_schemas
from fast_memory.operations.transcript import Transcript, as_reply_to
from fast_memory.operations.writer import changing, writing
from fast_memory.replies import Answered
from fast_memory.service import Service
from fast_memory.sql import Statement, sql


def answer_in_conversation(service: Service, caller: Caller, request: AnswerRequest, key: str | None) -> Answered:
    assert request.session_id and request.question
    user_id, session_id, cache = caller.user_id, request.session_id, AnswerCache(service.cache)
    receipt = Receipt(user_id, key, request) if key else None
    question_id, done, asks_to_remember = _take_turn(service, user_id, request, receipt)
    if done:
        stored = service.database.run(_message(user_id, session_id, _reply_id(question_id)))[0].first(Message)
        return accounted(done | {"answer": stored.content if stored else "", "cached": True}, cache)
    if asks_to_remember and service.model:
        with deadline.within(deadline.remaining() / 2):
            distil_now(service, user_id, session_id)
        service.queue.wake(user_id)
    turn = Turn(question_id, request)

    def attempt() -> Answered:
        row, stored = service.database.run(
            sql("users.get", user_id=user_id), _message(user_id, session_id, question_id)
        )
        user, turn.message = row.first(User), stored.first(Message)
        if user is None or turn.message is None:  # the conversation, or the user, was forgotten meanwhile
            raise Interrupted
        recalled = gather(service, user_id, request, turn.message.content, before=turn.message.position)
        turn.secret, turn.previewed = user.secret, recalled.conversation.forget_preview
        if turn.forgot:
            task = Task(turn.message.content, request.extra_context, rules=prompts.text("forgotten"))
        else:
            run = partial(_run, service, user_id, turn)
            task = Task(
                turn.message.content,
                request.extra_context,
                rules=prompts.text("tools"),
                tools=tool_schemas(),
                run_tool=run,
            )
        reply = generate(service, user, recalled, task, cache)
        reply |= {"answer": turn.with_preview(reply["answer"]), "tool_calls": turn.forgot + reply["tool_calls"]}
        _store_reply(service, user, request, turn, reply, draws_on_sensitive(reply["answer"], recalled.items), receipt)
        return accounted(reply, cache)

    try:
        return again_if_interrupted(attempt)
    except FastMemoryError:
        if receipt:  # so that the retry need not wait
            with suppress(FastMemoryError), changing(service, user_id) as (writer, _):
                writer.then(receipt.save(writer.user, {}))
                writer.commit()
        raise


class _Busy(Unavailable):
    def __init__(self) -> None:
        super().__init__("a request with this Idempotency-Key is still under way")


def _take_turn(
    service: Service, user_id: str, request: AnswerRequest, receipt: Receipt | None
) -> tuple[str, Any, bool]:
    """Waits for a twin of this request, whose tools must not run twice."""
    while deadline.remaining() > 2:
        with suppress(_Busy):
            return _store_question(service, user_id, request, receipt)
        time.sleep(0.1)
    return _store_question(service, user_id, request, receipt)


def _run(service: Service, user_id: str, turn: Turn, name: str, arguments: Any) -> Any:
    use = run_tool(service, user_id, turn, name, arguments)
    if turn.forgot:
        raise Interrupted  # the model has seen what is now forgotten, so the reply is written without it
    return use


def _reply_id(question_id: str) -> str:
    return f"{question_id[:200]}-reply"


def _message(user_id: str, session_id: str, message_id: str) -> Statement:
    return sql("messages.by_ids", user_id=user_id, rows=to_json([{"session_id": session_id, "message_id": message_id}]))


def _said(request: AnswerRequest, **fields: object) -> Message:
    common = {"session_id": request.session_id, "agent_id": request.agent_id, "extraction": "pending"}
    return Message.model_validate(common | {"created_at": now()} | fields)


def _store_question(
    service: Service, user_id: str, request: AnswerRequest, receipt: Receipt | None
) -> tuple[str, Any, bool]:
    """Returns its id, the outcome of an earlier request with the same key, and whether it says "remember ..."."""
    question_id = receipt.id if receipt else new_id()
    said = _said(request, id=question_id, role="user", content=request.question)
    transcript = Transcript(user_id, said.session_id, [said], service.profile)
    if not transcript.messages:
        raise Invalid("question: it holds nothing but a block of recalled memories")
    reads = [*transcript.reads(), *([receipt.read()] if receipt else ())]
    with writing(service, user_id, *reads, timezone=request.timezone) as (writer, read):
        if receipt:
            earlier = receipt.outcome(writer.user, read.pop()) or {}
            if "answer" in earlier:
                return question_id, earlier, False
            if earlier.get("busy_until", 0) > writer.now.timestamp():
                raise _Busy
            writer.then(receipt.save(writer.user, {"busy_until": writer.now.timestamp() + deadline.remaining()}))
        last, (question,) = read[1].first(Message), transcript.messages
        if (
            not receipt
            and last
            and (last.role, last.content, last.agent_id) == ("user", question.content, question.agent_id)
        ):
            return last.id, None, False  # a retry after a failure, or the caller stored it already
        appended = transcript.append(writer, read)
        store_observations(writer, appended.held)
        writer.wakes_worker &= not appended.asks_to_remember
        writer.commit(embed_now=False)
    return question_id, None, appended.asks_to_remember


def _store_reply(
    service: Service,
    user: User,
    request: AnswerRequest,
    turn: Turn,
    reply: Answered,
    sensitive: bool,
    receipt: Receipt | None,
) -> None:
    assert turn.message
    said = _said(request, id=_reply_id(turn.id), role="assistant", content=reply["answer"], sensitive=sensitive)
    transcript = Transcript(user.user_id, said.session_id, [as_reply_to(turn.message, said)], service.profile)
    with changing(service, user.user_id, *transcript.reads(), secret=user.secret) as (writer, read):
        transcript.append(writer, read)
        if turn.preview or turn.previewed:  # a preview can be confirmed in the very next turn, and no later
            writer.then(turn.save_preview(user.user_id, request.session_id or ""))
        if receipt:
            uses = [{"name": use["name"], "result": {}} for use in reply["tool_calls"]]
            writer.then(receipt.save(user, reply | {"answer": "", "tool_calls": uses}))
        writer.commit(embed_now=False)
