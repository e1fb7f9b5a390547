"""Finds a user's candidates for a query, in two round trips that see one moment.

The first brings a few bytes on each of the user's passages and the query's posting lists, and Python ranks them all.
The second brings the text and the vectors of the shortlist. Nothing about a user is kept in the process.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from fast_memory import deadline, observability
from fast_memory.domain.budget import SELF_REPORT
from fast_memory.domain.context import Candidate, memory_candidate, message_candidate
from fast_memory.domain.entries import label_of
from fast_memory.domain.fields import MAX_ITEMS, clip
from fast_memory.domain.records import User, in_zone, zone_of
from fast_memory.domain.requests import RecallOptions
from fast_memory.errors import Unavailable
from fast_memory.operations.embed import FOREGROUND_SECONDS, model_tag
from fast_memory.operations.indexing import BLOCK_SIZE
from fast_memory.replies import Degraded
from fast_memory.search.query import Query
from fast_memory.search.vectors import pack
from fast_memory.service import Service
from fast_memory.sql import Rows, Statement, sql

_EMBEDDED_QUERY_BYTES = 4_000
_LATIN = re.compile("[A-Za-z]")
_OUTDATED_SHARE = 0.5  # of its score, for a message that states a value since replaced or expired


@dataclass
class Found:
    user: User | None
    candidates: list[Candidate] = field(default_factory=list)  # best first
    pinned: int = 0
    is_complete: bool = True  # a longer shortlist would hold nothing more


def filters(options: RecallOptions) -> dict[str, Any]:
    metadata = to_json(options.metadata) if options.metadata else None
    return {
        "categories": options.categories or None,
        "metadata": metadata,
        "include_sensitive": options.include_sensitive,
    }


def read_query(service: Service, text: str, now: datetime) -> tuple[Query, list[Degraded]]:
    # The local model reads English. To it all texts in another script are alike, so a sensitive one would always match.
    unreadable = (
        service.embedding_model == "local"
        and not text.isascii()
        and len(_LATIN.findall(text[:400])) * 4 < len(text[:400])
    )
    if service.embedder is None or unreadable or not text.strip():
        return Query(text, now), []
    try:
        with deadline.within(FOREGROUND_SECONDS):
            (vector,) = service.embedder.embed([clip(text.strip(), _EMBEDDED_QUERY_BYTES)])
    except Unavailable as error:
        observability.note_error(error)
        return Query(text, now), ["embeddings"]
    return Query(text, now, vector), []


def search(
    service: Service,
    user_id: str,
    options: RecallOptions,
    query: Query,
    now: datetime,
    *,
    further: Sequence[Statement],
    leave_out: Callable[[list[Rows]], Collection[int]],
    spare: int,
    episodes: bool,
    every_agent: bool,
) -> Found:
    """`further` reads travel with the first round trip, and `leave_out` names from them the messages not to rank.

    `spare` is how many candidates the caller expects to pass over.
    """
    # These import numpy, which a cached answer does without.
    from fast_memory.search.history import History
    from fast_memory.search.ranking import Ranking
    from fast_memory.search.shortlist import Demand

    signs = pack(query.vector)[0] if query.vector else None
    scope = {"user_id": user_id, "agent_id": options.agent_id, "every_agent": every_agent, "now": now}
    reads = [
        sql("users.state", user_id=user_id, now=now),
        sql("recall.scan", **scope, model=service.embedding_model, signs=signs, bits=signs and 4 * len(signs[1:])),
        sql("recall.postings", user_id=user_id, block_size=BLOCK_SIZE, terms=query.terms),
        sql("recall.undistilled", user_id=user_id, self_report=SELF_REPORT),
    ]
    if filtered := bool(options.categories or options.metadata or not options.include_sensitive or not episodes):
        reads.append(sql("recall.allowed", user_id=user_id, episodes=episodes, **filters(options)))

    with service.database.transaction(snapshot=True) as transaction:
        read = transaction.run(*reads, *further)
        user, (traits, distances), postings = read[0].first(User), read[1], read[2]
        left_out = leave_out(read[len(reads) :])
        if not traits:
            return Found(user)
        zone = zone_of(user, options.timezone)
        query.at = (in_zone(options.at, zone) if options.at else now).astimezone(zone)
        allowed = (read[4].value() or []) if filtered else None
        history = History(
            traits, distances if signs else None, service.profile.budgets.series_readings, allowed, left_out
        )
        ranking = Ranking(query, history, postings)
        shortlist = ranking.shortlist(Demand(options.budget_tokens, options.limit or MAX_ITEMS, spare))

        undistilled = set(read[3].value() or ()).difference(left_out)
        if allowed is not None:
            undistilled.intersection_update(allowed)
        wanted = {
            "recall.memories": shortlist.memories,
            "recall.messages": list(undistilled.union(shortlist.messages)),
            "recall.vectors": shortlist.passages if signs else [],
        }
        fetch = {"user_id": user_id, "model_tag": model_tag(service), "dimensions": len(query.vector or b"") // 4}
        statements = {name: sql(name, **fetch, positions=positions) for name, positions in wanted.items() if positions}
        fetched = dict(zip(statements, transaction.commit(*statements.values()), strict=True))

    vectors = fetched.pop("recall.vectors", Rows())
    rows = {row["position"]: row for of_a_kind in fetched.values() for row in of_a_kind.value() or ()}
    found = Found(user, [], ranking.pinned_count, shortlist.is_complete)
    for scored in ranking.refine(vectors, options.explain):
        if row := rows.pop(scored.owner, None):
            if scored.is_memory:
                item = memory_candidate(row, zone, label_of(row, service.knowledge))
            else:
                item = message_candidate(row, zone, now)
            item.score, item.signals = scored.score, scored.signals
            item.relevant, item.supports = scored.relevant, scored.supports
            found.candidates.append(item)
    for row in rows.values():  # undistilled, and not on the shortlist
        found.candidates.append(item := message_candidate(row, zone, now))
        item.relevant, item.signals = False, {} if options.explain else None
    for item in found.candidates:
        item.undistilled = item.position in undistilled
        if item.outdated:
            item.rescore(item.score * _OUTDATED_SHARE, "outdated")
    found.candidates.sort(key=lambda item: -item.score)
    return found
