"""Puts together what a model should be shown about a user, within a budget."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from fast_memory import observability
from fast_memory.catalog.versions import Version, version_in_use
from fast_memory.conversations.schedule import ask_for_summary
from fast_memory.conversations.window import WINDOW_MESSAGES
from fast_memory.knowledge.entries import Said
from fast_memory.mentions.view import GAP
from fast_memory.recall.budget import choose
from fast_memory.recall.candidates import Candidate, MemoryCandidate, MessageCandidate, facts_among, messages_among
from fast_memory.recall.context import render
from fast_memory.recall.conversation import Conversation
from fast_memory.recall.core import within_the_core
from fast_memory.recall.embedding import Embedding
from fast_memory.recall.entries import Question, choose_entries, label_readings
from fast_memory.recall.follow_up import says_nothing_alone, with_what_it_follows
from fast_memory.recall.framing import Mark
from fast_memory.recall.merging import merge
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.search import Found, Search, asked_at
from fast_memory.recall.shared import side_by_side, with_shared, without_outranked
from fast_memory.recall.tense import asks_about_the_past
from fast_memory.recall.without_a_vector import a_vector_may_change, uses_the_scores, vector_for_the_catalog
from fast_memory.recall.worth import worth_showing
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import LAST_POSITION, User, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import in_zone, utc_now
from fast_memory.replies import Degraded, Entry, Usage
from fast_memory.service import Service
from fast_memory.store.users import read_user

_SECOND_LOOK = 300  # further candidates of each kind, when the first were mostly duplicates or could not be shown
_READ_FOR_TENSE = 1_000  # characters, at the end of a long query
_MOST_IDS_LOGGED = 100


@dataclass
class Recollection:
    user: User | None
    today: str
    items: list[Candidate]
    context: str
    entries: list[Entry]
    unknown_keys: list[str]
    pinned_overflow: int
    conversation: Conversation
    version: Version | None  # of the catalog
    degraded: list[Degraded] = field(default_factory=list)
    lacks_vectors: bool = False  # see Found
    usage: Usage | None = None  # of the model call that wrote its searches
    searched: tuple[Scope, Search] | None = None  # a briefing searches nothing

    @property
    def facts(self) -> list[MemoryCandidate]:
        return facts_among(self.items)

    @property
    def marks(self) -> list[Mark]:
        texts = [self.context, *(message.content for message in self.conversation.window)]
        seen: dict[Mark, bool] = {
            "shared": any(item.origin for item in self.items),
            "ranges": any(fact.has_range_label for fact in self.facts),
            "gaps": any(GAP in text for text in texts),
        }
        return [mark for mark, is_seen in seen.items() if is_seen]

    @property
    def messages(self) -> list[MessageCandidate]:
        return messages_among(self.items)


def today(user: User | None, options: RecallOptions, now: datetime) -> str:
    return asked_at(options, zone_of(user, options.timezone), now).date().isoformat()


def recollect(
    service: Service,
    scope: Scope,
    options: RecallOptions,
    text: str,
    *,
    before: int = LAST_POSITION,
    already_said: frozenset[str] = frozenset(),
    history: bool | None = None,
    matches_only: bool = False,
    searches: Sequence[str] = (),
    earlier: Sequence[Said] = (),
    with_catalog: bool = True,
) -> Recollection:
    """`before` is the position of the question itself, and `already_said` what the prompt holds anyway.

    Unless `history` says whether to recall earlier values, the question does. `matches_only` is for a caller who acts
    on the matches: nothing is added for being related to one, and none is left out for repeating another.
    The results of further `searches` share the budget.

    `earlier` is the conversation so far, from a caller who holds it. Raises Interrupted if the catalog is replaced,
    or a forget lands while it is searched.
    """
    started, now = time.perf_counter(), utc_now()
    question = Question(text)
    text = with_what_it_follows(service, scope, text, earlier, options.session_id, before)
    is_required = matches_only or bool(searches) or uses_the_scores(service, scope, options)
    embedding = Embedding(service, [text, *searches], is_required=is_required)
    query, *further = (
        Query(one, now, embedding.covers(one) and not says_nothing_alone(one)) for one in (text, *searches)
    )
    scope = at_the_time_asked(service, scope, options)
    if history is None:
        history = asks_about_the_past(text[-_READ_FOR_TENSE:]) or query.names_a_past_day
    scope = replace(scope, history=history)

    search = Search(service, options, query, embedding, now, before, matches_only=matches_only)

    def look_for(query: Query, spare: int) -> Found:
        return with_shared(service, scope, options, now, replace(search, query=query, spare=spare).within)

    spare = min(len(already_said), WINDOW_MESSAGES)
    while True:  # at most three looks: without a vector, with one, and with a longer shortlist
        found = merge(look_for(query, spare=spare), [look_for(other, spare=0) for other in further])
        words = [term for one in (query, *further) for term in one.telling_terms]
        version = consult_catalog(service, found) if with_catalog else None
        worthwhile = found.candidates if matches_only else worth_showing(found.candidates, query.terms)
        worthwhile = side_by_side(worthwhile) if scope.spaces else worthwhile
        wanted = [item for item in worthwhile if _scores_enough(item, options)]
        candidates = [
            item for item in wanted if isinstance(item, MemoryCandidate) or item.row["content"] not in already_said
        ]
        offered = candidates if matches_only else within_the_core(candidates, query)
        choice = choose(offered, options.budget_tokens, options.limit, words)
        not_shown = found.withheld + len(found.candidates) - len(worthwhile) + len(wanted) - len(candidates)
        passed_over = choice.duplicates + max(0, not_shown - spare)
        has_enough = found.is_complete or passed_over <= (0 if choice.has_room else len(choice.items))
        if a_vector_may_change(found, choice.items, len(wanted) - len(candidates), version, question):
            embedding.is_required = True
        elif further or has_enough or spare == _SECOND_LOOK:
            break
        else:
            spare = _SECOND_LOOK

    if options.session_id and found.conversation.wants_summary:
        service.database.run(ask_for_summary(scope.user_id, options.session_id, now), durable=False)
        service.queue.wake(scope.user_id)
    items = without_outranked(choice.items, candidates) if scope.spaces else choice.items
    question.vector = partial(vector_for_the_catalog, service, embedding, text, found) if query.by_meaning else None
    question.earlier = earlier or found.conversation.before(question.text)
    recollection = assemble(service, options, found, items, now, version, question)
    recollection.degraded, recollection.lacks_vectors = embedding.degraded, found.lacks_vectors
    recollection.searched = scope, search
    observability.count("RecallMilliseconds", round((time.perf_counter() - started) * 1000, 2))
    return recollection


def consult_catalog(service: Service, found: Found) -> Version:
    """Labels the readings, and returns the version that the rest of the request must keep to."""
    version = version_in_use(service, found.user)
    label_readings(facts_among(found.candidates), version.catalog, service.profile)
    return version


def assemble(
    service: Service,
    options: RecallOptions,
    found: Found,
    items: list[Candidate],
    now: datetime,
    version: Version | None,
    question: Question,
) -> Recollection:
    """The chosen items with their catalog entries."""
    facts = facts_among(items)
    keys = [*options.knowledge_keys, *question.keys]
    entries, unknown = choose_entries(service, version, keys, question, items) if version else ([], [])
    overflow = found.pinned - sum(fact.is_pinned for fact in facts)
    observability.note(memory_ids=[fact.row["id"] for fact in facts[:_MOST_IDS_LOGGED]], items=len(items))
    day = today(found.user, options, now)
    return Recollection(found.user, day, items, render(items), entries, unknown, overflow, found.conversation, version)


def at_the_time_asked(service: Service, scope: Scope, options: RecallOptions) -> Scope:
    """The user's zone costs a round trip, so it is fetched only for an `as_of` that has no offset."""
    if options.as_of is None:
        return scope
    user = None if options.as_of.tzinfo or options.timezone else service.database.get(read_user(scope.user_id))
    return replace(scope, as_of=min(utc_now(), in_zone(options.as_of, zone_of(user, options.timezone))))


def _scores_enough(item: Candidate, options: RecallOptions) -> bool:
    return options.min_score is None or item.score >= options.min_score or item.comes_first
