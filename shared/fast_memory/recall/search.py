"""Finds a user's candidates for a query, in two round trips with the embedder's call between them.

The first brings a few bytes on each of the user's passages and the query's posting lists, and Python ranks them all.
The second brings the text and the vectors of the shortlist. Nothing about a user is kept in the process.
No transaction is open during the call, so the second also checks that nothing has changed. If something has, the
search is made again within one snapshot.

A question that describes someone may take two more in between: see second_step.py.
The scope's spaces are searched as if they were the user's own: see owners.py.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from fast_memory.adapters.meanwhile import meanwhile
from fast_memory.adapters.postgres import Transaction
from fast_memory.limits import MAX_ITEMS
from fast_memory.recall.candidates import Candidate, MessageCandidate, facts_among, messages_among
from fast_memory.recall.changed import interval_of_change, lift_changed
from fast_memory.recall.conversation import Conversation, ConversationReader
from fast_memory.recall.embedding import Embedding
from fast_memory.recall.fetching import Fetch, read_vectors
from fast_memory.recall.overview import Overview
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.relatives import lift_relatives
from fast_memory.recall.second_step import take_second_step
from fast_memory.recall.truth import respect_ties, true_facts
from fast_memory.recall.unchanged import Changed, WhileUnchanged
from fast_memory.recall.waiting import Waiting
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import LAST_POSITION, User, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import in_zone
from fast_memory.service import Service
from fast_memory.store.index.vectors import pack

if TYPE_CHECKING:  # these import numpy, which a cached answer does without
    from fast_memory.recall.ranking.scoring import Scored
    from fast_memory.recall.ranking.shortlist import Demand

READ_BEFORE_THE_CALL = 4_096  # positions. A larger owner is read while the embedder works


@dataclass
class Found:
    user: User | None
    candidates: list[Candidate] = field(default_factory=list)  # best first
    pinned: int = 0
    is_complete: bool = True  # a longer shortlist would hold nothing more
    withheld: int = 0  # on the shortlist, and outside the scope
    conversation: Conversation = field(default_factory=Conversation)
    must_show: int = 0  # it did without a vector, which is right only if this many items are shown: all
    lacks_vectors: bool = False  # some passages still wait for theirs, so the same search may soon find more
    owners: list[User] = field(default_factory=list)  # the user and the spaces, as far as they exist


@dataclass
class Search:
    """`before` is the position of the question itself, and `spare` how many candidates the caller may pass over."""

    service: Service
    options: RecallOptions
    query: Query
    embedding: Embedding
    now: datetime
    before: int = LAST_POSITION
    spare: int = 0
    matches_only: bool = False

    def within(self, scope: Scope) -> Found:
        if self.query.by_meaning and not self.embedding.was_called:
            with suppress(Changed):
                return self._around_the_call(self._overview(scope))
        self.query.by_meaning &= not self.embedding.degraded
        return self._in_one_snapshot(self._overview(scope))

    def _overview(self, scope: Scope) -> Overview:
        session_id = self.options.session_id
        present = ConversationReader(self.service, scope, session_id, self.before) if session_id else None
        return Overview(self.service, scope, self.query, self.now, present, with_related_words=not self.matches_only)

    def _around_the_call(self, overview: Overview) -> Found:
        waiting = Waiting(self.service, overview.owners, self.embedding)
        with self.service.database.transaction(snapshot=True) as transaction:
            transaction.commit(*overview.reads, overview.scan(READ_BEFORE_THE_CALL), waiting.read)
        later = WhileUnchanged(self.service.database, overview.owners)

        is_large = any(user.next_position > READ_BEFORE_THE_CALL for _, user, _ in overview.owners.existing())

        def work_on_the_words() -> object:
            if is_large:
                later.run(overview.scan())
            return overview.is_empty or overview.words

        if is_large or self._needs_a_vector(overview):
            with meanwhile(work_on_the_words):
                waiting.embed()
        if self.embedding.degraded:
            raise Changed  # a search by words alone reads other things
        later.saves = waiting.saves()
        return self._rank_and_fetch(overview, waiting, later)

    def _in_one_snapshot(self, overview: Overview) -> Found:
        """It uses the vectors that have been made, and makes none."""
        waiting = Waiting(self.service, overview.owners, self.embedding) if self.query.by_meaning else None
        with self.service.database.transaction(snapshot=True) as transaction:
            transaction.run(*overview.reads, overview.scan(), waiting.read if waiting else None)
            return self._rank_and_fetch(overview, waiting, transaction)

    def _needs_a_vector(self, overview: Overview) -> bool:
        if overview.is_empty:
            return False
        from fast_memory.recall.ranking.shortlist import may_all_fit, none_needs_a_match

        if self.embedding.is_required or not may_all_fit(overview.corpus, self._demand()):
            return True
        return not none_needs_a_match(overview.corpus, overview.words)

    def _demand(self) -> "Demand":
        from fast_memory.recall.ranking.shortlist import Demand

        return Demand(self.options.budget_tokens, self.options.limit or MAX_ITEMS, self.spare)

    def _rank_and_fetch(
        self, overview: Overview, waiting: Waiting | None, database: Transaction | WhileUnchanged
    ) -> Found:
        query, options, now, matches_only = self.query, self.options, self.now, self.matches_only
        scope, owners = overview.scope, overview.owners
        found = Found(owners.user.result, conversation=overview.conversation)
        found.owners = [user for _, user, _ in owners.existing()]
        if overview.is_empty:
            return found
        from fast_memory.recall.ranking.meaning import Meaning
        from fast_memory.recall.ranking.scoring import Ranking

        zone, corpus = zone_of(found.user, options.timezone), overview.corpus
        query.at, query.session_id = asked_at(options, zone, now), options.session_id
        meaning, fresh = None, waiting.vectors() if waiting else {}
        if query.by_meaning and not self.embedding.was_called:
            found.must_show = len(corpus.traits)
        elif waiting and (vector := self.embedding.vector_of(query.text)):
            found.lacks_vectors = not waiting.are_all_embedded
            meaning = Meaning(vector, corpus.distances(vector, fresh))
        ranking = Ranking(query, corpus, overview.words, meaning)

        def fetch_anchors(memories: list[int], messages: list[int]) -> list[Candidate]:
            anchors = Fetch(owners, scope, now, memories, messages)
            database.run(*anchors.reads)
            return _showable([*anchors.candidates(zone).values()], scope, query, now)

        if query.describes and not matches_only:
            take_second_step(database.run, owners, query, ranking, fetch_anchors)
        shortlist, unextracted = ranking.shortlist(self._demand()), overview.unextracted
        messages, passages = list(unextracted.union(shortlist.messages)), shortlist.passages
        with_sources = [] if matches_only or corpus.memories == len(corpus.traits) else shortlist.leading_memories
        with_siblings = [] if matches_only else shortlist.keyed_leaders
        changed_in = interval_of_change(query) if scope.history and not matches_only and query.asks_changes else None
        fetch = Fetch(owners, scope, now, shortlist.memories, messages, with_sources, with_siblings, changed_in)
        stored = read_vectors(self.service, owners, passages, meaning.dimensions) if meaning and passages else None
        database.commit(*fetch.reads, stored)

        fetched = fetch.candidates(zone)
        for position in overview.in_the_prompt:
            fetched.pop(position, None)
        for position in unextracted.intersection(fetched):
            fetched[position].unextracted = True
        vectors = zip(passages, stored.result, strict=True) if stored else ()
        refined = ranking.refine([pack(fresh[at])[1] if at in fresh else old for at, old in vectors], options.explain)
        scored = _scored(fetched, refined, options, matches_only)
        if not matches_only:
            lift_relatives(scored)
        if changed_in:
            lift_changed(scored, changed_in)
        found.candidates = _showable(scored, scope, query, now)
        found.pinned, found.is_complete = ranking.pinned_count, shortlist.is_complete
        found.withheld = len(set(shortlist.messages) - {item.position for item in found.candidates})
        return found


def _showable(candidates: list[Candidate], scope: Scope, query: Query, now: datetime) -> list[Candidate]:
    """Best first, and without what is withheld or no longer true."""
    asked, at = set(query.terms) - query.vague, scope.as_of or now
    episodes = [item for item in messages_among(candidates) if respect_ties(item, asked, at, scope.history)]
    return sorted([*true_facts(facts_among(candidates)), *episodes], key=lambda item: -item.score)


def asked_at(options: RecallOptions, zone: ZoneInfo, now: datetime) -> datetime:
    return in_zone(options.at or options.as_of or now, zone).astimezone(zone)


def _scored(
    fetched: dict[int, Candidate], ranked: "list[Scored]", options: RecallOptions, matches_only: bool
) -> list[Candidate]:
    candidates = []
    for scored in ranked:
        if item := fetched.pop(scored.owner, None):
            item.score, item.signals = scored.score, scored.signals
            item.relevant, item.supports = scored.relevant, scored.supports
            if scored.is_loose and not matches_only and _may_be_sensitive(item):
                item.relevant = False
            candidates.append(item)
    for item in fetched.values():  # not on the shortlist: unextracted messages, and the relatives of its facts
        item.relevant, item.signals = False, {} if options.explain else None
        candidates.append(item)
    return candidates


def _may_be_sensitive(item: Candidate) -> bool:
    return item.row["sensitive"] or (isinstance(item, MessageCandidate) and any(tie.sensitive for tie in item.ties))
