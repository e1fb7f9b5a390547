"""Reads that go with an earlier snapshot, which has ended. They hold only if no owner has changed since."""

from collections.abc import Sequence

from fast_memory import observability
from fast_memory.adapters.postgres import Database
from fast_memory.adapters.statements import Statement
from fast_memory.errors import DatabaseUnavailable
from fast_memory.recall.owners import Owners


class Changed(Exception):
    pass


class WhileUnchanged:
    """It is used like a transaction, and raises Changed. `saves` travel with the last reads."""

    def __init__(self, database: Database, owners: Owners) -> None:
        self._database, self._owners = database, owners
        self.saves: Sequence[Statement] = ()

    def run(self, *reads: Statement | None) -> None:
        self._send(reads, ())

    def commit(self, *reads: Statement | None) -> None:
        try:
            self._send(reads, self.saves)
        except DatabaseUnavailable as error:
            if not self.saves:
                raise
            observability.note_error(error)
            self._send(reads, ())  # a database that takes no writes can still recall

    def _send(self, reads: Sequence[Statement | None], saves: Sequence[Statement]) -> None:
        unchanged = self._owners.are_unchanged()  # after the reads, so that it vouches for them all
        self._database.run(*reads, unchanged, *saves, durable=not saves)
        if not unchanged.result:
            raise Changed
