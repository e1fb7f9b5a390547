"""Finds a user's candidates for a query, in two round trips that see one moment.

The first brings a few bytes on each of the user's passages and the query's posting lists, and Python ranks them all.
The second brings the text and the vectors of the shortlist. Nothing about a user is kept in the process.
A question that describes someone may take two more in between: see second_step.py.
The scope's spaces are searched as if they were the user's own: see owners.py.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from fast_memory import deadline, observability
from fast_memory.adapters.statements import Read, Rows, SqlFile
from fast_memory.errors import Unavailable
from fast_memory.limits import MAX_ITEMS, clip
from fast_memory.recall.budget import SELF_REPORT
from fast_memory.recall.candidates import Candidate, MessageCandidate, facts_among, messages_among
from fast_memory.recall.conversation import Conversation, ConversationReader
from fast_memory.recall.fetching import Fetch
from fast_memory.recall.owners import Owners, Scan
from fast_memory.recall.postings import neighbours_of, read_postings, read_related
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.relatives import lift_relatives
from fast_memory.recall.second_step import take_second_step
from fast_memory.recall.truth import respect_ties, true_facts
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import User, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import in_zone
from fast_memory.replies import Degraded
from fast_memory.service import Service
from fast_memory.store.index.embedding import FOREGROUND_SECONDS, model_tag
from fast_memory.store.index.vectors import signs_of

if TYPE_CHECKING:
    from fast_memory.recall.ranking.scoring import Scored

_sql = SqlFile(__file__)
_EMBEDDED_QUERY_BYTES = 4_000
_MORE_READINGS = 10  # times as many of a series, for a question about the past
_BITS_A_DIGIT = 4  # the signs are written in hexadecimal
_FLOAT_BYTES = 4
_LATIN = re.compile("[A-Za-z]")


@dataclass
class Found:
    user: User | None
    candidates: list[Candidate] = field(default_factory=list)  # best first
    pinned: int = 0
    is_complete: bool = True  # a longer shortlist would hold nothing more
    withheld: int = 0  # on the shortlist, and outside the scope
    conversation: Conversation = field(default_factory=Conversation)


def understand_queries(service: Service, texts: list[str], now: datetime) -> tuple[list[Query], list[Degraded]]:
    """In one call to the embedder."""
    readable = [text for text in texts if _can_be_embedded(service, text)]
    vectors: dict[str, bytes] = {}
    degraded: list[Degraded] = []
    if service.embedder and readable:
        try:
            with deadline.within(FOREGROUND_SECONDS):
                embedded = service.embedder.embed([clip(text.strip(), _EMBEDDED_QUERY_BYTES) for text in readable])
            vectors = dict(zip(readable, embedded, strict=True))
        except Unavailable as error:
            observability.note_error(error)
            degraded = ["embeddings"]
    return [Query(text, now, vectors.get(text)) for text in texts], degraded


def _can_be_embedded(service: Service, text: str) -> bool:
    # The local model reads English. To it all texts in another script are alike, so a sensitive one would always match.
    if service.embedding_model == "local" and not text.isascii():
        return len(_LATIN.findall(text[:400])) * 4 >= len(text[:400])
    return bool(text.strip())


def search(
    service: Service,
    scope: Scope,
    options: RecallOptions,
    query: Query,
    now: datetime,
    *,
    before: int,
    spare: int,
    matches_only: bool,
) -> Found:
    """`before` is the position of the question itself, and `spare` how many candidates the caller may pass over."""
    # These import numpy, which a cached answer does without.
    from fast_memory.recall.ranking.corpus import Corpus
    from fast_memory.recall.ranking.scoring import Ranking
    from fast_memory.recall.ranking.shortlist import Demand

    owners = Owners(scope, now)
    user = owners.user
    scan = owners.scan(lambda owner: _read_scan(service, owner, query, now))
    postings = owners.postings(lambda owner: read_postings(owner.user_id, query))
    neighbours = [] if matches_only else neighbours_of(query)
    related = owners.lists(lambda owner: read_related(owner.user_id, neighbours)) if neighbours else None
    waiting = owners.positions(_read_unextracted)
    allowed = owners.positions(_read_allowed) if scope.is_narrow else None
    present = ConversationReader(service, scope, options.session_id, before) if options.session_id else None

    with service.database.transaction(snapshot=True) as transaction:
        transaction.run(user, scan, postings, related, waiting, allowed, *(present.reads if present else ()))
        found = Found(user.result, conversation=present.conversation if present else Conversation())
        if not scan.result.traits:
            return found
        zone = zone_of(user.result, options.timezone)
        query.at, query.session_id = asked_at(options, zone, now), options.session_id
        in_the_prompt = present.positions if present else []
        corpus = Corpus(
            scan.result.traits,
            scan.result.distances if query.vector else None,
            service.profile.budgets.series_readings * (_MORE_READINGS if scope.history else 1),
            allowed.result if allowed else None,
            in_the_prompt,
        )
        lists, query.forms, firm = postings.result
        neighbours_said = zip(neighbours, related.result, strict=True) if related else ()
        ranking = Ranking(query, corpus, lists, firm, {one: found for one, found in neighbours_said if found})

        def fetch_anchors(memories: list[int], messages: list[int]) -> list[Candidate]:
            anchors = Fetch(owners, scope, now, memories, messages)
            transaction.run(*anchors.reads)
            return _showable([*anchors.candidates(zone).values()], scope, query, now)

        if query.describes and not matches_only:
            take_second_step(transaction, owners, query, ranking, fetch_anchors)
        shortlist = ranking.shortlist(Demand(options.budget_tokens, options.limit or MAX_ITEMS, spare))
        unextracted = set(waiting.result).difference(in_the_prompt)
        messages = list(unextracted.union(shortlist.messages))
        with_sources = [] if matches_only or corpus.memories == len(corpus.traits) else shortlist.leading_memories
        with_siblings = [] if matches_only else shortlist.keyed_leaders
        fetch = Fetch(owners, scope, now, shortlist.memories, messages, with_sources, with_siblings)
        vectors = _read_vectors(service, owners, query, shortlist.passages)
        transaction.commit(*fetch.reads, vectors)

    fetched = fetch.candidates(zone)
    for position in in_the_prompt:
        fetched.pop(position, None)
    for position in unextracted.intersection(fetched):
        fetched[position].unextracted = True
    scored = _scored(fetched, ranking.refine(vectors.result if vectors else [], options.explain), options, matches_only)
    if not matches_only:
        lift_relatives(scored)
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


def _read_unextracted(scope: Scope) -> Read[list[int]]:
    return _sql("unextracted", user_id=scope.user_id, self_report=SELF_REPORT).reading(Rows.aggregate)


def _read_allowed(scope: Scope) -> Read[list[int]]:
    return _sql("allowed", **scope.parameters).reading(Rows.aggregate)


def _read_scan(service: Service, scope: Scope, query: Query, now: datetime) -> Read[Scan]:
    signs = bits = None
    if query.vector:
        signs = signs_of(query.vector)
        bits = _BITS_A_DIGIT * len(signs.removeprefix("x"))
    lasting_past = "-infinity" if scope.history else min(scope.as_of or now, now)  # past versions are expired passages
    scan = _sql(
        "scan", **scope.parameters, lasting_past=lasting_past, model=service.embedding_model, signs=signs, bits=bits
    )
    return scan.reading(Scan._make)


def _read_vectors(service: Service, owners: Owners, query: Query, positions: list[int]) -> Read[list[bytes]] | None:
    if not (query.vector and positions):
        return None
    model = {"model_tag": model_tag(service), "dimensions": len(query.vector) // _FLOAT_BYTES}

    def read(scope: Scope, own: list[int]) -> Read[list[bytes]]:
        return _sql("vectors", user_id=scope.user_id, positions=own, **model).reading(list)

    return owners.cells(read, positions)
