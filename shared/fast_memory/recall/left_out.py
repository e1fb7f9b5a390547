"""Why a match was not recalled: the same search is made without the request's restrictions, and the two compared."""

from dataclasses import replace
from datetime import datetime
from typing import Any, cast

from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.recall.candidates import Candidate, MemoryCandidate, MessageCandidate, memory_candidate
from fast_memory.recall.owners import Owners
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.recollect import Recollection
from fast_memory.recall.worth import worth_showing
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import LAST_POSITION, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.replies import LeftOutMemory, LeftOutMessage, Reason
from fast_memory.service import Service
from fast_memory.text.terms import terms

MOST_LEFT_OUT = 50
_FURTHER_TOKENS = 4_000
_MOST_FLAGGED_READ = 200

_sql = SqlFile(__file__)


def left_out(service: Service, options: RecallOptions, recalled: Recollection) -> list[LeftOutMemory | LeftOutMessage]:
    """Best first, but what is flagged has no score."""
    assert recalled.searched
    scope, search = recalled.searched
    query, now = search.query, utc_now()
    everything = replace(Scope.everything(scope.user_id), spaces=scope.spaces)
    further = {"budget_tokens": options.budget_tokens + _FURTHER_TOKENS, "limit": None, "session_id": None}
    wide = options.model_copy(update=further | {"explain": False})
    wider = replace(search, options=wide, now=now, before=LAST_POSITION, spare=MOST_LEFT_OUT, matches_only=True)
    found = wider.within(everything)
    matches = [*_flagged(service, everything, query, now), *worth_showing(found.candidates, query.terms)]

    shown = {_name(item) for item in recalled.items}
    shown |= {(None, message.session_id, message.id) for message in recalled.conversation.window}
    missing = [item for item in matches if item.relevant and _name(item) not in shown and not _repeats_a_space(item)]
    reasons = [(item, _reason(item, scope, options)) for item in missing]
    # The budget explains the most and the least, so the other reasons are sure of a place.
    kept = sorted(reasons, key=lambda pair: pair[1] == "budget")[:MOST_LEFT_OUT]
    return [_public(item, reason) for item, reason in sorted(kept, key=lambda pair: -pair[0].score)]


def _flagged(service: Service, scope: Scope, query: Query, now: datetime) -> list[MemoryCandidate]:
    """These are not in the index, so they are matched by their words here."""
    owners, bounds = Owners(scope, now), {"now": now, "limit": _MOST_FLAGGED_READ}
    rows = owners.rows(lambda owner, _: _sql("flagged", user_id=owner.user_id, **bounds).reading(Rows.aggregate))
    assert rows
    service.database.run(owners.user, rows)
    asked = {*query.terms, *query.forms} - query.vague
    facts = (memory_candidate(row, zone_of(owners.user.result), now) for row in rows.result)
    return [fact for fact in facts if asked.intersection(terms(f"{fact.text} {fact.row['key'] or ''}"))]


def _reason(item: Candidate, scope: Scope, options: RecallOptions) -> Reason:
    """The first that applies."""
    row, ties = item.row, item.ties if isinstance(item, MessageCandidate) else []
    if _is_flagged(item):
        return "flagged"
    if not {row["agent_id"], *(tie.agent_id for tie in ties)} <= {None, scope.agent_id}:
        return "agent"
    if not scope.sensitive and (row["sensitive"] or any(tie.sensitive for tie in ties)):
        return "sensitive"
    if _is_filtered(item, scope):
        return "filter"
    ended_at = item.row["ended_at"] if isinstance(item, MemoryCandidate) else item.row["outdated_at"]
    if ended_at and datetime.fromisoformat(ended_at) <= (scope.as_of or utc_now()) and not scope.history:
        return "superseded"
    return "filter" if options.min_score is not None and item.score < options.min_score else "budget"


def _is_flagged(item: Candidate) -> bool:
    if isinstance(item, MessageCandidate):
        return item.row["flagged"] or any(tie.flagged for tie in item.ties)
    return item.row["status"] == "flagged" or item.row["erase_at"] is not None


def _is_filtered(item: Candidate, scope: Scope) -> bool:
    if isinstance(item, MemoryCandidate):
        category, said_at = item.row["category"], item.row["observed_at"]
    else:
        category, said_at = None, item.row["created_at"]
    if scope.categories and category not in scope.categories:
        return True
    is_later = scope.as_of is not None and datetime.fromisoformat(said_at) > scope.as_of
    return is_later or not _contains(item.row["metadata"], scope.metadata or {})


def _contains(whole: Any, part: Any) -> bool:
    """As Postgres's `@>`."""
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(name in whole and _contains(whole[name], value) for name, value in part.items())
    if isinstance(whole, list) and isinstance(part, list):
        return all(any(_contains(element, wanted) for element in whole) for wanted in part)
    return bool(whole == part) and isinstance(whole, bool) == isinstance(part, bool)


def _repeats_a_space(item: Candidate) -> bool:
    """Such a reply may hold what the space has since forgotten."""
    return isinstance(item, MessageCandidate) and any(tie.space for tie in item.ties)


def _name(item: Candidate) -> tuple[str | None, object, str]:
    return item.row.get("space_id"), item.row.get("session_id"), item.row["id"]


def _public(item: Candidate, reason: Reason) -> LeftOutMemory | LeftOutMessage:
    kind = "memory" if isinstance(item, MemoryCandidate) else "message"
    return cast(LeftOutMemory | LeftOutMessage, {**item.row, "type": kind, "score": item.score, "reason": reason})
