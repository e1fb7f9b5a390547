"""A response's place in its conversation: what comes before it, and what is kept so that another can follow.

A kept response is a list of steps, and names the response before it. A step for something that was said holds only the
message's id. Tool traffic, system messages and history that only the caller had are no part of a stored conversation,
so their texts are kept here.
"""

import json

from fast_memory.adapters.chat_model import Completion
from fast_memory.conversations.turn import read_seen
from fast_memory.errors import BadRequest
from fast_memory.guards.secrets import mask_secrets
from fast_memory.limits import MAX_MESSAGE_BYTES, clip
from fast_memory.openai_api.added_turn import AddedTurn
from fast_memory.openai_api.request import ChatMessage, Controls
from fast_memory.openai_api.responses.replay import Replay
from fast_memory.openai_api.responses.request import REFERENCE, ResponsesRequest
from fast_memory.openai_api.responses.roles import in_turns, text_of
from fast_memory.openai_api.responses.wire import item_id
from fast_memory.records.caller import Caller
from fast_memory.records.ids import new_id
from fast_memory.records.requests import DEFAULT_SESSION
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.responses import KeptResponse, Step, save_response
from fast_memory.store.write import Write

StepWithText = tuple[Step, str | None]  # None where the step is a stored message


class Chain:
    def __init__(self, service: Service, caller: Caller, request: ResponsesRequest, controls: Controls) -> None:
        self.id = f"resp_{new_id()}"
        self.is_kept = request.store is not False and controls.memory == "full"
        self.read_under: str | None = None
        self._service, self._caller, self._request = service, caller, request
        self._scope = controls.scope(caller.user_id)
        self.read_again()
        session_id = controls.session_id or (self._previous.session_id if self._previous else DEFAULT_SESSION)
        self.turn = AddedTurn(caller, session_id, controls.agent_id, self._given, follows=request.previous_response_id)

    def read_again(self) -> None:
        request = self._request
        references = [item["id"] for item in request.input if item["role"] == REFERENCE]
        stored = Replay(self._service, self._scope, request.previous_response_id, references)
        self.read_under, self._previous = stored.secret, stored.previous
        self._given = [stored.item(item["id"]) if item["role"] == REFERENCE else item for item in request.input]
        has_rules = bool(request.instructions) or any(item["role"] == "system" for item in self._given)
        items = [*stored.history(needs_rules=not has_rules), *self._given]
        calls = {call["id"] for item in items for call in item.get("tool_calls", ())}
        if any(item["role"] == "tool" and item["tool_call_id"] not in calls for item in items):
            raise BadRequest("input: a function_call_output has a call_id that no function_call has")
        self.messages = in_turns(request.instructions, items)

    def keep(self, write: Write, reply: Completion, *, with_texts: bool) -> None:
        if not self.is_kept:
            return
        turn, steps = self.turn, self._input_steps(write)
        if turn.reply_id:
            steps.append((Step(role="assistant", message_id=turn.reply_id, item_id=item_id("msg", self.id)), None))
        for number, call in enumerate(reply.tool_calls):
            step = Step(role="assistant", call_id=call.id, name=call.name, item_id=item_id("fc", self.id, number))
            arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
            steps.append((step, arguments))
        previous = self._previous
        questions = turn.question_ids or (previous.question_ids if previous else [])
        may_keep_texts = with_texts and questions and not turn.was_forgotten
        texts = [text and mask_secrets(clip(text, MAX_MESSAGE_BYTES)) for _, text in steps] if may_keep_texts else None
        response = KeptResponse(
            id=self.id,
            previous_id=previous.id if previous else None,
            session_id=turn.session_id,
            agent_id=self._scope.agent_id,
            question_ids=questions,
            steps=[self._with_loans(step, text) for step, text in steps],
            texts=texts,
            created_at=utc_now(),
        )
        write.add(save_response(write.user_id, response))

    def _with_loans(self, step: Step, text: str | None) -> Step:
        if text and self.turn.lent and step.role != "system":
            return step.but(loans=self.turn.loans_in(text) or None)
        return step

    def _input_steps(self, write: Write) -> list[StepWithText]:
        rules = [item for item in self._given if item["role"] == "system" and self._caller.is_owner]
        steps: list[StepWithText] = [(Step(role="system"), text_of(item)) for item in rules]
        last_question = max((index for index, item in enumerate(self._given) if item["role"] == "user"), default=-1)
        open_calls = {step.call_id for step in self._previous.steps if step.item_id} if self._previous else set()
        up_to_question, after_question = self._given[: last_question + 1], self._given[last_question + 1 :]
        results_of_open_calls = [item for item in up_to_question if item.get("tool_call_id", "") in open_calls]
        steps += [step for result in results_of_open_calls for step in _tool_steps(result)]
        steps += self._history_steps(write)
        steps += [(Step(role="user", message_id=id), None) for id in self.turn.question_ids]
        return steps + [step for item in after_question for step in _tool_steps(item)]

    def _history_steps(self, write: Write) -> list[StepWithText]:
        """What was never stored keeps its text here. Not once the user has had a forget, which that could undo, and not
        what an end user says the assistant said."""
        history, unstored = self.turn.history(), set()
        if history and not write.user.has_forgotten:
            seen = read_seen(write.user_id, self.turn.session_id, [(said.id, said.tombstone) for said in history])
            unstored = {said.tombstone for said in history}.difference(write.transaction.get(seen))
        steps: list[StepWithText] = []
        for said in history:
            if said.tombstone not in unstored:
                steps.append((Step(role=said.role, message_id=said.id), None))
            elif said.role == "user" or self._caller.is_owner:
                steps.append((Step(role=said.role), said.content))
        return steps


def _tool_steps(item: ChatMessage) -> list[StepWithText]:
    if item["role"] == "tool":
        return [(Step(role="tool", call_id=item["tool_call_id"]), text_of(item))]
    return [
        (Step(role="assistant", call_id=call["id"], name=call["function"]["name"]), call["function"]["arguments"])
        for call in item.get("tool_calls", ())
    ]
