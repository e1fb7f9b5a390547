"""The requests to forget that the patterns are not sure of, and that the extracting model ties to a fact.

The model says which fact a sentence is about, be it as an echo or as an ending. It does not say whether the sentence
asks to forget that fact, so the user's own words have to sound like it too.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from fast_memory.facts.resolution import Decision, Observation, rejected
from fast_memory.facts.slots import Proposed
from fast_memory.forget.in_conversation import honour_found_request
from fast_memory.mentions.sources import find_quote
from fast_memory.records.rows import Memory, Message
from fast_memory.reflect.echoes import Echoes
from fast_memory.reflect.work_in_hand import may_be_an_edit
from fast_memory.store.write import Write
from fast_memory.text.forgetting import only_orders_a_detail_deleted, possible_requests
from fast_memory.text.sentences import Span, overlaps, sentences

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

    def __init__(
        self, messages: list[Message], echoes: Echoes, proposed: Proposed, before: Callable[[Message], list[Message]]
    ) -> None:
        """`before` reads the recent messages that came before one."""
        self._echoes, self._proposed, self._before = echoes, proposed, before
        self._observations = [item for item in proposed if isinstance(item, Observation)]
        asking = (message for message in messages if message.role == "user" and not message.flagged)
        possible = (found for message in asking for found in self._requests_in(message))
        self._found = [(request, {fact.id for fact in facts}) for request, facts in possible if facts]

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

    def _requests_in(self, message: Message) -> Iterator[tuple[_Request, list[Memory]]]:
        for span in possible_requests(message.content):
            request = _Request(message, span)
            yield request, list(self._meant_by(request))
        if only_orders_a_detail_deleted(message.content):
            request, recent = _Request(message, sentences(message.content)[0]), self._before(message)
            own = (fact for fact in self._meant_by(request) if fact.by_subject or not fact.subject)
            yield request, [fact for fact in own if not may_be_an_edit(fact, recent)]

    def _meant_by(self, request: _Request) -> Iterator[Memory]:
        """Known and proposed facts."""
        echoes = self._echoes
        stated = [item.memory for item in self._observations if not request.is_quoted_by(item.memory)]
        pointed_out = [*echoes.of_known(), *((fact, echo) for fact in stated for echo in echoes.of_new(fact))]
        yield from (fact for fact, (message, _, span) in pointed_out if request.covers(message, span))
        endings = (item.memory for item in self._observations if item.ends and request.is_quoted_by(item.memory))
        for ending, fact in product(endings, [*echoes.known.facts, *stated]):
            if fact.slot == ending.slot or (ending.key and fact.fact_key == ending.fact_key):
                yield fact
