"""Lifts the facts that were replaced or have ended, for "What has changed since October?", which names none of them."""

from datetime import UTC, datetime

from fast_memory.recall.candidates import Candidate, MemoryCandidate, facts_among
from fast_memory.recall.ranking.dates import names_only_a_start
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.versions import versions_by_fact

Interval = tuple[datetime, datetime]

_ALWAYS = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
_GAIN = 0.35  # enough to pass what only comes from the period, and not what the question names
_LEAST_SCORE = 0.2  # about that of such a fact. One that was not on the shortlist has none
_OUTDATED_SHARE = 0.99  # if only one version fits, it is the current one


def interval_of_change(query: Query) -> Interval:
    """It spans the periods that the query names, or else all that has been."""
    if not query.periods:
        return _ALWAYS
    starts, ends = zip(*query.periods, strict=True)
    since, until = (datetime.fromtimestamp(60 * minute, UTC) for minute in (min(starts), max(ends)))
    return since, _ALWAYS[1] if names_only_a_start(query.text) else until


def lift_changed(candidates: list[Candidate], interval: Interval) -> None:
    for versions in versions_by_fact(filter(_can_change, facts_among(candidates))):
        # A sensitive fact needs a match of its own.
        may_show = any(fact.relevant for fact in versions) or not any(fact.row["sensitive"] for fact in versions)
        if may_show and any(_ended_within(fact, interval) for fact in versions):
            score = max(_LEAST_SCORE, *(fact.score for fact in versions)) + _GAIN
            for fact in versions:
                fact.relevant = fact.supports = True
                fact.rescore(score * _OUTDATED_SHARE if fact.is_past else score, "change")


def _can_change(fact: MemoryCandidate) -> bool:
    tells_of_an_ending = bool(fact.row["supersedes"])
    return not fact.row["series"] and (fact.row["kind"] != "event" or tells_of_an_ending)


def _ended_within(fact: MemoryCandidate, interval: Interval) -> bool:
    since, until = interval
    ended_at = fact.row["ended_at"]
    return fact.is_past and ended_at is not None and since <= datetime.fromisoformat(ended_at) < until
