"""A user and their spaces, read as if they were one user, so that one ranking covers them all.

Each owner has statements of their own, which share a round trip. In the joined results an owner's positions follow
those of the owner before. With no spaces every read is passed through as it is.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cached_property
from itertools import accumulate
from typing import Any, TypeVar

from fast_memory.adapters.statements import Read, together
from fast_memory.recall.candidates import mark_as_shared
from fast_memory.recall.postings import Postings
from fast_memory.recall.scan import Passages
from fast_memory.records.rows import User
from fast_memory.records.scope import Scope
from fast_memory.store.users import read_is_unchanged, read_user_state, with_spaces

T = TypeVar("T")
Own = Callable[[Iterable[int]], list[int]]  # of joined positions, one owner's, as that owner numbers them


class Owners:
    """Run `user` with the first reads, or before them."""

    def __init__(self, scope: Scope, now: datetime) -> None:
        self._scopes, self._spaces = scope.of_each_owner(), scope.spaces
        self._states = [read_user_state(each.user_id, now) for each in self._scopes]
        self.user = together(self._states, with_spaces)

    def existing(self) -> list[tuple[int, User, int]]:
        """Each owner's number, row and first joined position."""
        states = enumerate(zip(self._states, self._starts, strict=True))
        return [(owner, state.result, start) for owner, (state, start) in states if state.result]

    def are_unchanged(self) -> Read[bool]:
        """Since `user` was read. One who did not exist then has changed if they do now."""
        owners = zip(self._scopes, self._states, strict=True)
        return together([read_is_unchanged(scope.user_id, state.result) for scope, state in owners], all)

    def each(self, read: Callable[[Scope], Read[T]]) -> Read[list[T]]:
        return together([read(scope) for scope in self._scopes], list)

    def scan(self, read: Callable[[Scope], Read[list[Passages]]]) -> Read[list[Passages]]:
        def join(scans: list[list[Passages]]) -> list[Passages]:
            from fast_memory.recall.ranking.joining import renumbered

            return [
                Passages(renumbered(traits, owner, self._starts[owner]), signs)
                for owner, scan in enumerate(scans)
                for traits, signs in scan
            ]

        return self._from_all(read, join)

    def postings(self, read: Callable[[Scope], Read[Postings]]) -> Read[Postings]:
        def join(found: list[Postings]) -> Postings:
            lists = self._join_lists([postings.lists for postings in found])
            firm = self._join_lists([postings.firm or postings.lists for postings in found])
            return Postings(lists, sorted({form for postings in found for form in postings.forms}), firm)

        return self._from_all(read, join)

    def lists(self, read: Callable[[Scope], Read[list[bytes]]]) -> Read[list[bytes]]:
        """Where each of some terms occurs."""
        return self._from_all(read, self._join_lists)

    def positions(self, read: Callable[[Scope], Read[list[int]]]) -> Read[list[int]]:
        def join(found: list[list[int]]) -> list[int]:
            return [start + position for start, own in zip(self._starts, found, strict=True) for position in own]

        return self._from_all(read, join)

    def rows(self, read: Callable[[Scope, Own], Read[list[T]] | None]) -> Read[list[T]] | None:
        """Of memories or of messages. `read` gives None for an owner from whom nothing is needed."""
        if len(self._scopes) == 1:
            return read(self._scopes[0], list)
        reads = {owner: rows for owner, scope in enumerate(self._scopes) if (rows := read(scope, self._own(owner)))}

        def join(found: list[list[Any]]) -> list[T]:
            for owner, rows in zip(reads, found, strict=True):
                for row in rows if owner else ():
                    mark_as_shared(row, self._spaces[owner - 1])
                    row["position"] += self._starts[owner]
            return [row for rows in found for row in rows]

        return together(list(reads.values()), join) if reads else None

    def cells(self, read: Callable[[Scope, list[int]], Read[list[T]]], positions: list[int]) -> Read[list[T]]:
        """One for each position, in order."""
        if len(self._scopes) == 1:
            return read(self._scopes[0], positions)
        owners = [bisect_right(self._starts, position) - 1 for position in positions]
        reads = {owner: read(self._scopes[owner], self._own(owner)(positions)) for owner in set(owners)}

        def join(found: list[list[T]]) -> list[T]:
            cells = dict(zip(reads, map(iter, found), strict=True))
            return [next(cells[owner]) for owner in owners]

        return together(list(reads.values()), join)

    def _join_lists(self, found: list[list[bytes]]) -> list[bytes]:
        from fast_memory.recall.ranking.joining import join_postings

        return join_postings(found, self._starts)

    def _from_all(self, read: Callable[[Scope], Read[T]], join: Callable[[list[T]], T]) -> Read[T]:
        reads = [read(scope) for scope in self._scopes]
        return together(reads, join) if len(reads) > 1 else reads[0]

    def _own(self, owner: int) -> Own:
        def own(positions: Iterable[int]) -> list[int]:
            start, end = self._bounds[owner : owner + 2]
            return [position - start for position in positions if start <= position < end]

        return own

    @cached_property
    def _bounds(self) -> list[int]:
        return [0, *accumulate(state.result.next_position if state.result else 0 for state in self._states)]

    @cached_property
    def _starts(self) -> list[int]:
        return self._bounds[:-1]
