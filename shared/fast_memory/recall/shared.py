"""What a search with spaces needs besides: facts that share a key stand together, and stale loans are withheld."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime

from fast_memory.adapters.statements import Read, Rows, SqlFile, together
from fast_memory.recall.candidates import (
    Candidate,
    MemoryCandidate,
    MemoryRow,
    facts_among,
    mark_as_shared,
    memory_candidate,
    messages_among,
    version_of,
)
from fast_memory.recall.search import Found
from fast_memory.recall.truth import true_facts
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import LAST_POSITION, Message, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.spaces import space_hash
from fast_memory.records.ties import Tie
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.text.comparing import plain

_sql = SqlFile(__file__)
_A_LITTLE_MORE = 0.0001


def with_shared(
    service: Service, scope: Scope, options: RecallOptions, now: datetime, search: Callable[[Scope], Found]
) -> Found:
    """Searches as if the user's loans from these spaces all held, and again without those that prove not to."""
    if not scope.spaces:
        return search(scope)
    found = search(replace(scope, lenders=[space_hash(space_id) for space_id in scope.spaces]))
    loans = [tie for message in messages_among(found.candidates) for tie in message.ties] + found.conversation.loans
    loans = [tie for tie in loans if tie.space and not tie.withheld]
    versions, twins = _read_versions_lent(scope, loans, now), _read_twins(scope, found, now)
    if versions.parts or twins.parts:
        service.database.run(versions, twins)
    if any(tie.memory_id not in versions.result for tie in loans):
        # The first search's secrets are kept: newer ones would hide a forget that has landed since the check.
        found = replace(search(replace(scope, upheld=list(versions.result))), user=found.user, owners=found.owners)
        twins = _read_twins(scope, found, now)
        service.database.run(twins)
    zone, at = zone_of(found.user, options.timezone), scope.as_of or now
    for twin in true_facts([memory_candidate(row, zone, at) for row in twins.result]):
        twin.relevant, twin.signals = False, {} if options.explain else None
        found.candidates.append(twin)
    for item in found.candidates:  # a joined position moves when an earlier owner writes, and this does not
        if item.origin:
            item.position = item.origin.position + (scope.spaces.index(item.origin.space_id) + 1) * LAST_POSITION
    return found


def side_by_side(candidates: list[Candidate]) -> list[Candidate]:
    """Best first. Different owners' facts under one key take one rank, which a space's system memory leads."""
    for facts in _sharing_a_key(candidates):
        score = max(fact.score for fact in facts)
        relevant, supports = any(fact.relevant for fact in facts), any(fact.supports for fact in facts)
        comes_first = any(fact.comes_first for fact in facts)
        for fact in facts:
            fact.relevant, fact.supports = relevant, supports
            fact.comes_first |= comes_first and _outranks(fact)
            if (own := score + _A_LITTLE_MORE * _outranks(fact)) > fact.score:
                fact.rescore(own, "key")
    return sorted(candidates, key=lambda item: -item.score)


def without_outranked(chosen: list[Candidate], candidates: list[Candidate]) -> list[Candidate]:
    """A fact is not shown alone where the system memory that outranks it did not fit."""
    shown, outranked = set(map(id, chosen)), set[int]()
    for facts in _sharing_a_key(candidates):
        leading = [fact for fact in facts if _outranks(fact)]
        if leading and shown.isdisjoint(map(id, leading)):
            outranked.update(map(id, facts))
    return [item for item in chosen if id(item) not in outranked]


def with_loans_checked(service: Service, scope: Scope, messages: list[Message]) -> list[Message]:
    """For messages that were read apart from a search: the loans that still hold are no longer withheld."""
    loans = [tie for message in messages for tie in message.ties if tie.space]
    upheld = upheld_versions(service, scope, loans)
    return [
        message.but(ties=[tie.but(withheld=False) if tie.memory_id in upheld else tie for tie in message.ties])
        for message in messages
    ]


def upheld_versions(service: Service, scope: Scope, loans: list[Tie]) -> set[str]:
    """A loan still holds if its `memory_id` is among them."""
    versions = _read_versions_lent(scope, loans, utc_now())
    return service.database.get(versions) if versions.parts else set()


def _read_versions_lent(scope: Scope, loans: list[Tie], now: datetime) -> Read[set[str]]:
    """What the items that were lent are now. One that is gone, or outside the scope, is missing."""
    reads = []
    spaces = replace(scope.unfiltered(), history=True, as_of=None, messages=True).of_each_owner()[1:] if loans else []
    for space, lender in zip(spaces, map(space_hash, scope.spaces), strict=False):
        if positions := list({tie.lent_position for tie in loans if tie.space == lender}):
            reads.append(_sql("lent", **space.parameters, positions=positions, now=now).reading(Rows.values))
    return together(reads, lambda found: {version_of(row) for rows in found for row in rows})


def _read_twins(scope: Scope, found: Found, now: datetime) -> Read[list[MemoryRow]]:
    """Each owner's facts under the keys of the others' facts that match or come first."""
    held, keys = defaultdict(set), set()
    for fact in () if found.is_complete else filter(_is_a_state, facts_among(found.candidates)):
        held[fact.row.get("space_id")].add(key := _key(fact.row))
        if fact.relevant or fact.comes_first:
            keys.add(key)
    reads = {}
    owners = replace(scope, history=False).of_each_owner() if keys else []
    for owner, space_id in zip(owners, (None, *scope.spaces), strict=False):
        if wanted := keys - held[space_id]:
            read = _sql("by_keys", **owner.parameters, keys=list({key for key, _ in wanted}), now=now)
            reads[space_id] = read.reading(Rows.aggregate), wanted

    def join(_: object) -> list[MemoryRow]:
        twins = []
        for space_id, (read, wanted) in reads.items():
            for row in (row for row in read.result if _key(row) in wanted):
                twins.append(mark_as_shared(row, space_id) if space_id else row)
        return twins

    return together([read for read, _ in reads.values()], join)


def _sharing_a_key(candidates: list[Candidate]) -> Iterator[list[MemoryCandidate]]:
    by_key = defaultdict(list)
    for fact in filter(_is_a_state, facts_among(candidates)):
        by_key[_key(fact.row)].append(fact)
    return (
        facts for facts in by_key.values() if len(facts) > 1 and len({fact.row.get("space_id") for fact in facts}) > 1
    )


def _is_a_state(fact: MemoryCandidate) -> bool:
    return bool(fact.row["key"]) and not (fact.is_past or fact.row["series"] or fact.row["kind"] == "event")


def _key(row: MemoryRow) -> tuple[str | None, str | None]:
    return row["key"], row["subject"] and plain(row["subject"])


def _outranks(fact: MemoryCandidate) -> bool:
    return fact.origin is not None and fact.row["source"] == "system"
