"""Follows the rare words of a query's best matches to what completes the answer. See ranking/links.py."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from fast_memory.adapters.statements import Statement
from fast_memory.recall.candidates import Candidate, MemoryCandidate
from fast_memory.recall.owners import Owners
from fast_memory.recall.postings import read_exact_postings
from fast_memory.recall.ranking.query import Query, is_vague
from fast_memory.text.terms import terms

if TYPE_CHECKING:
    from fast_memory.recall.ranking.scoring import Ranking

_MOST_TERMS = 16  # of one match


def take_second_step(
    run: Callable[[Statement], None],
    owners: Owners,
    query: Query,
    ranking: "Ranking",
    fetch: Callable[[list[int], list[int]], list[Candidate]],
) -> None:
    """Costs two round trips, if there is a match to go on from.

    `fetch` gives the memories and messages at some positions as they may be shown, so withheld words lead nowhere.
    """
    memories, messages = ranking.anchors()
    if not (memories or messages):
        return
    asked = {*query.terms, *query.forms}
    leads = {item.position: _leading_terms(item, asked) for item in fetch(memories, messages)}
    if wanted := sorted({term for found in leads.values() for term in found}):
        postings = owners.lists(lambda owner: read_exact_postings(owner.user_id, wanted))
        run(postings)
        ranking.follow(leads, dict(zip(wanted, postings.result, strict=True)))


def _leading_terms(item: Candidate, asked: set[str]) -> list[str]:
    said = terms(item.text if isinstance(item, MemoryCandidate) else item.row["content"])
    return [term for term in dict.fromkeys(said) if term not in asked and not is_vague(term)][:_MOST_TERMS]
