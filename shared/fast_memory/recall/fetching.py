"""Reads the rows at some positions, within a scope, and makes candidates of them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from fast_memory.adapters.statements import Read, Rows, SqlFile
from fast_memory.recall.candidates import Candidate, memory_candidate, message_candidate
from fast_memory.recall.changed import Interval
from fast_memory.recall.owners import Own, Owners
from fast_memory.records.scope import Scope
from fast_memory.service import Service
from fast_memory.store.index.embedding import model_tag

_sql = SqlFile(__file__)


class Fetch:
    """Run `reads`, and then ask for the candidates. Some facts bring their relatives along: see relatives.py."""

    def __init__(
        self,
        owners: Owners,
        scope: Scope,
        now: datetime,
        memories: list[int],
        messages: list[int],
        with_sources: Sequence[int] = (),
        with_siblings: Sequence[int] = (),
        changed_in: Interval | None = None,
    ) -> None:
        self._owners, self._now, self._at = owners, now, scope.as_of or now
        self._memories = [
            self._read("memories", memories),
            self._read("other_versions", memories) if scope.history else None,
            self._read("siblings", memories, with_siblings) if with_siblings else None,
            self._read_changed(*changed_in) if changed_in else None,
        ]
        self._messages = self._read("messages", messages, with_sources)
        self.reads = (*self._memories, self._messages)

    def candidates(self, zone: ZoneInfo) -> dict[int, Candidate]:
        """By position. They have yet to pass through truth.py."""
        facts = [memory_candidate(row, zone, self._at) for read in self._memories if read for row in read.result]
        messages = [message_candidate(row, zone) for row in self._messages.result] if self._messages else []
        items: list[Candidate] = [*facts, *messages]
        return {item.position: item for item in items}

    def _read(self, name: str, positions: list[int], leaders: Sequence[int] = ()) -> Read[list[Any]] | None:
        def read(scope: Scope, own: Own) -> Read[list[Any]] | None:
            wanted = {"positions": own(positions), "leaders": own(leaders)}
            if not any(wanted.values()):
                return None
            return _sql(name, **scope.parameters, **wanted, now=self._now).reading(Rows.aggregate)

        return self._owners.rows(read)

    def _read_changed(self, since: datetime, until: datetime) -> Read[list[Any]] | None:
        times = {"since": since, "until": until, "now": self._now}
        return self._owners.rows(lambda scope, _: _sql("changed", **scope.parameters, **times).reading(Rows.aggregate))


def read_vectors(service: Service, owners: Owners, positions: list[int], dimensions: int) -> Read[list[bytes]]:
    """One for each position, and empty where the model has made none of that length."""
    model = {"model_tag": model_tag(service), "dimensions": dimensions}

    def read(scope: Scope, own: list[int]) -> Read[list[bytes]]:
        return _sql("vectors", user_id=scope.user_id, positions=own, **model).reading(list)

    return owners.cells(read, positions)
