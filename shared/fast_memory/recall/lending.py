"""Which items of the named spaces a reply may be repeating."""

from collections.abc import Sequence
from dataclasses import replace

from fast_memory.mentions.loans import Lent
from fast_memory.recall.candidates import Candidate, MemoryCandidate
from fast_memory.recall.embedding import Embedding
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.search import Search
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import Memory
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.service import Service

_BY_THE_REPLYS_WORDS = RecallOptions(budget_tokens=2_000, limit=20)


def lent_for(service: Service, scope: Scope, reply: str, shown: Sequence[Candidate] = ()) -> list[Lent]:
    """Those that its prompt was `shown`, and those that its words find: it may have them from an earlier turn."""
    if not (scope.spaces and reply.strip()):
        return []
    now = utc_now()
    of_the_spaces = replace(scope.unfiltered(), user_id="")  # nobody's, so that the reply's own like crowds out nothing
    by_words = Embedding(service, [], is_required=False)
    search = Search(service, _BY_THE_REPLYS_WORDS, Query(reply, now), by_words, now, matches_only=True)
    matching = search.within(of_the_spaces)
    best = max((item for item in shown if item.relevant), key=lambda item: item.score, default=None)
    lent = {}
    for item in [*(item for item in matching.candidates if item.relevant), *shown]:
        if item.origin:
            fact = Memory.model_validate(item.row) if isinstance(item, MemoryCandidate) else None
            loan = item.origin.loan
            lent[loan] = Lent(loan, item.text, fact, is_the_answer=item is best)
    return list(lent.values())
