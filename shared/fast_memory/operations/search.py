"""Finds a user's candidates for a query, in two round trips that see one moment.

The first brings a few bytes on each of the user's passages and the query's posting lists, and Python ranks them all.
The second brings the text and the vectors of the shortlist. Nothing about a user is kept in the process.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from fast_memory import deadline, observability
from fast_memory.domain.context import Candidate, memory_candidate, message_candidate
from fast_memory.domain.entries import label_of
from fast_memory.domain.fields import clip
from fast_memory.domain.records import User, in_zone, zone_of
from fast_memory.domain.requests import RecallOptions
from fast_memory.errors import Unavailable
from fast_memory.operations.embed import FOREGROUND_SECONDS, model_tag
from fast_memory.operations.indexing import BLOCK_SIZE
from fast_memory.replies import Degraded
from fast_memory.search.vectors import pack
from fast_memory.service import Service
from fast_memory.sql import Rows, Statement, sql

_EMBEDDED_QUERY_BYTES = 4_000


@dataclass
class Found:
    user: User | None
    further: list[Rows]
    degraded: list[Degraded] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    pinned: int = 0


def filters(options: RecallOptions) -> dict[str, Any]:
    metadata = to_json(options.metadata) if options.metadata else None
    return {
        "categories": options.categories or None,
        "metadata": metadata,
        "include_sensitive": options.include_sensitive,
    }


def search(
    service: Service,
    user_id: str,
    options: RecallOptions,
    text: str,
    now: datetime,
    *further: Statement,
    episodes: bool = True,
    every_agent: bool = False,
) -> Found:
    """`further` reads travel with the first round trip."""
    from fast_memory.search.ranking import Query, Ranking  # numpy, which a cached answer does without

    vector, degraded = _embed_query(service, text)
    query = Query(text, now, vector)
    scope = {"user_id": user_id, "agent_id": options.agent_id, "every_agent": every_agent, "now": now}
    reads = [
        sql("users.state", user_id=user_id, now=now),
        sql("recall.scan", **scope, model=service.embedding_model, signs=pack(vector)[0] if vector else None),
        sql("recall.postings", user_id=user_id, block_size=BLOCK_SIZE, terms=query.terms),
        sql("recall.undistilled", user_id=user_id),
    ]
    if filtered := bool(options.categories or options.metadata or not options.include_sensitive or not episodes):
        reads.append(sql("recall.allowed", user_id=user_id, episodes=episodes, **filters(options)))

    with service.database.transaction(snapshot=True) as transaction:
        read = transaction.run(*reads, *further)
        user, (traits, distances) = read[0].first(User), read[1]
        found = Found(user, read[len(reads) :], degraded, query.terms)
        if not traits:
            return found
        zone = zone_of(user, options.timezone)
        if options.at or zone.key != "UTC":
            query = Query(text, (in_zone(options.at, zone) if options.at else now).astimezone(zone), vector)
        postings: dict[str, list[int]] = defaultdict(list)
        for term, positions in read[2].value() or ():
            postings[term] += positions
        allowed = (read[4].value() or []) if filtered else None
        readings = service.profile.budgets.series_readings
        ranking = Ranking(
            query, traits, distances if vector else None, postings, allowed=allowed, series_readings=readings
        )
        shortlist = ranking.shortlist(options.budget_tokens, options.limit)
        undistilled = set(read[3].value() or ())
        if allowed is not None:
            undistilled.intersection_update(allowed)
        fetch = {"user_id": user_id, "positions": shortlist}
        vectors, memories, messages = transaction.commit(
            sql("recall.vectors", user_id=user_id, positions=shortlist if vector else [], model_tag=model_tag(service)),
            sql("recall.memories", **fetch),
            sql("recall.messages", user_id=user_id, positions=shortlist + list(undistilled)),
        )

    rows = {row["position"]: row for rows in (memories, messages) for row in rows.value() or ()}
    scores = ranking.refine({at: v for at, v in zip(shortlist, vectors, strict=False) if v}, options.explain)
    for scored in scores:
        if row := rows.pop(scored.owner, None):
            if scored.is_memory:
                candidate = memory_candidate(row, zone, label_of(row, service.knowledge))
            else:
                candidate = message_candidate(row, zone, now)
            candidate.score, candidate.relevant, candidate.signals = scored.score, scored.relevant, scored.signals
            found.candidates.append(candidate)
    for row in rows.values():  # undistilled, and not on the shortlist
        found.candidates.append(candidate := message_candidate(row, zone, now))
        candidate.relevant, candidate.signals = False, {} if options.explain else None
    for candidate in found.candidates:
        candidate.undistilled = candidate.position in undistilled
    found.pinned = ranking.pinned_count
    return found


def _embed_query(service: Service, text: str) -> tuple[bytes | None, list[Degraded]]:
    if service.embedder is None or not text.strip():
        return None, []
    try:
        with deadline.within(FOREGROUND_SECONDS):
            return service.embedder.embed([clip(text.strip(), _EMBEDDED_QUERY_BYTES)])[0], []
    except Unavailable as error:
        observability.note_error(error)
        return None, ["embeddings"]
