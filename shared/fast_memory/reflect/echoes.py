"""The assistant's sentences that give a fact away in other words, as the extracting model points them out.

"Congratulations on the baby!" shares no word with "I'm pregnant", so only a reader can tie the two.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from fast_memory.mentions.finding import NEXT_MESSAGES, find_quote
from fast_memory.records.rows import Memory, Message
from fast_memory.text.phrases import words_of
from fast_memory.text.sentences import Span, overlaps, sentences


@dataclass(frozen=True)
class Echoes:
    messages: list[Message] = field(default_factory=list)
    pointed_out: list[list[str]] = field(default_factory=list)  # a fact's quote, then the assistant's words

    def of(self, proposed: Memory) -> Iterator[tuple[Message, Span]]:
        quote = words_of(proposed.quote or "")
        its_own = (group[1:] for group in self.pointed_out if group and words_of(group[0]) == quote)
        for words in (words for group in its_own for words in group):
            for reply in self._replies_to(proposed):
                if found := find_quote(words, reply.content):
                    yield from ((reply, span) for span in sentences(reply.content) if overlaps(span, found[0]))
                    break  # words that several replies have mean the first

    def _replies_to(self, proposed: Memory) -> Iterator[Message]:
        stating = {source.message_id for source in proposed.sources}
        for place, message in enumerate(self.messages):
            if message.id in stating:
                following = self.messages[place + 1 : place + 1 + NEXT_MESSAGES]
                yield from (reply for reply in following if reply.role == "assistant")
