"""A search's first round trip: all that ranking needs to know about the owners, and no text but the conversation's."""

from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING

from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.recall.budget import SELF_REPORT
from fast_memory.recall.conversation import Conversation, ConversationReader
from fast_memory.recall.owners import Owners
from fast_memory.recall.postings import neighbours_of, read_postings, read_related
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.scan import read_passages
from fast_memory.records.rows import LAST_POSITION
from fast_memory.records.scope import Scope
from fast_memory.service import Service

if TYPE_CHECKING:  # these import numpy, which a cached answer does without
    from fast_memory.recall.ranking.corpus import Corpus
    from fast_memory.recall.ranking.words import Words

_sql = SqlFile(__file__)
_MORE_READINGS = 10  # times as many of a series, for a question about the past


class Overview:
    """Run `reads` and a `scan` in one snapshot."""

    def __init__(
        self,
        service: Service,
        scope: Scope,
        query: Query,
        now: datetime,
        present: ConversationReader | None,
        *,
        with_related_words: bool,
    ) -> None:
        self._service, self._query, self._now, self._present = service, query, now, present
        self.scope, self.owners = scope, (owners := Owners(scope, now))
        self._postings = owners.postings(lambda owner: read_postings(owner.user_id, query))
        self._neighbours = near = neighbours_of(query) if with_related_words else []
        self._related = owners.lists(lambda owner: read_related(owner.user_id, near)) if near else None
        self._unextracted = owners.positions(_read_unextracted)
        self._allowed = owners.positions(_read_allowed) if scope.is_narrow else None
        self.reads: list[Statement | None] = [owners.user, self._postings, self._related, self._unextracted]
        self.reads += [self._allowed, *(present.reads if present else ())]

    def scan(self, most_positions: int = LAST_POSITION) -> Statement:
        """It takes the place of any earlier one, and passes over an owner who has used more positions."""
        model = self._service.embedding_model if self._query.by_meaning else None
        self._scan = self.owners.scan(partial(read_passages, model=model, now=self._now, most=most_positions))
        return self._scan

    @property
    def is_empty(self) -> bool:
        return not self._scan.result

    @property
    def conversation(self) -> Conversation:
        return self._present.conversation if self._present else Conversation()

    @cached_property
    def in_the_prompt(self) -> list[int]:
        return self._present.positions if self._present else []

    @property
    def unextracted(self) -> set[int]:
        return set(self._unextracted.result).difference(self.in_the_prompt)

    @cached_property
    def corpus(self) -> "Corpus":
        from fast_memory.recall.ranking.corpus import Corpus

        readings = self._service.profile.budgets.series_readings * (_MORE_READINGS if self.scope.history else 1)
        return Corpus(self._scan.result, readings, self._allowed.result if self._allowed else None, self.in_the_prompt)

    @cached_property
    def words(self) -> "Words":
        from fast_memory.recall.ranking.words import Words

        lists, self._query.forms, firm = self._postings.result
        said = zip(self._neighbours, self._related.result, strict=True) if self._related else ()
        return Words(self._query, self.corpus, lists, firm, {neighbour: found for neighbour, found in said if found})


def _read_unextracted(scope: Scope) -> Read[list[int]]:
    return _sql("unextracted", user_id=scope.user_id, self_report=SELF_REPORT).reading(Rows.aggregate)


def _read_allowed(scope: Scope) -> Read[list[int]]:
    return _sql("allowed", **scope.parameters).reading(Rows.aggregate)
