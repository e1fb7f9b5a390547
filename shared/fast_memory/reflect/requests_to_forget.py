"""The requests to forget that the patterns are not sure of, and that the extracting model ties to a fact.

The model says which fact a sentence is about, be it as an echo or as an ending. It does not say whether the sentence
asks to forget that fact, so the user's own words have to sound like it too.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from fast_memory.facts.resolution import Decision, Observation, rejected
from fast_memory.facts.slots import Proposed
from fast_memory.forget.in_conversation import honour_found_request
from fast_memory.mentions.sources import find_quote
from fast_memory.records.rows import Memory, Message
from fast_memory.reflect.echoes import Echoes
from fast_memory.store.write import Write
from fast_memory.text.forgetting import possible_requests
from fast_memory.text.sentences import Span, overlaps

_PART_OF_A_REQUEST = "it comes from a request to forget"


class _Request(NamedTuple):
    message: Message
    span: Span

    def is_quoted_by(self, fact: Memory) -> bool:
        quotes = (source.quote for source in fact.sources if source.message_name == self.message.full_id)
        return any(overlaps(self.span, place) for quote in quotes for place in find_quote(quote, self.message.content))

    def covers(self, message: Message, span: Span) -> bool:
        return message.full_id == self.message.full_id and overlaps(self.span, span)


class RequestsToForget:
    """Store only what is `allowed`, and then `honour` them."""

    def __init__(self, messages: list[Message], echoes: Echoes, proposed: Proposed) -> None:
        self._echoes, self._proposed = echoes, proposed
        self._observations = [item for item in proposed if isinstance(item, Observation)]
        asking = (message for message in messages if message.role == "user" and not message.flagged)
        possible = (_Request(message, span) for message in asking for span in possible_requests(message.content))
        self._found = [(request, ids) for request in possible if (ids := set(self._meant_by(request)))]

    @property
    def allowed(self) -> Proposed:
        """A request neither ends its fact nor is news, which would keep what it asks to have forgotten."""
        return [
            rejected(_PART_OF_A_REQUEST, item.memory)
            if isinstance(item, Observation) and any(request.is_quoted_by(item.memory) for request, _ in self._found)
            else item
            for item in self._proposed
        ]

    def honour(self, write: Write, decisions: list[Decision]) -> Write:
        """Returns the write to go on with."""
        stored_as = {
            item.memory.id: decision.memory.id
            for item, decision in zip(self._proposed, decisions, strict=True)
            if isinstance(item, Observation) and decision.memory
        }
        for request, ids in self._found:
            write = honour_found_request(write, request.message, request.span, {stored_as.get(id, id) for id in ids})
        return write

    def _meant_by(self, request: _Request) -> Iterator[str]:
        """The ids of known and of proposed facts."""
        echoes = self._echoes
        stated = [item.memory for item in self._observations if not request.is_quoted_by(item.memory)]
        pointed_out = [*echoes.of_known(), *((fact, echo) for fact in stated for echo in echoes.of_new(fact))]
        yield from (fact.id for fact, (message, _, span) in pointed_out if request.covers(message, span))
        endings = (item.memory for item in self._observations if item.ends and request.is_quoted_by(item.memory))
        for ending, fact in product(endings, [*echoes.known.facts, *stated]):
            if fact.slot == ending.slot or (ending.key and fact.fact_key == ending.fact_key):
                yield fact.id
