""" "Forget what I said about ...": what matches is hidden at once, and erased a day later.

The words may match more than the user meant, so until then the owner can restore it from the review list.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import compress, product
from typing import NamedTuple

from fast_memory.adapters.statements import SqlFile
from fast_memory.facts.comparison import tells_the_same
from fast_memory.forget.log import log_hidden
from fast_memory.forget.targets import with_earlier_versions
from fast_memory.forget.topic import Said, Topic, names_others
from fast_memory.limits import MAX_CONTENT_CHARS, MAX_MESSAGE_BYTES, clip
from fast_memory.mentions.candidates import Candidates
from fast_memory.mentions.finding import as_tie
from fast_memory.mentions.reads import index_lookup, read_around, read_tied
from fast_memory.mentions.searching import ties_near_sources
from fast_memory.recall.framing import forget_notice
from fast_memory.records.ids import digest, new_id
from fast_memory.records.rows import ASKED_TO_FORGET, ONLY_SENTENCES, Memory, Message, Source
from fast_memory.records.scope import Scope
from fast_memory.records.ties import DOUBTFUL
from fast_memory.store.index.changes import searchable_text
from fast_memory.store.memories import read_memories, read_versions
from fast_memory.store.messages import read_latest
from fast_memory.store.write import Write
from fast_memory.text.comparing import plain
from fast_memory.text.forgetting import ForgetWish, wishes_to_forget
from fast_memory.text.sentences import Span, clauses, overlaps, sentences

_sql = SqlFile(__file__)
_GRACE = timedelta(days=1)
_CLOCK_SLACK = timedelta(hours=1)  # a caller may date its messages by its own clock
_STEM_LETTERS = 4
_MOST_FOLLOWED = 1_000  # the latest sentences, around which replies and echoes are looked for too


class Honoured(NamedTuple):
    write: Write  # to go on with
    notice: str | None  # for the model, if anything was asked


def honour_requests(write: Write, messages: Iterable[Message]) -> Honoured:
    """`messages` have been added to the write, or are stored."""
    found = None
    for message in messages:
        for wish in wishes_to_forget(message.content) if message.role == "user" else ():
            write = write.flushed()
            found = _Request(write, message, wish).hide() or bool(found)
    if found is None:
        return Honoured(write, None)
    return Honoured(log_hidden(write, write.now + _GRACE), forget_notice(found))


def honour_found_request(write: Write, message: Message, span: Span, fact_ids: set[str]) -> Write:
    """For a stored request whose facts the extracting model has named. Returns the write to go on with."""
    write = write.flushed()
    if not _Request(write, message, ForgetWish(span, "")).hide_named(fact_ids):
        return write
    return log_hidden(write, write.now + _GRACE)


class _Request:
    def __init__(self, write: Write, message: Message, wish: ForgetWish) -> None:
        self._write, self._message, self._wish = write, message, wish
        self._scope = Scope(write.user_id, message.agent_id, history=True)
        self._topic = Topic(wish.about, message.content[slice(*wish.span)])
        self._erase_at = write.now + _GRACE

    def hide(self) -> bool:
        """Whether anything matched."""
        facts, sentences_said = self._matching() if self._topic.words else self._just_said()
        self._hide(facts, sentences_said)
        return bool(facts or sentences_said)

    def hide_named(self, ids: set[str]) -> bool:
        """Whether any was the user's to ask for. The request has waited, and what was stated since then stays."""
        named = self._write.transaction.get(read_memories(self._scope, list(ids)))
        earlier = (fact for fact in named if fact.last_observed_at <= self._message.created_at)
        facts, _ = self._with_their_facts({fact.id for fact in earlier if self._is_theirs_to_ask_for(fact)}, [])
        if facts:
            self._hide(facts, [])
        return bool(facts)

    def _hide(self, facts: list[Memory], sentences_said: list[tuple[Message, Span]]) -> None:
        write, request = self._write, self._message
        for fact in facts:
            hide_fact(write, fact, self._erase_at)

        # The other sentences go with the first fact, or with a stand-in by which the owner can review them.
        current = [write.memories.changed[fact.id] for fact in facts if not fact.is_past]
        holder = next(filter(None, current), None) or stand_in(write, request, self._wish.span, self._erase_at)
        latest_first = sorted(sentences_said, key=lambda said: -said[0].position)
        followed = [*latest_first[:_MOST_FOLLOWED], (request, self._wish.span)]
        stated = [_as_if_stated(holder, *said) for said in followed]
        around = read_around(write.user_id, {fact.sources[0].message_name for fact in stated})
        ties = [(message, as_tie(holder, "request", span)) for message, span in latest_first[_MOST_FOLLOWED:]]
        for message, tie in ties_near_sources(stated, write.transaction.get(around)):
            ties.append((message, as_tie(holder, "reply" if tie.kind in DOUBTFUL else "request", tie.span)))
        for message, tie in sorted(ties, key=lambda tied: tied[1].ends):  # of two that start alike, the last stays
            write.ties.add(message, tie)

    def _matching(self) -> tuple[list[Memory], list[tuple[Message, Span]]]:
        write, words = self._write, self._topic.words
        stems = {word[: max(_STEM_LETTERS, len(word) - 2)] for word in words if len(word) >= _STEM_LETTERS}
        groups = [{word} for word in words]
        index = index_lookup(write.user, groups, stems)
        memories = _sql("memories", **self._scope.parameters, **index, now=write.now).all(Memory)
        candidates = Candidates(write.user, groups, stems)
        write.transaction.run(memories, candidates.read)
        theirs = filter(self._is_theirs_to_ask_for, memories.result)
        facts = [memory for memory in theirs if self._topic.may_be_in(_fact_as_said(memory).text)]
        messages = (m for page in candidates.pages(write.transaction, self._topic.sieve) for m in page.messages)
        earlier = [(message, span) for message in messages for span in self._possible_sentences(message)]
        meant = self._topic.among([*map(_fact_as_said, facts), *(_sentence_as_said(*said) for said in earlier)])
        said = [(m, part) for m, span in compress(earlier, meant[len(facts) :]) for part in self._parts(m, span)]
        return self._with_their_facts({fact.id for fact in compress(facts, meant)}, said)

    def _possible_sentences(self, message: Message) -> list[Span]:
        content, may_be_in = message.content, self._topic.may_be_in
        if not (self._came_before(message) and may_be_in(content)):
            return []
        return [(start, end) for start, end in sentences(content) if may_be_in(content[start:end])]

    def _is_theirs_to_ask_for(self, fact: Memory) -> bool:
        speaker = self._message.name
        is_anothers = speaker and fact.by_subject and plain(speaker) not in map(plain, [fact.subject, *fact.aliases])
        return min(fact.observed_at, fact.created_at) <= self._message.created_at + _CLOCK_SLACK and not is_anothers

    def _came_before(self, message: Message) -> bool:
        """An imported request does not reach what was said after it, nor one speaker's what another said."""
        request = self._message
        is_anothers = message.role == "user" and request.name and message.name not in (None, request.name)
        is_earlier = message.position < request.position and message.created_at <= request.created_at + _CLOCK_SLACK
        return is_earlier and message.agent_id in (None, request.agent_id) and not is_anothers

    def _parts(self, message: Message, sentence: Span) -> list[Span]:
        """The clauses that match, if any does alone."""
        parts = clauses(message.content, sentence)
        return [part for part in parts if self._topic.is_in(message.content[slice(*part)])] or [sentence]

    def _just_said(self) -> tuple[list[Memory], list[tuple[Message, Span]]]:
        request = self._message
        if before := [span for span in sentences(request.content) if span[1] <= self._wish.span[0]]:
            return self._with_their_facts(set(), [(request, span) for span in before])
        latest = read_latest(
            self._scope, request.session_id, limit=4, most_bytes=MAX_MESSAGE_BYTES, before=request.position
        )
        last = [message for message in self._write.transaction.get(latest) if message.role == "user"][:1]
        said = [(message, span) for message in last for span in sentences(message.content)]
        return self._with_their_facts({tie.memory_id for m in last for tie in m.ties if tie.kind == "source"}, said)

    def _with_their_facts(
        self, ids: set[str], said: list[tuple[Message, Span]]
    ) -> tuple[list[Memory], list[tuple[Message, Span]]]:
        """The facts with their earlier versions, and the sentences that are no fact's source."""
        write = self._write
        ids = ids | self._events_that_tell(ids)
        versions = write.memories.track(write.transaction.get(read_versions(write.user_id, list(ids)))) if ids else []
        facts = [m for m in with_earlier_versions(versions, ids) if m.source != "system" and m.status != "flagged"]
        loose = [
            (message, span)
            for message, span in said
            if not any(
                tie.kind == "source" and tie.memory_id in ids and overlaps(tie.span, span) for tie in message.ties
            )
        ]
        return facts, loose

    def _events_that_tell(self, ids: set[str]) -> set[str]:
        write = self._write
        tied = write.transaction.get(read_tied(write.user_id, ids)) if ids else []
        drawn = {tie.memory_id for message in tied for tie in message.ties if tie.kind == "source"}
        found = write.transaction.get(read_memories(self._scope, list(drawn))) if drawn - ids else []
        return {event.id for event, fact in product(found, found) if fact.id in ids and tells_the_same(event, fact)}


def _fact_as_said(fact: Memory) -> Said:
    origin = fact.sources[0].message_name if fact.sources else fact.id
    return Said(
        " ".join([*searchable_text(fact), fact.quote or ""]), bool(fact.subject and not fact.by_subject), origin
    )


def _sentence_as_said(message: Message, span: Span) -> Said:
    text = message.content[slice(*span)]
    return Said(text, names_others(text), message.full_id if message.role == "user" else None)


def hide_fact(write: Write, fact: Memory, erase_at: datetime) -> Memory:
    hidden = fact.but(erase_at=erase_at, updated_at=write.now)
    if not fact.is_past:  # out of its slot, so that the user can state it anew
        hidden = hidden.but(status="flagged", flag_reason=ASKED_TO_FORGET, slot=digest("to erase", fact.id))
    write.memories.save(hidden)
    return hidden


def stand_in(write: Write, message: Message, span: Span, erase_at: datetime, **fields: object) -> Memory:
    times = dict.fromkeys(("observed_at", "last_observed_at", "created_at", "updated_at"), write.now)
    held = {"status": "flagged", "flag_reason": ONLY_SENTENCES, "erase_at": erase_at, "slot": new_id()}
    memory = Memory.model_validate(times | held | {"content": "", "source": "extracted"} | fields)
    memory = _as_if_stated(memory, message, span)
    write.memories.save(memory)
    return memory


def _as_if_stated(holder: Memory, message: Message, span: Span) -> Memory:
    """A fact in the sentence's own words, by which to find its echoes."""
    sentence = clip(message.content[slice(*span)], MAX_CONTENT_CHARS)
    source = Source(session_id=message.session_id, message_id=message.id, quote=sentence)
    words = {
        "content": sentence,
        "quote": sentence,
        "sources": [source],
        "key": None,
        "value": None,
        "subject": None,
    }
    return holder.but(**words, flag_reason=ONLY_SENTENCES)
