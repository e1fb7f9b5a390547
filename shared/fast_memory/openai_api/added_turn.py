"""The turn that a chat request adds: the user's last words, and the reply. What comes before them is not stored.

Its ids come from its own words, so a retry, a regeneration or a tool loop's next step repeats them.
"""

from collections.abc import Sequence
from itertools import pairwise

from fast_memory.conversations.turn import StoredTurn, Turn, new_message
from fast_memory.forget.in_conversation import honour_requests
from fast_memory.guards.secrets import mask_secrets
from fast_memory.limits import MAX_MESSAGE_BYTES, clip
from fast_memory.openai_api.request import ChatRequest, Spoken
from fast_memory.recall.candidates import Candidate, draws_on_sensitive, facts_among
from fast_memory.records.caller import Caller
from fast_memory.records.ids import digest
from fast_memory.records.rows import Message, User
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.messages import read_messages
from fast_memory.store.write import resuming
from fast_memory.text.blocks import without_context


class AddedTurn:
    def __init__(self, caller: Caller, session_id: str, agent_id: str | None, request: ChatRequest) -> None:
        self._caller, self._session_id, self._agent_id = caller, session_id, agent_id
        spoken = request.spoken()
        end = max((index + 1 for index, said in enumerate(spoken) if said.role == "user"), default=0)
        start = max((index + 1 for index, said in enumerate(spoken[:end]) if said.role != "user"), default=0)
        self.said = spoken[start:end]
        self._ids = [_id(spoken, index) for index in range(start, end)]
        self._before = _as_stored(spoken[end - 2].text) if end > 1 else None
        self._is_a_later_step = request.messages[-1]["role"] != "user"

    def store(
        self, service: Service, user: User, reply: str | None, shown: Sequence[Candidate] = ()
    ) -> tuple[StoredTurn, str | None]:
        """Also returns what was done about a request to forget. Raises Interrupted if a forget has landed."""
        turn = self._turn(service, reply, shown)
        earlier = read_messages(Scope.everything(user.user_id), [m.full_id for m in self._questions()[-1:]])
        with resuming(service, user, *turn.reads, earlier) as write:
            if self._ids and (settled := self._last_id(turn.latest, bool(earlier.result))) != self._ids[-1]:
                self._ids[-1] = settled
                turn = self._turn(service, reply, shown)
                write.transaction.run(*turn.reads)
            stored = turn.store(write)
            write, notice = honour_requests(write, stored.added)
            write.commit()
        return stored, notice

    def pass_over(self, service: Service, user: User) -> None:
        """Stores nothing of the user's words, now or when they are sent again."""
        with resuming(service, user) as write:
            write.tombstones.update({message.tombstone: None for message in self._questions()})
            write.commit()

    def _last_id(self, latest: list[Message], is_stored: bool) -> str:
        """The same words are a retry, unless the conversation has moved on since they were first said."""
        own, texts = self._ids[-1], [message.content.strip() for message in latest]
        place = next((place for place, message in enumerate(latest) if message.role == "user"), None)
        if place is None:
            return own
        last, has_moved_on = latest[place], self._before in (None, texts[0])
        # The client may have trimmed the history differently when it first asked.
        is_same_place = self._before is None or (not has_moved_on and self._before in texts[place + 1 :])
        if last.id.startswith(own) or (is_same_place and texts[place] == _as_stored(self.said[-1].text)):
            return last.id
        return f"{own}-{digest(last.id)[:8]}" if is_stored and has_moved_on and not self._is_a_later_step else own

    def _questions(self) -> list[Message]:
        return [
            self._message(id, "user", said.text, name=said.name) for id, said in zip(self._ids, self.said, strict=True)
        ]

    def _turn(self, service: Service, reply: str | None, shown: Sequence[Candidate]) -> Turn:
        messages = self._questions()
        if reply:
            reply_id = digest(self._ids[-1] if self._ids else "", _as_stored(reply))
            messages.append(self._message(reply_id, "assistant", reply, sensitive=draws_on_sensitive(reply, shown)))
        facts = [fact.row for fact in facts_among(shown)]
        return Turn(self._caller.user_id, self._session_id, messages, service.profile, shown=facts)

    def _message(self, id: str, role: str, text: str, **fields: object) -> Message:
        content = clip(text, MAX_MESSAGE_BYTES)
        return new_message(self._session_id, self._agent_id, id=id, role=role, content=content, **fields)


def _id(spoken: list[Spoken], index: int) -> str:
    """What came before tells one "yes" from the next. For an opening, the day does."""
    text = _as_stored(spoken[index].text)
    if index == 0:
        return digest(utc_now().date().isoformat(), "user", text)
    repeats = list(pairwise(spoken[:index])).count((spoken[index - 1], spoken[index]))
    return digest(_as_stored(spoken[index - 1].text), "user", text, repeats)


def _as_stored(text: str) -> str:
    """Ids are made of this, so that none can confirm a guess at a secret."""
    return mask_secrets(without_context(text)).strip()
