"""The sentences that give a fact away in other words, as the extracting model points them out.

"Congratulations on the baby!" and "Is brie safe in my first trimester?" share no word with "I'm pregnant", so only a
reader can tie them to it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import dropwhile

from fast_memory.mentions.sources import find_quote
from fast_memory.records.rows import Memory, Message
from fast_memory.records.ties import TieKind
from fast_memory.reflect.known import Known
from fast_memory.text.phrases import words_of
from fast_memory.text.sentences import Span, clauses, overlaps, sentences
from fast_memory.text.terms import terms

Echo = tuple[Message, TieKind, Span]


@dataclass(frozen=True)
class Echoes:
    messages: list[Message] = field(default_factory=list)
    pointed_out: list[list[str]] = field(default_factory=list)  # a fact's quote or key, then the other words
    known: Known = field(default_factory=Known)

    def of_new(self, proposed: Memory) -> Iterator[Echo]:
        """From its source on. Words that several messages have mean the first."""
        stating = {source.message_id for source in proposed.sources}
        since_source = list(dropwhile(lambda message: message.id not in stating, self.messages))
        quote = words_of(proposed.quote or "")
        for name, *others in filter(None, self.pointed_out):
            if words_of(name) == quote or (name == proposed.key and not self.known.by_name(name)):
                yield from _located(others, since_source)

    def of_known(self) -> Iterator[tuple[Memory, Echo]]:
        """Of the facts that the model was shown, as they were then."""
        for name, *others in filter(None, self.pointed_out):
            if fact := self.known.by_name(name):
                yield from ((fact, echo) for echo in _located(others, self.messages))


def _located(pointed_out: Iterable[str], messages: list[Message]) -> Iterator[Echo]:
    for words in filter(terms, pointed_out):
        found = ((message, place) for message in messages for place in find_quote(words, message.content))
        if first := next(found, None):
            yield from _around(*first)


def _around(message: Message, place: Span) -> Iterator[Echo]:
    """A reply's whole sentence, but only the user's clause: the rest of theirs may be worth keeping."""
    for sentence in sentences(message.content):
        if message.role == "user":
            parts = (part for part in clauses(message.content, sentence) if overlaps(part, place))
            yield from ((message, "paraphrase", part) for part in parts)
        elif overlaps(sentence, place):
            yield message, "aside", sentence
