"""Works out what a forget must change besides its targets: the sentences tied to them, and what repeats those.

A sentence that only shares a word with a forgotten fact stays, and is listed as left.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from fast_memory.adapters.statements import Read, Rows, SqlFile
from fast_memory.facts.comparison import tells_the_same
from fast_memory.forget.plan import MOST_LISTED, Plan
from fast_memory.forget.search import Search, holds_a_value
from fast_memory.mentions.reading import read_clauses
from fast_memory.mentions.reads import read_around, read_last_said, read_tied
from fast_memory.mentions.searching import ties_elsewhere, ties_near_sources, ties_of_likely_requests, ties_of_requests
from fast_memory.mentions.view import blanked
from fast_memory.mentions.wording import Strength, Wording
from fast_memory.records.base import Record
from fast_memory.records.rows import Memory, Message, MessageName
from fast_memory.records.scope import Scope
from fast_memory.records.ties import DOUBTFUL, Tie
from fast_memory.store.memories import read_memories
from fast_memory.store.write import Write
from fast_memory.text.forgetting import likely_requests, wishes_to_forget
from fast_memory.text.phrases import BLANK, blank, cut_quote
from fast_memory.text.sentences import Span, merged, overlaps
from fast_memory.text.terms import spans, terms

_sql = SqlFile(__file__)
_PATTERN_LETTERS = 4
_READ_AT_ONCE = 500  # of the messages that may be left, since only the newest are listed


class _Summary(Record):
    session_id: str
    summary: str
    summary_through: int


def read_has_loose_text(user_id: str) -> Read[bool]:
    """A user who has none, and has never had a message, has nothing to redact."""
    return _sql("has_loose_text", user_id=user_id).reading(Rows.value)


def plan_redaction(write: Write, plan: Plan, asked_in: Sequence[MessageName] = ()) -> None:
    """Adds to the plan. `asked_in` are the user's messages that asked for this forget."""
    redaction = _Redaction(write, plan, asked_in)
    if same_news := redaction.events_in_the_same_words():
        plan.memories += same_news
        redaction = _Redaction(write, plan, asked_in)
    redaction.add_to_plan()


class _Redaction:
    def __init__(self, write: Write, plan: Plan, asked_in: Sequence[MessageName]) -> None:
        self._write, self._plan, self._ids, self._asked_in = write, plan, plan.memory_ids, asked_in
        self._wordings = {memory.id: Wording(memory) for memory in plan.memories}
        self._search = Search(write, list(self._wordings.values()), plan.messages)
        self._messages: dict[int, Message] = {}
        self._ties: dict[int, list[Tie]] = defaultdict(list)
        if write.user.has_messages:
            self._find_known_ties()

    def events_in_the_same_words(self) -> list[Memory]:
        write, facts_beside = self._write, defaultdict(list)
        for position, ties in self._ties.items():
            for mine, theirs in product(ties, self._messages[position].ties):
                is_one_source = mine.kind == theirs.kind == "source" and overlaps(mine.span, theirs.span)
                if is_one_source and mine.memory_id in self._wordings and theirs.memory_id not in self._ids:
                    facts_beside[theirs.memory_id].append(self._wordings[mine.memory_id].fact)
        if not facts_beside:
            return []
        others = write.transaction.get(read_memories(Scope.everything(write.user_id), list(facts_beside)))
        same = [event for event in others if any(tells_the_same(event, fact) for fact in facts_beside[event.id])]
        return write.memories.track(same)

    def add_to_plan(self) -> None:
        if self._write.user.has_messages:
            self._find_other_ties()
        self._read_what_repeats_them()
        plan, cuts, afterwards = self._plan, {}, []
        plan.progress = self._search.progress
        for position, message in sorted(self._messages.items()):
            if stretches := self._cuts(message):
                cuts[message.full_id] = message.content, stretches
                plan.cuts[message.full_id] = stretches
                plan.blanked.append((message, blanked(message, stretches)))
            afterwards.append(plan.blanked[-1][1] if stretches else self._messages[position])
        plan.left = list(islice(self._left(afterwards), MOST_LISTED))
        self._requote(cuts)
        plan.left_memories = [memory for memory in plan.requoted.values() if self._may_tell_it(memory)]
        plan.summaries = [summary.session_id for summary in self._summaries if self._is_affected(summary)]

    def _left(self, messages: list[Message]) -> Iterator[Message]:
        """Those that may still tell it, newest first."""
        for end in range(len(messages), 0, -_READ_AT_ONCE):
            latest = messages[max(0, end - _READ_AT_ONCE) : end]
            has_a_value = holds_a_value(list(self._wordings.values()), latest)
            yield from (
                message for message in reversed(latest) if self._may_hint_at_it(message) or has_a_value(message)
            )

    def _may_hint_at_it(self, message: Message) -> bool:
        """It replies to a source or asks to forget something, and that was not found to be about the fact."""
        if message.role == "user":
            return bool(likely_requests(message.content))
        ties = (tie for tie in message.ties if tie.kind == "reply" and tie.memory_id in self._ids)
        return message.position not in self._ties and any(ties) and bool(terms(message.content))

    def _may_tell_it(self, memory: Memory) -> bool:
        """It stays, although words that it was drawn from have gone."""
        is_current = not (memory.is_past or memory.has_expired(self._write.now))
        return is_current and any(BLANK in source.quote for source in memory.sources)

    def _find_known_ties(self) -> None:
        """Those that are stored, and those that lie around a source or among the latest messages."""
        write, plan, wordings = self._write, self._plan, list(self._wordings.values())
        untied = [memory for memory in plan.memories if memory.untied]
        names = [*self._asked_in, *(source.message_name for memory in untied for source in memory.sources)]
        tied = read_tied(write.user_id, self._ids, plan.fact_keys)
        around = self._around = read_around(write.user_id, names) if names else None
        latest = read_last_said(write.user_id) if wordings and not plan.messages else None
        write.transaction.run(tied, around, latest, self._search.read)
        for read in filter(None, (tied, around, latest)):
            self._add_messages(read.result)

        fact_keys, messages = set(plan.fact_keys), self._messages.values()
        self._keep((m, t) for m in messages for t in m.ties if t.memory_id in self._ids or t.fact_key in fact_keys)
        self._ids |= {tie.memory_id for ties in self._ties.values() for tie in ties}
        nearby = around.result if around else []
        plan.read_together = {message.position for message in nearby}
        self._keep(ties_near_sources(untied, nearby))
        self._keep(ties_of_likely_requests(wordings, latest.result if latest else []))

    def _find_other_ties(self) -> None:
        write, asked_in, around, wordings = self._write, self._asked_in, self._around, list(self._wordings.values())
        self._search.run(at_hand=list(self._messages.values()))
        self._add_messages(self._search.messages)
        self._keep(self._search.ties)

        asking = {message.full_id for message in self._messages.values() if _asks_to_forget(wordings, message)}
        if asking and not asking <= set(asked_in):
            around = read_around(write.user_id, asking.union(asked_in))
            self._add_messages(write.transaction.get(around))
        if around and (asking or asked_in):
            self._keep(ties_of_requests(wordings, around.result, asking.union(asked_in)))

    def _add_messages(self, messages: list[Message]) -> None:
        deleted = {message.position for message in self._plan.messages}
        self._messages |= {message.position: message for message in messages if message.position not in deleted}

    def _keep(self, found: Iterable[tuple[Message, Tie]]) -> None:
        for message, tie in found:
            if tie.kind not in DOUBTFUL and message.position in self._messages:
                self._ties[message.position].append(tie)

    def _read_what_repeats_them(self) -> None:
        write, plan = self._write, self._plan
        touched = [m for m in self._messages.values() if m.position in self._ties or m.position in self._search.quotes]
        ids = {tie.memory_id for message in touched for tie in message.ties if tie.kind == "source"} - self._ids
        patterns = list({pattern for wording in self._wordings.values() for pattern in _patterns(wording)})
        # Retention may have taken a message while its summary stayed.
        self._stated_in = {
            plan.session_id,
            *(source.session_id for memory in plan.memories for source in memory.sources),
        }
        sessions = {message.session_id for message in touched + plan.messages}.union(filter(None, self._stated_in))
        others = _sql("quoting", user_id=write.user_id, ids=list(ids), patterns=patterns).all(Memory)
        summaries = _sql("summaries", user_id=write.user_id, session_ids=list(sessions), patterns=patterns).all(
            _Summary
        )
        if patterns or sessions:
            write.transaction.run(others, summaries)
        found = write.memories.track(others.result) if patterns or sessions else []
        self._others = {memory.id: memory for memory in found if memory.id not in self._ids}
        self._summaries = summaries.result if patterns or sessions else []

    def _cuts(self, message: Message) -> list[Span]:
        cuts = [*self._search.quotes.get(message.position, ())]
        kept = [tie for tie in message.ties if tie.kind == "source" and tie.memory_id in self._others]
        kept = [tie for tie in kept if not self._others[tie.memory_id].is_only_its_sentences]
        for tie in self._ties.get(message.position, ()):
            sharing = [self._others[other.memory_id] for other in kept if overlaps(other.span, tie.span)]
            if tie.kind in ("source", "request", "paraphrase") or not sharing:
                cuts.append(tie.span)
            elif wording := self._wordings.get(tie.memory_id):
                cuts += _inside_anothers_source(wording, message, tie.span, sharing)
        return merged(cuts)

    def _requote(self, cuts: dict[MessageName, tuple[str, list[Span]]]) -> None:
        plan, wordings = self._plan, list(self._wordings.values())

        def cleaned(quote: str, memory: Memory, name: MessageName | None = None) -> str:
            if name in cuts:
                quote = cut_quote(quote, *cuts[name])
            if not memory.untied:
                return quote
            alone = Message(session_id="", role="user", content=quote, created_at=memory.created_at)
            return blank(quote, (t.span for _, t in ties_elsewhere(wordings, [alone]) if t.kind not in DOUBTFUL))

        for memory in (self._others | plan.requoted).values():
            sources = [s.but(quote=cleaned(s.quote, memory, s.message_name)) for s in memory.sources]
            quote = sources[0].quote if sources else memory.quote and cleaned(memory.quote, memory)
            if sources != memory.sources or (not sources and quote != memory.quote):
                plan.requoted[memory.id] = memory.but(sources=sources, quote=quote)

    def _is_affected(self, summary: _Summary) -> bool:
        changed = [*self._plan.messages, *(message for message, _ in self._plan.blanked)]
        return (
            summary.session_id in self._stated_in
            or any(m.session_id == summary.session_id and m.position <= summary.summary_through for m in changed)
            or any(wording.is_in(summary.summary) for wording in self._wordings.values())
        )


def _asks_to_forget(wordings: list[Wording], message: Message) -> bool:
    wishes = wishes_to_forget(message.content) if message.role == "user" else []
    return any(wording.is_in(message.content[slice(*wish.span)]) for wish in wishes for wording in wordings)


def _inside_anothers_source(wording: Wording, message: Message, span: Span, sharing: list[Memory]) -> Iterator[Span]:
    """A fact that stays rests on these words. Only the value goes, and only where it is no mere shared word."""
    is_theirs_too = any(wording.is_in(f"{fact.content} {fact.value}") for fact in sharing)
    for clause in read_clauses(wording, message):
        if (mention := clause.mention) and overlaps(clause.span, span):
            is_sure = clause.states or mention.strength >= Strength.UNUSUAL
            if mention.strength == Strength.IDENTIFIER or (is_sure and not is_theirs_too):
                yield mention.start, mention.end


def _patterns(wording: Wording) -> Iterator[str]:
    """For LIKE, to narrow down the texts that are not in the index."""
    for value in wording.values:
        for start, end, term in spans(value):
            if term.isdecimal():
                yield f"%{term[-2:]}%"
            elif terms(term) or end - start == len(value):
                yield from {f"%{word[:_PATTERN_LETTERS]}%" for word in (value[start:end].lower(), term)}
