""" "Forget what I said about ...": what matches is hidden at once, and erased a day later.

The words may match more than the user meant, so until then the owner can restore it from the review list.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from fast_memory.adapters.statements import SqlFile
from fast_memory.conversations.requests_to_forget import ForgetWish, wishes_to_forget
from fast_memory.forget.log import log_hidden
from fast_memory.forget.targets import with_earlier_versions
from fast_memory.limits import MAX_CONTENT_CHARS, MAX_MESSAGE_BYTES, clip
from fast_memory.mentions.finding import as_tie
from fast_memory.mentions.reads import index_lookup, read_around, read_mentioning
from fast_memory.mentions.searching import ties_near_sources
from fast_memory.recall.framing import forget_notice
from fast_memory.records.ids import digest, new_id
from fast_memory.records.rows import ASKED_TO_FORGET, ONLY_SENTENCES, Memory, Message, Source
from fast_memory.records.scope import Scope
from fast_memory.records.ties import DOUBTFUL
from fast_memory.store.index.changes import searchable_text
from fast_memory.store.memories import read_versions
from fast_memory.store.messages import read_latest
from fast_memory.store.write import Write
from fast_memory.text.inflection import same_word
from fast_memory.text.sentences import Span, overlaps, sentences
from fast_memory.text.terms import spans, terms

_sql = SqlFile(__file__)
_GRACE = timedelta(days=1)
_ENOUGH = 0.6  # of the request's words
_STEM_LETTERS = 4
_FILLERS = frozenset(terms("thing stuff info information detail fact memory ever earlier today yesterday"))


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


class _Request:
    def __init__(self, write: Write, message: Message, wish: ForgetWish) -> None:
        self._write, self._message, self._wish = write, message, wish
        self._scope = Scope(write.user_id, message.agent_id, history=True)
        self._words = {term for _, _, term in spans(wish.about) if terms(term)} - _FILLERS
        self._names = self._words & _capitalised(message.content[slice(*wish.span)])
        self._erase_at = write.now + _GRACE

    def hide(self) -> bool:
        """Whether anything matched."""
        write, request = self._write, self._message
        facts, sentences_said = self._matching() if self._words else self._just_said()
        for fact in facts:
            hide_fact(write, fact, self._erase_at)

        # The other sentences go with the first fact, or with a stand-in by which the owner can review them.
        current = [write.memories.changed[fact.id] for fact in facts if not fact.is_past]
        holder = next(filter(None, current), None) or stand_in(write, request, self._wish.span, self._erase_at)
        stated = [_as_if_stated(holder, *said) for said in [*sentences_said, (request, self._wish.span)]]
        around = read_around(write.user_id, {fact.sources[0].message_name for fact in stated})
        for message, tie in ties_near_sources(stated, write.transaction.get(around)):
            write.ties.add(message, as_tie(holder, "reply" if tie.kind in DOUBTFUL else "request", tie.span))
        return bool(facts or sentences_said)

    def _matching(self) -> tuple[list[Memory], list[tuple[Message, Span]]]:
        write, words = self._write, self._words
        stems = {word[: max(_STEM_LETTERS, len(word) - 2)] for word in words if len(word) >= _STEM_LETTERS}
        groups = [{word} for word in words]
        index = index_lookup(write.user, groups, stems)
        memories = _sql("memories", **self._scope.parameters, **index, now=write.now).all(Memory)
        messages = read_mentioning(write.user, groups, stems)
        write.transaction.run(memories, messages)
        said = [
            (message, span)
            for message in messages.result
            if message.position < self._message.position and message.agent_id in (None, self._message.agent_id)
            for span in sentences(message.content)
            if self._matches(message.content[slice(*span)])
        ]
        named = (
            memory
            for memory in memories.result
            if self._matches(" ".join([*searchable_text(memory), memory.quote or ""]))
        )
        return self._with_their_facts({memory.id for memory in named}, said)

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

    def _matches(self, text: str) -> bool:
        held = set(terms(text))
        if not text.islower():  # a request about "Apple" leaves the apples alone
            held -= self._names - _capitalised(text, first_too=True)
        found = sum(word in held or any(same_word(word, other) for other in held) for word in self._words)
        return found >= _ENOUGH * len(self._words)


def _capitalised(text: str, *, first_too: bool = False) -> set[str]:
    words = spans(text) if first_too or not text.isupper() else []
    return {term for start, _, term in words[0 if first_too else 1 :] if text[start].isupper()}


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
