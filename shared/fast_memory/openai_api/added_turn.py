"""The turn that a chat request adds: the user's last words, and the reply. What comes before them is not stored.

Its ids come from its own words, so a retry, a regeneration or a tool loop's next step repeats them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from fast_memory.catalog.versions import StillInUse
from fast_memory.client.formats import last_run
from fast_memory.conversations.turn import StoredTurn, Turn, new_message, read_seen
from fast_memory.conversations.window import WINDOW_MESSAGES
from fast_memory.forget.in_conversation import honour_requests
from fast_memory.guards.secrets import mask_secrets
from fast_memory.limits import MAX_MESSAGE_BYTES, clip
from fast_memory.mentions.loans import Lent, ties_to_lent
from fast_memory.openai_api.request import ChatMessage, Spoken, spoken_in
from fast_memory.recall.candidates import Candidate, draws_on_sensitive, facts_among
from fast_memory.records.caller import Caller
from fast_memory.records.ids import digest
from fast_memory.records.rows import Message, User
from fast_memory.records.scope import Scope
from fast_memory.records.ties import Tie
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.messages import read_messages
from fast_memory.store.write import Write, resuming
from fast_memory.text.blocks import without_context


class AddedTurn:
    def __init__(
        self,
        caller: Caller,
        session_id: str,
        agent_id: str | None,
        messages: list[ChatMessage],
        *,
        follows: str | None = None,
    ) -> None:
        """`follows` names the place in the conversation, for a request that sends no history."""
        self._caller, self.session_id, self._agent_id, self._follows = caller, session_id, agent_id, follows
        spoken = spoken_in(messages)
        start, end = last_run([said.role == "user" for said in spoken])
        self.said, self._history = spoken[start:end], spoken[:start]
        self.question_ids = [
            digest(follows, index, _as_stored(spoken[index].text)) if follows else _id(spoken, index)
            for index in range(start, end)
        ]
        self._said_before = _as_stored(spoken[end - 2].text) if end > 1 else None
        self._is_a_later_step = messages[-1]["role"] != "user"
        self.reply_id: str | None = None
        self.was_forgotten = False
        self.lent: list[Lent] = []  # what the reply may have from a space

    @contextmanager
    def storing(
        self, service: Service, user: User, reply: str | None, shown: Sequence[Candidate], catalog: StillInUse
    ) -> Iterator[tuple[Write, StoredTurn, str | None]]:
        """Commits on leaving. The text says what was done about a request to forget. Raises Interrupted."""
        turn = self._turn(service, reply, shown)
        last = self._questions()[-1:]
        earlier = read_messages(Scope.everything(user.user_id), [message.full_id for message in last])
        seen = read_seen(user.user_id, self.session_id, [(message.id, message.tombstone) for message in last])
        with resuming(service, user, *turn.reads, earlier, seen, catalog.read) as write:
            catalog.check()
            has_new_id = self._settle_last_id(turn.latest, is_stored=bool(earlier.result))
            # A reply repeats its question, so it is not stored where the question has been forgotten.
            self.was_forgotten = not has_new_id and bool(seen.result) and not earlier.result
            if has_new_id or self.was_forgotten:
                turn = self._turn(service, None if self.was_forgotten else reply, shown)
                write.transaction.run(*turn.reads)
            stored = turn.store(write)
            write, notice = honour_requests(write, stored.added)
            yield write, stored, notice
            write.commit()

    def pass_over(self, write: Write) -> None:
        """Stores nothing of the user's words, now or when they are sent again."""
        write.tombstones.update({message.tombstone: None for message in self._questions()})

    def loans_in(self, text: str) -> list[Tie]:
        """For text that is kept apart from the messages: one for each item of a space that it repeats."""
        lent = [item._replace(is_the_answer=False) for item in self.lent]
        ties = ties_to_lent(self._message("", "assistant", text), next(reversed(self._questions()), None), lent)
        return list({(tie.space, tie.memory_id): tie for tie in ties}.values())

    def history(self) -> list[Message]:
        """The last messages before the question, under the ids that they have if they were stored."""
        messages = []
        question_id = ""
        for index in range(max(0, len(self._history) - WINDOW_MESSAGES), len(self._history)):
            said = self._history[index]
            if said.role == "user":
                question_id = _id(self._history, index)
            id = question_id if said.role == "user" else _reply_id(question_id, said.text)
            messages.append(self._message(id, said.role, without_context(said.text)))
        return messages

    def _settle_last_id(self, latest: list[Message], *, is_stored: bool) -> bool:
        """Holds the last question's id against the stored conversation. Returns whether that changed it."""
        if self._follows or not self.question_ids:
            return False
        proposed = self.question_ids[-1]
        self.question_ids[-1] = self._last_id(latest, is_stored)
        return self.question_ids[-1] != proposed

    def _last_id(self, latest: list[Message], is_stored: bool) -> str:
        """The same words are a retry, unless the conversation has moved on since they were first said.

        `latest` is the end of the stored conversation, newest first.
        """
        own_id, said_before = self.question_ids[-1], self._said_before
        texts = [message.content.strip() for message in latest]
        place = next((place for place, message in enumerate(latest) if message.role == "user"), None)
        if place is None:
            return own_id
        last_question = latest[place]
        has_moved_on = said_before in (None, texts[0])
        # The client may have trimmed the history differently when it first asked.
        is_same_place = said_before is None or (not has_moved_on and said_before in texts[place + 1 :])
        has_same_words = texts[place] == _as_stored(self.said[-1].text)
        if last_question.id.startswith(own_id) or (is_same_place and has_same_words):
            return last_question.id
        is_said_anew = is_stored and has_moved_on and not self._is_a_later_step
        return f"{own_id}-{digest(last_question.id)[:8]}" if is_said_anew else own_id

    def _questions(self) -> list[Message]:
        return [
            self._message(id, "user", said.text, name=said.name)
            for id, said in zip(self.question_ids, self.said, strict=True)
        ]

    def _turn(self, service: Service, reply: str | None, shown: Sequence[Candidate]) -> Turn:
        messages = self._questions()
        self.reply_id = None
        if reply:
            answers = self.question_ids[-1] if self.question_ids else self._follows
            self.reply_id = _reply_id(answers or "", reply)
            is_sensitive = draws_on_sensitive(reply, shown)
            messages.append(self._message(self.reply_id, "assistant", reply, sensitive=is_sensitive))
        facts = [fact.row for fact in facts_among(shown) if not fact.origin]
        return Turn(self._caller.user_id, self.session_id, messages, service.profile, shown=facts, lent=self.lent)

    def _message(self, id: str, role: str, text: str, **fields: object) -> Message:
        content = clip(text, MAX_MESSAGE_BYTES)
        return new_message(self.session_id, self._agent_id, id=id, role=role, content=content, **fields)


def _id(spoken: list[Spoken], index: int) -> str:
    """What came before tells one "yes" from the next. For an opening, the day does."""
    text = _as_stored(spoken[index].text)
    if index == 0:
        return digest(utc_now().date().isoformat(), "user", text)
    repeats = list(pairwise(spoken[:index])).count((spoken[index - 1], spoken[index]))
    return digest(_as_stored(spoken[index - 1].text), "user", text, repeats)


def _reply_id(question_id: str, reply: str) -> str:
    return digest(question_id, _as_stored(reply))


def _as_stored(text: str) -> str:
    """Ids are made of this, so that none can confirm a guess at a secret."""
    return mask_secrets(without_context(text)).strip()
