"""Finds the ties of many facts in many messages, reading only those that may have one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from fast_memory.mentions.finding import NEXT_MESSAGES, Finder, as_tie
from fast_memory.mentions.parsing import Parsed
from fast_memory.mentions.reading import read_clauses
from fast_memory.mentions.term_index import TermIndex
from fast_memory.mentions.wording import Strength, Wording, cues_in
from fast_memory.records.rows import Memory, Message, MessageName
from fast_memory.records.ties import Tie
from fast_memory.text.forgetting import is_about_memory, likely_requests, request_span
from fast_memory.text.sentences import Span, overlaps, sentences
from fast_memory.text.terms import terms


def ties_near_sources(facts: Sequence[Memory], messages: list[Message]) -> Iterator[tuple[Message, Tie]]:
    """`messages` has each source with its neighbours."""
    ordered = sorted(messages, key=_place)
    places = {message.full_id: place for place, message in enumerate(ordered)}
    quotes = defaultdict(list)
    for cited in (source for fact in facts for source in fact.sources):
        quotes[cited.message_name].append(cited.quote)
    for fact in facts:
        stating = sorted({places[s.message_name] for s in fact.sources if s.message_name in places})
        wording = Wording(fact) if stating else None
        for place in stating:
            assert wording
            source, finder = ordered[place], Finder(wording)
            run = [
                m for m in ordered[max(0, place - 1) : place + NEXT_MESSAGES + 1] if m.session_id == source.session_id
            ]
            for message in run:
                if message.position < source.position:
                    finder.pass_over(message.but(ties=[]))
                else:
                    yield from finder.read(message, other_quotes=quotes[message.full_id])


def ties_of_requests(
    wordings: Sequence[Wording], messages: list[Message], asking: Collection[MessageName]
) -> Iterator[tuple[Message, Tie]]:
    """In a request to forget and the replies to it, any word of the fact is the fact."""
    for _, conversation in groupby(sorted(messages, key=_place), key=lambda message: message.session_id):
        is_asked = False
        for message in conversation:
            is_asked = message.full_id in asking or (is_asked and message.role == "assistant")
            for wording in wordings if is_asked else ():
                for clause in read_clauses(wording, message):
                    is_named = clause.mention and clause.mention.strength != Strength.ANOTHER_THING
                    is_on_topic = (
                        clause.topic and clause.about == "same" and not _follows_a_request(clause.span, message)
                    )
                    if clause.about != "other" and (is_named or is_on_topic or clause.states):
                        yield message, as_tie(wording.fact, "elsewhere", clause.span)


def ties_of_likely_requests(wordings: Sequence[Wording], latest: list[Message]) -> Iterator[tuple[Message, Tie]]:
    """Just before a forget, "erase what I said about my worries" means the fact, unless it was found to mean another.

    If it does mean another, what goes is still something that the user asked to have forgotten.
    """
    for message in latest:
        for span in likely_requests(message.content):
            said = message.content[slice(*span)]
            is_taken = any(tie.kind == "request" and tie.fact_key and overlaps(tie.span, span) for tie in message.ties)
            for wording in wordings:
                shares_a_word = wording.topic_in(said) or wording.is_in(said) or wording.names & set(terms(said))
                if shares_a_word or (is_about_memory(said) and not is_taken):
                    yield message, as_tie(wording.fact, "elsewhere", span)


def _follows_a_request(clause: Span, message: Message) -> bool:
    whole = next(sentence for sentence in sentences(message.content) if overlaps(sentence, clause))
    return not overlaps(clause, request_span(message.content, whole))


def _place(message: Message) -> tuple[str, int]:
    return message.session_id, message.position


def ties_elsewhere(
    wordings: Sequence[Wording], messages: list[Message], index: TermIndex | None = None
) -> Iterator[tuple[Message, Tie]]:
    index, sought = index or TermIndex.of(messages if wordings else []), defaultdict(list)
    for wording in wordings:
        for position in index.possible_ties(wording):
            sought[position].append(wording)
    for message in messages:
        yield from ties_in(message, sought[message.position])


def ties_in(message: Message, wordings: Sequence[Wording]) -> Iterator[tuple[Message, Tie]]:
    if wordings:
        parsed = Parsed(message)
        for wording in wordings:
            yield from Finder(wording, everywhere=True).read_alone(parsed)


def places_by_cue(messages: list[Message]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for place, message in enumerate(messages):
        for cue in cues_in(message.content):
            places[cue].append(place)
    return places
