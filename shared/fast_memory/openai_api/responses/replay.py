"""Earlier responses, rebuilt from the stored conversation as it may be shown now."""

from fast_memory.errors import NotFound
from fast_memory.mentions.view import GAP, View, shown_messages
from fast_memory.openai_api.request import ChatMessage
from fast_memory.openai_api.responses.request import tool_call, tool_result
from fast_memory.openai_api.responses.wire import response_id_of
from fast_memory.recall.shared import upheld_versions, with_loans_checked
from fast_memory.records.rows import MessageName
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.responses import KEPT_FOR, KeptResponse, read_last_wish, read_responses, read_said
from fast_memory.store.users import read_user

_NO_RESULT = "(This result is no longer available.)"
_WHICH_ARE_KEPT = f"One is kept for {KEPT_FOR.days} days if X-Memory is full and `store` is not false"


class Replay:
    def __init__(self, service: Service, scope: Scope, previous_id: str | None, item_ids: list[str]) -> None:
        """Reads the chain that ends in `previous_id`, and the responses that have these items."""
        self.secret: str | None = None
        self._responses: dict[str, KeptResponse] = {}
        if previous_id or item_ids:
            self._read(service, scope, previous_id, item_ids)
        self.previous = self._responses.get(previous_id or "")
        if previous_id and not self.previous:
            raise NotFound(f"previous_response_id: this user and agent have no such response. {_WHICH_ARE_KEPT}")

    def history(self, *, needs_rules: bool) -> list[ChatMessage]:
        chain, response = [], self.previous
        while response:
            chain.append(response)
            response = self._responses.get(response.previous_id or "")
        items = [self._message(response, index) for response in chain[::-1] for index in range(len(response.steps))]
        rules = [item["content"] for item in items if item["role"] == "system"]
        if needs_rules and rules and not any(rules):  # going on would drop the owner's rules in silence
            raise NotFound("previous_response_id: its system message went with a forget; send that again")
        return [item for item in items if _has_content(item)]

    def item(self, item_id: str) -> ChatMessage:
        response = self._responses.get(response_id_of(item_id))
        if response is None:
            raise NotFound(f"input: an item_reference is to no response of this user and agent. {_WHICH_ARE_KEPT}")
        places = (index for index, step in enumerate(response.steps) if step.item_id == item_id)
        item = next((self._message(response, index) for index in places), {"role": "assistant", "content": None})
        is_reasoning = item_id.startswith("rs_")
        # A reply that is gone still parts the user's earlier words from their new ones.
        return item if _has_content(item) or is_reasoning else item | {"content": GAP}

    def _read(self, service: Service, scope: Scope, previous_id: str | None, item_ids: list[str]) -> None:
        user, last_wish, now = read_user(scope.user_id), read_last_wish(scope.user_id), utc_now()
        referred_to = list({response_id_of(item_id) for item_id in item_ids})
        responses = read_responses(scope, previous_id, referred_to, now)
        with service.database.transaction(snapshot=True) as transaction:
            transaction.run(user, last_wish, responses)
            said = read_said(scope, {name for response in responses.result for name in response.message_names})
            transaction.commit(said)
        self.secret = user.result.secret if user.result else None
        self._responses = {response.id: response for response in responses.result}
        self._last_wish = last_wish.result
        self._upheld = upheld_versions(service, scope, [tie for kept in responses.result for tie in kept.loans])
        messages = with_loans_checked(service, scope, said.result)
        self._shown = {message.full_id: message.content for message in shown_messages(messages, now, "mark")}
        self._whole: set[MessageName] = {m.full_id for m in said.result if not View.of(m, now).withheld}

    def _message(self, response: KeptResponse, index: int) -> ChatMessage:
        step = response.steps[index]
        if step.message_id:
            return {"role": step.role, "content": self._shown.get((response.session_id, step.message_id))}
        text = response.texts[index] if response.texts else None
        if step.role == "system":
            return {"role": "system", "content": text}
        loans_hold = all(tie.memory_id in self._upheld for tie in step.loans or ())
        text = text if loans_hold and self._may_show_texts(response) else None
        if step.call_id is None:
            return {"role": step.role, "content": text}
        if step.role == "tool":
            return tool_result(step.call_id, _NO_RESULT if text is None else text)
        return tool_call(step.call_id, step.name or "", text or "{}")

    def _may_show_texts(self, response: KeptResponse) -> bool:
        """They have no ties, so they are withheld whenever they could repeat something that is."""
        is_before_a_wish = self._last_wish is not None and response.created_at <= self._last_wish
        return not is_before_a_wish and all((response.session_id, id) in self._whole for id in response.question_ids)


def _has_content(item: ChatMessage) -> bool:
    return item["content"] is not None or "tool_calls" in item
