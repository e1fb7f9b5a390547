"""One turn of a conversation: store the question, answer it with the memory tools on, store the reply.

The question is stored first, so that a forget which lands during the model call blanks it like any other message.
"""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

from fast_memory import deadline
from fast_memory.adapters.statements import Read
from fast_memory.answer.cache import AnswerCache
from fast_memory.answer.generation import Task, accounted, generate
from fast_memory.answer.tools import Toolbox, memory_tools
from fast_memory.conversations.turn import Turn, new_message
from fast_memory.errors import FastMemoryError, Interrupted, Invalid, Unavailable
from fast_memory.forget.in_conversation import honour_requests
from fast_memory.llm.calls import again_if_interrupted
from fast_memory.llm.instructions import instructions, paragraphs
from fast_memory.mentions.view import View
from fast_memory.recall.candidates import Candidate, draws_on_sensitive, facts_among
from fast_memory.recall.deep import recollect_with_effort
from fast_memory.recall.framing import forget_notice
from fast_memory.recall.lending import lent_for
from fast_memory.recall.shared import with_loans_checked
from fast_memory.records.caller import Caller
from fast_memory.records.ids import new_id
from fast_memory.records.requests import AnswerRequest
from fast_memory.records.rows import Message, User
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.reflect.extraction import extract_now
from fast_memory.replies import Answered, ToolUse
from fast_memory.service import Service
from fast_memory.store.idempotency import IdempotencyKey
from fast_memory.store.messages import read_messages
from fast_memory.store.users import read_user
from fast_memory.store.write import changing, resuming, writing
from fast_memory.text.forgetting import wishes_to_forget


def answer_in_conversation(service: Service, caller: Caller, request: AnswerRequest, key: str | None) -> Answered:
    return _Exchange(service, caller.user_id, request, key).answer()


class _Busy(Unavailable):
    def __init__(self) -> None:
        super().__init__("a request with this Idempotency-Key is still under way")


class _Exchange:
    def __init__(self, service: Service, user_id: str, request: AnswerRequest, key: str | None) -> None:
        assert request.session_id
        self._service, self._user_id, self._session_id, self._request = service, user_id, request.session_id, request
        self._key = IdempotencyKey(user_id, "answer", key, request) if key else None
        self._question_id = self._key.id if self._key else new_id()
        self._cache = AnswerCache(service.cache)

    @property
    def _reply_id(self) -> str:
        return f"{self._question_id[:200]}-reply"

    def answer(self) -> Answered:
        service, scope = self._service, Scope.of_request(self._user_id, self._request)
        if earlier := self._take_turn():
            stored = service.database.get(self._read_message(self._reply_id))
            text = "".join(map(_without_lapsed_loans, with_loans_checked(service, scope, stored)))
            return accounted(earlier | {"answer": text, "cached": True}, self._cache)
        tools = Toolbox(service, scope, self._request, self._question_id)
        try:
            return again_if_interrupted(partial(self._attempt, scope, tools))
        except FastMemoryError:
            if self._key:  # so that the retry need not wait
                with suppress(FastMemoryError), changing(service, self._user_id) as write:
                    write.add(self._key.save(write.user, {}))
                    write.commit()
            raise

    def _take_turn(self) -> Answered | None:
        """Waits for a twin of this request, whose tools must not run twice."""
        while deadline.remaining() > 2:
            with suppress(_Busy):
                return self._store_question()
            time.sleep(0.1)
        return self._store_question()

    def _store_question(self) -> Answered | None:
        """Returns the outcome of an earlier request with the same key, if there was one."""
        service, key = self._service, self._key
        question = self._message(id=self._question_id, role="user", content=self._request.question)
        turn = Turn(self._user_id, self._session_id, [question], service.profile)
        if not turn.messages:
            raise Invalid("question: it holds nothing but a block of recalled memories")
        reads = [*turn.reads, key.read() if key else None]
        with writing(service, self._user_id, *reads, timezone=self._request.timezone) as write:
            if key:
                earlier = key.outcome(write.user)
                if "answer" in earlier:
                    return cast(Answered, earlier)
                if earlier.get("busy_until", 0) > write.now.timestamp():
                    raise _Busy
                write.add(key.save(write.user, {"busy_until": write.now.timestamp() + deadline.remaining()}))
            elif turn.latest and _says_the_same(turn.latest[0], turn.messages[0]):
                self._question_id = turn.latest[0].id  # a retry after a failure, or the caller stored it already
                return None
            stored = turn.store(write)
            write.commit()
        if stored.extract_now:
            with deadline.within(deadline.remaining() / 2):
                extract_now(service, self._user_id, self._session_id, work_is_due=stored.work_is_due)
        return None

    def _attempt(self, scope: Scope, tools: Toolbox) -> Answered:
        service, request = self._service, self._request
        user, asked = read_user(self._user_id), self._read_message(self._question_id)
        service.database.run(user, asked)
        if user.result is None or not asked.result:  # the conversation, or the user, was forgotten meanwhile
            raise Interrupted
        (question,) = asked.result
        recalled = recollect_with_effort(service, scope, request, question.content, before=question.position)
        tools.begin(user.result, question, recalled.conversation.forget_preview)
        task = Task(question.content, request.extra_context)
        if tools.forgot:
            task = replace(task, rules=instructions(__file__, "forgotten"))
        else:
            task = replace(task, rules=_rules_for_tools(question), tools=memory_tools(), run_tool=partial(_run, tools))
        reader = user.result.but(spaces=recalled.user.spaces if recalled.user else ())
        reply = generate(service, reader, recalled, task, self._cache)
        reply |= {"answer": tools.with_preview(reply["answer"]), "tool_calls": tools.forgot + reply["tool_calls"]}
        self._store_reply(reader, question, reply, [*recalled.items, *tools.listed], tools)
        return accounted(reply, self._cache, recalled.usage)

    def _store_reply(
        self, user: User, question: Message, reply: Answered, shown: list[Candidate], tools: Toolbox
    ) -> None:
        text = reply["answer"]
        said = self._message(
            id=self._reply_id, role="assistant", content=text, sensitive=draws_on_sensitive(text, shown)
        )
        facts = [fact.row for fact in facts_among(shown) if not fact.origin] + [m.public() for m in tools.preview]
        lent = lent_for(self._service, Scope.of_request(self._user_id, self._request), text, shown)
        profile = self._service.profile
        turn = Turn(self._user_id, self._session_id, [said], profile, answers=question, shown=facts, lent=lent)
        with resuming(self._service, user, *turn.reads) as write:
            turn.store(write)
            if not (tools.preview or tools.forgot):  # or the user is asked, or has confirmed
                write, _ = honour_requests(write, [question])
            if tools.preview or tools.previewed:  # a preview can be confirmed in the very next turn, and no later
                write.add(tools.save_preview(self._session_id))
            if self._key:
                uses = [{"name": use["name"], "result": {}} for use in reply["tool_calls"]]
                write.add(self._key.save(write.user, reply | {"answer": "", "tool_calls": uses}))
            write.commit()

    def _read_message(self, message_id: str) -> Read[list[Message]]:
        return read_messages(Scope(self._user_id, every_agent=True), [(self._session_id, message_id)])

    def _message(self, **fields: object) -> Message:
        return new_message(self._session_id, self._request.agent_id, **fields)


def _rules_for_tools(question: Message) -> str:
    rules = instructions(__file__, "tools")
    if wishes_to_forget(question.content):
        return paragraphs(rules, f"This holds unless you preview: {forget_notice(found=None)}")
    return rules


def _without_lapsed_loans(reply: Message) -> str:
    return View.of(reply.but(ties=[tie for tie in reply.ties if tie.space]), utc_now()).text()


def _says_the_same(one: Message, other: Message) -> bool:
    return (one.role, one.content, one.agent_id) == (other.role, other.content, other.agent_id)


def _run(tools: Toolbox, name: str, arguments: Any) -> ToolUse:
    use = tools.run(name, arguments)
    if tools.forgot:
        raise Interrupted  # the model has seen what is now forgotten, so the reply is written without it
    return use
