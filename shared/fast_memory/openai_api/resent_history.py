"""Which of a chat request's messages are new. Most clients send the history again each time, whole or trimmed.

Each reply that we give leaves a mark: a hash, which outlives a forget. All that comes before a marked reply has been
seen. What follows it gets ids from its own words, so a retry, a regeneration or a tool loop's next step repeats them.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import count, pairwise

from fast_memory.guards.secrets import mask_secrets
from fast_memory.openai_api.request import Spoken
from fast_memory.records.ids import digest
from fast_memory.records.rows import Message
from fast_memory.text.blocks import without_context

_MARKS_CHECKED = 3


@dataclass(frozen=True)
class Stored:
    """What the conversation already holds."""

    marks: set[str]
    recent: list[Message]  # newest first
    has_question: bool


class ResentHistory:
    def __init__(self, session_id: str, spoken: list[Spoken], ends_with_user: bool, today: date) -> None:
        self.session_id, self._spoken, self._today = session_id, spoken, today
        self._ends_with_user = ends_with_user
        self._question = max((index for index, said in enumerate(spoken) if said.role == "user"), default=-1)
        self._as_stored = cache(_as_stored)
        self._repeats = _count_repeats(pairwise(spoken))
        replies = [index for index, said in enumerate(spoken) if said.role == "assistant"]
        self.marks = {index: self.mark(spoken[index].text) for index in replies[-_MARKS_CHECKED:]}
        self.question_id = self._id(self._question) if self._question >= 0 else ""

    def mark(self, reply: str) -> str:
        return digest("reply", self.session_id, self._as_stored(reply))

    def as_usual(self) -> Stored:
        """What is stored if this is simply the next turn."""
        return Stored(set(self.marks.values()), [], has_question=False)

    def unseen(self, reply: str, stored: Stored) -> dict[str, Spoken]:
        """By id, with the reply last. Some of these ids may be stored already."""
        question_id = self._question_id(stored)
        ids = {
            index: question_id if index == self._question else self._id(index)
            for index in range(self._last_seen(stored) + 1, len(self._spoken))
        }
        messages = {id: self._spoken[index] for index, id in ids.items()}
        return messages | {digest(question_id, self._as_stored(reply)): Spoken("assistant", reply)}

    def _last_seen(self, stored: Stored) -> int:
        # Some clients reword our replies, so the stored text counts too. The question may well repeat an earlier one.
        texts = {(message.role, message.content.strip()) for message in stored.recent}
        for index in reversed(range(len(self._spoken))):
            role, text, _ = self._spoken[index]
            if self.marks.get(index) in stored.marks:
                return index
            if texts and index < self._question and (role, self._as_stored(text)) in texts:
                return index
        return -1

    def _question_id(self, stored: Stored) -> str:
        """The same words are a retry, unless the conversation has moved on since they were first said."""
        place = next((place for place, message in enumerate(stored.recent) if message.role == "user"), None)
        if place is None or self._question < 0:
            return self.question_id
        last, texts = stored.recent[place], [message.content.strip() for message in stored.recent]
        before = self._text(self._question - 1) if self._question else None
        moved_on = before in (None, texts[0])
        # The client may have trimmed the history differently when it first asked.
        same_place = before is None or (not moved_on and before in texts[place + 1 :])
        if last.id.startswith(self.question_id) or (same_place and texts[place] == self._text(self._question)):
            return last.id
        if stored.has_question and self._ends_with_user and moved_on:
            return f"{self.question_id}-{digest(last.id)[:8]}"
        return self.question_id

    def _id(self, index: int) -> str:
        """What came before tells one "yes" from the next. For an opening, the day does."""
        said = self._spoken
        if index == 0:
            return digest(self._today.isoformat(), said[0].role, self._text(0))
        return digest(self._text(index - 1), said[index].role, self._text(index), self._repeats[index - 1])

    def _text(self, index: int) -> str:
        return self._as_stored(self._spoken[index].text)


def _count_repeats(items: Iterable[Hashable]) -> list[int]:
    """For each, how many times it has come up before."""
    counters: dict[Hashable, count[int]] = defaultdict(count)
    return [next(counters[item]) for item in items]


def _as_stored(text: str) -> str:
    """Hashes are made of this too, so that none can confirm a guess at a secret."""
    return mask_secrets(without_context(text)).strip()
