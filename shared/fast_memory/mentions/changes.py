"""Keeps ties in step with one write: finds the new ones, and passes each change of a fact on to those that it has."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic_core import to_json

from fast_memory.adapters.postgres import Transaction
from fast_memory.adapters.statements import SqlFile, Statement
from fast_memory.mentions.candidates import Candidates, candidates_for, sieve_for
from fast_memory.mentions.finding import NEXT_MESSAGES, Finder, passed_on
from fast_memory.mentions.progress import Progress
from fast_memory.mentions.reads import read_around
from fast_memory.mentions.searching import places_by_cue, ties_elsewhere, ties_near_sources
from fast_memory.mentions.term_index import TermIndex
from fast_memory.mentions.wording import Wording
from fast_memory.records.rows import Memory, Message, User
from fast_memory.records.ties import Tie, TieKind
from fast_memory.text.comparing import plain
from fast_memory.text.forgetting import likely_requests
from fast_memory.text.sentences import is_question
from fast_memory.text.terms import terms

MemoryChange = tuple[Memory | None, Memory | None]  # before and after

_sql = SqlFile(__file__)


class NewMessages(NamedTuple):
    """What one write adds to one conversation."""

    messages: list[Message]
    earlier: list[Message]  # the last few that it held, oldest first
    facts: list[Memory]  # see `read_facts_at_hand`
    shown: Collection[str]  # the ids of the facts in the prompt of the last message


class TieChanges:
    def __init__(self, transaction: Transaction, user: User, now: datetime) -> None:
        self._transaction, self._user, self._now = transaction, user, now
        self.first_uncommitted = user.next_position
        self._conversations: list[NewMessages] = []
        self._came_with_messages: set[str] = set()
        self._afresh: dict[str, Memory] = {}
        self._starts: dict[str, int] = {}  # by fact, the position before which its ties are known
        self._heirs: set[str] = set()
        self._earlier_steps: list[Statement] = []
        self._found: dict[tuple[int, str, str, int], Tie] = {}

    def add_messages(self, new: NewMessages) -> None:
        self._conversations.append(new)

    def came_with_messages(self, facts: Iterable[Memory]) -> None:
        """A caller sent these facts together with the new messages, which may well state them."""
        self._came_with_messages.update(fact.id for fact in facts)

    def find_afresh(self, fact: Memory) -> None:
        """Looks for all of its ties, although it has not changed or is not stored."""
        self._afresh[fact.id] = fact

    def find_since_stored(self, fact: Memory) -> None:
        """The same for a stored fact, but without the earlier messages if it has been looked for in those."""
        self.find_afresh(fact)
        is_as_first_stored = fact.updated_at == fact.created_at and fact.times_observed == 1
        if fact.watch and is_as_first_stored:
            self._starts[fact.id] = fact.position

    def add(self, message: Message, tie: Tie) -> None:
        self._found[message.position, tie.memory_id, tie.kind, tie.starts] = tie

    def move(self, old_id: str, version: Memory) -> None:
        """Gives one memory's ties to another that this write saves, such as the version that keeps its old words."""
        self._earlier_steps.append(_sql("move", user_id=self._user.user_id, old_id=old_id, new_id=version.id))
        self._heirs.add(version.id)

    def drop(self, memory_ids: list[str], *, kind: TieKind | None = None) -> None:
        self._earlier_steps.append(_sql("drop", user_id=self._user.user_id, ids=memory_ids, kind=kind))

    def find(self, changes: Sequence[MemoryChange], current: dict[str, Memory | None]) -> dict[str, bool]:
        """`current` has the changed memories by id. Returns, for those with new quotes, whether any is untied."""
        added = [message for new in self._conversations for message in new.messages]
        sourced = [after for before, after in changes if after and _has_new_sources(before, after)]
        far_reaching = [after for before, after in changes if after and _reaches_further(before, after)]
        sourced += [
            fact for fact in self._afresh.values() if fact.sources and (fact.untied or not fact.has_expired(self._now))
        ]
        far_reaching += [fact for fact in self._afresh.values() if fact.reaches_far]

        known = {(before.id, source) for before, _ in changes if before for source in before.sources}
        names = {s.message_name for f in sourced for s in f.sources if (f.id, s) not in known or f.id in self._afresh}
        has_text = self._user.has_messages or bool(added)
        wordings = [Wording(fact) for fact in far_reaching if has_text and not fact.is_only_its_sentences]
        stored = names - {message.full_id for message in added}
        around = read_around(self._user.user_id, stored) if stored and self._user.has_messages else None
        searches = self._searches(wordings) if self._user.has_messages else []
        if around or searches:
            self._transaction.run(around, *(candidates.read for _, candidates in searches))

        nearby = [*(around.result if around else ()), *added]
        near_sources = list(ties_near_sources(sourced, nearby))
        self._keep(near_sources)
        for sought, candidates in searches:
            self._search(sought, candidates)
        self._keep(ties_elsewhere(wordings, added))
        for new in self._conversations:
            self._read_new_messages(new, current)
        tied = {(tie.memory_id, message.full_id) for message, tie in near_sources if tie.kind == "source"}
        tied |= {
            (before.id, s.message_name) for before, _ in changes if before and not before.untied for s in before.sources
        }
        quoted = [*sourced, *(after for before, after in changes if after and after.quote and not after.sources)]
        return {f.id: not f.sources or any((f.id, s.message_name) not in tied for s in f.sources) for f in quoted}

    def statements(self, changes: Sequence[MemoryChange]) -> Iterator[Statement]:
        """To run after the rows are written."""
        user_id = self._user.user_id
        yield from self._earlier_steps
        if self._found:
            rows = [tie.model_dump() | {"position": position} for (position, *_), tie in self._found.items()]
            yield _sql("insert", user_id=user_id, rows=to_json(rows))
        if not (self._user.has_messages or self._found):
            return
        changed = [
            after
            for before, after in changes
            if after and (after.id in self._heirs or (before and passed_on(before) != passed_on(after)))
        ]
        if changed:
            yield _sql("follow", user_id=user_id, rows=to_json([passed_on(fact) | {"id": fact.id} for fact in changed]))
        ended = [fact for fact in changed if fact.is_past and fact.outdated_at]
        if ended:
            ends = [{"slot": fact.slot, "outdated_at": fact.outdated_at} for fact in ended]
            yield _sql("follow_earlier_wordings", user_id=user_id, rows=to_json(ends))
            values = [str(fact.value).lower() for fact in ended if fact.value is not None and terms(str(fact.value))]
            yield _sql("outdate_summaries", user_id=user_id, values=values, now=self._now)
        by_id = {after.id: after for _, after in changes if after}
        if back := [new for old, new in changes if new and _returns(old, new, by_id.get(new.supersedes or ""))]:
            rows = [{"slot": fact.slot, "value": str(fact.value), "since": fact.observed_at} for fact in back]
            yield _sql("hold_again", user_id=user_id, rows=to_json(rows))
        marked = {tie.memory_id for tie in self._found.values() if tie.is_a_mark}
        if marked := marked | {fact.id for fact in changed if fact.outdated_at or fact.is_restricted}:
            yield _sql("check_summaries", user_id=user_id, ids=list(marked))

    @property
    def are_visible(self) -> bool:
        return any(tie.is_a_mark for tie in self._found.values())

    def _keep(self, found: Iterable[tuple[Message, Tie]]) -> None:
        for message, tie in found:
            self.add(message, tie)

    def _searches(self, wordings: list[Wording]) -> list[tuple[list[Wording], Candidates]]:
        everywhere = [wording for wording in wordings if wording.fact.id not in self._starts]
        later = [wording for wording in wordings if wording.fact.id in self._starts]
        searches = (everywhere, 0), (later, min(self._starts.values(), default=0))
        return [(sought, candidates_for(self._user, sought, start=start)) for sought, start in searches if sought]

    def _search(self, wordings: list[Wording], candidates: Candidates) -> None:
        progress = Progress(self._transaction, self._user, wordings, only_sure=False)
        if not candidates.are_few:
            progress.resume(self.first_uncommitted, candidates.start)
        sieve = sieve_for(wordings, TermIndex.possible_ties)
        pages = candidates.pages(self._transaction, sieve, is_skipped=lambda position: position in progress.searched)
        for _, ties in progress.search(pages):
            self._keep(ties)

    def _read_new_messages(self, new: NewMessages, current: dict[str, Memory | None]) -> None:
        facts = {fact.id: current.get(fact.id, fact) for fact in new.facts}
        facts |= {id: current[id] for id in self._came_with_messages if id in current}
        if not facts:
            return
        recent = {tie.memory_id for message in new.earlier for tie in message.ties}
        places = places_by_cue(new.messages)
        said = {term for message in new.messages for term in terms(message.content)}
        names = {message.full_id for message in new.messages}
        for fact in filter(None, facts.values()):
            came_with = fact.id in self._came_with_messages
            is_near = came_with or fact.id in recent or fact.id in new.shown
            is_at_hand = is_near or fact.is_restricted
            if not (is_at_hand or _may_be_stated(fact, said)):
                continue
            wording = Wording(fact)
            is_drawn_from_them = any(source.message_name in names for source in fact.sources)
            if not (is_near or is_drawn_from_them or fact.is_delicate or wording.has_enough_words(said)):
                continue
            finder = Finder(wording)
            if is_at_hand:
                cued = (place for cue in wording.value_cues for place in places[cue])
                wanted = {place + step for place in cued for step in range(NEXT_MESSAGES)}
            else:  # it has ended, and only a plain statement of it matters
                wanted = set(places[wording.cue or ""])
            if fact.id in recent or fact.id in new.shown:
                wanted.update(range(NEXT_MESSAGES), [len(new.messages) - 1])
            for message in new.earlier:
                finder.pass_over(message)
            for place in sorted(place for place in wanted if 0 <= place < len(new.messages)):
                message = new.messages[place]
                was_shown = fact.id in new.shown and message is new.messages[-1]
                found = finder.read(message, was_shown=was_shown, came_with=came_with)
                self._keep(tied for tied in found if not _is_stated_anew(fact, tied[0]))


def watched(fact: Memory) -> str | None:
    """The cue by which a new message finds this fact. A restricted one must be found, so its cue is marked apart."""
    cue = Wording(fact).cue if fact.reaches_far else None
    return f"!{cue}" if cue and fact.is_restricted else cue


def _may_be_stated(fact: Memory, said: set[str]) -> bool:
    """A quick test before the slow one: a plain statement has at least half of the fact's words, or of its quote's."""
    wordings = (set(terms(text)) for text in (fact.content, fact.quote) if text)
    return any(2 * len(words & said) >= len(words) for words in wordings)


def _is_stated_anew(fact: Memory, message: Message) -> bool:
    """What a user has asked to forget, they may tell again."""
    if fact.erase_at is None or message.role != "user":
        return False
    return not (is_question(message.content) or likely_requests(message.content))


def _has_new_sources(before: Memory | None, after: Memory) -> bool:
    known = {source.message_name for source in before.sources} if before else set()
    return any(source.message_name not in known for source in after.sources) or (
        before is not None and len(after.sources) > len(before.sources)
    )


def _reaches_further(before: Memory | None, after: Memory) -> bool:
    """Whether sentences far from its sources now have to be withheld, or outdated."""

    def restriction(fact: Memory) -> object:
        return fact.sensitive, fact.agent_id, fact.erase_at, fact.value, fact.content

    is_newly_restricted = after.is_restricted and (before is None or restriction(before) != restriction(after))
    return is_newly_restricted or bool(after.outdated_at and not (before and before.outdated_at))


def _returns(before: Memory | None, after: Memory, replaced: Memory | None) -> bool:
    """Whether it may be a value that its key has had before."""
    is_new_state = before is None and after.status == "active" and after.key and not (after.is_event or after.series)
    return bool(
        is_new_state and after.value is not None and not (replaced and plain(replaced.value) == plain(after.value))
    )
