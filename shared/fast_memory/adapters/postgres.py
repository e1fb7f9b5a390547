"""The one way to Postgres: pooled connections, batches of statements, deadlines, and errors of our own.

A connection goes back to the pool only after a clean end. After anything else it is dropped, because one that is a
reply behind would hand one user's rows to the next caller.
"""

import ssl
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import sleep
from typing import TypeVar

from pg8000.exceptions import DatabaseError, InterfaceError

from fast_memory import deadline
from fast_memory.adapters.postgres_connect import CONNECT_SECONDS, Address, connect
from fast_memory.adapters.postgres_wire import Connection
from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.errors import DatabaseUnavailable

_STATEMENT_SECONDS = 20
_PLAN_SECONDS = 5
_IDLE_CONNECTIONS = 16
_IDLE_SECONDS = 330  # AWS's network forgets a connection after 350, and may then drop its packets without a word
_PAUSING_IDLE_SECONDS = 60  # an open connection keeps a database from pausing
_WAKING_SECONDS = 45
_HELD_SECONDS = 30  # Aurora holds a new connection while it resumes
_SECONDS_BETWEEN_TRIES = 1
_NOT_UP_YET = ("57P", "08")
_SERVER_GONE = ("57P01", "57P02", "57P05", "08")
_BAD_PASSWORD = "28"

T = TypeVar("T")
_sql = SqlFile(__file__)
_BEGIN = _sql("begin")
_BEGIN_SNAPSHOT = _sql("begin_snapshot")
_COMMIT = _sql("commit")
_ROLLBACK = _sql("rollback")


class Database:
    def __init__(
        self, url: Callable[[bool], str], *, pauses: bool = False, note_use: Callable[[], None] | None = None
    ) -> None:
        """`url(refresh)` is asked at each new connection, so that a rotated password is picked up.

        A database that `pauses` is waited for, and closes idle connections. `note_use` precedes each transaction.
        """
        self._url, self._pauses, self._note_use = url, pauses, note_use
        self._idle_seconds = _PAUSING_IDLE_SECONDS if pauses else _IDLE_SECONDS
        self._idle: deque[tuple[Connection, Address]] = deque()

    def unnoted(self) -> "Database":
        """The same database, through connections of its own whose use is not noted."""
        return Database(self._url, pauses=self._pauses)

    def run(self, *statements: Statement | None, durable: bool = True) -> None:
        """One transaction in one round trip. It may be sent twice, so it must be safe to repeat."""
        with self.transaction(durable=durable) as transaction:
            transaction.commit(*statements)

    def get(self, read: Read[T], *, durable: bool = True) -> T:
        self.run(read, durable=durable)
        return read.result

    @contextmanager
    def transaction(
        self, *, snapshot: bool = False, durable: bool = True, seconds: float = _STATEMENT_SECONDS
    ) -> Iterator["Transaction"]:
        """Rolls back unless `commit` was called. A snapshot only reads, and sees one moment throughout."""
        if self._note_use:
            self._note_use()
        transaction = Transaction(self, _BEGIN_SNAPSHOT if snapshot else _BEGIN, durable, seconds)
        try:
            yield transaction
        finally:
            transaction.abandon()

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop()[0].discard()

    def _take_idle(self) -> tuple[Connection, Address] | None:
        try:
            while time.time() - (link := self._idle.pop())[0].idle_since > self._idle_seconds:
                link[0].discard()
            return link
        except IndexError:
            return None

    def _give_back(self, link: tuple[Connection, Address]) -> None:
        if len(self._idle) < _IDLE_CONNECTIONS:
            link[0].idle_since = time.time()  # the clock that surely runs while Lambda has the process frozen
            self._idle.append(link)
        else:
            link[0].discard()

    def _connect(self) -> tuple[Connection, Address]:
        refresh = False
        with deadline.within(_WAKING_SECONDS):
            while True:
                address = Address.parse(self._url(refresh))
                try:
                    connection = connect(address, _HELD_SECONDS if self._pauses else CONNECT_SECONDS)
                    return _set_up(connection, address, self._pauses), address
                except (DatabaseError, InterfaceError, OSError) as error:
                    if not refresh and _sqlstate(error).startswith(_BAD_PASSWORD):
                        refresh = True
                    elif self._pauses and _may_be_waking(error) and deadline.remaining() > _SECONDS_BETWEEN_TRIES:
                        sleep(_SECONDS_BETWEEN_TRIES)
                    else:
                        raise _unavailable(error) from None


class Transaction:
    """Each call is one round trip; BEGIN travels with the first, and COMMIT with the last."""

    def __init__(self, database: Database, begin: Statement, durable: bool, seconds: float) -> None:
        self._database = database
        self._begin = begin
        self._durable = durable
        self._seconds = seconds
        self._link: tuple[Connection, Address] | None = None

    def run(self, *statements: Statement | None) -> None:
        """None stands for a statement that is not needed this time."""
        self._send([part for statement in statements if statement for part in statement.parts])

    def get(self, read: Read[T]) -> T:
        self.run(read)
        return read.result

    def commit(self, *statements: Statement | None) -> None:
        self.run(*statements, _COMMIT)
        self._release()

    def run_script(self, script: str) -> None:
        """For migrations, whose errors hold no user's text and are passed on whole."""
        assert self._link, "a script runs inside an open transaction"
        try:
            self._link[0].run_script(script)
        except (DatabaseError, InterfaceError) as error:
            self._drop()
            raise DatabaseUnavailable(error.args[0]["M"] if _sqlstate(error) else "connection lost") from None

    def abandon(self) -> None:
        if self._link:
            with suppress(DatabaseUnavailable):
                self._send([_ROLLBACK])
                self._release()

    def _send(self, batch: list[Statement]) -> None:
        try:
            results = self._exchange(batch) if self._link else self._open(batch)
        except (DatabaseError, InterfaceError, OSError) as error:
            raise _unavailable(error) from None
        for statement, cells in zip(batch, results, strict=True):
            statement.rows = Rows(cells)

    def _open(self, batch: list[Statement]) -> list[list[bytes]]:
        self._link = self._database._take_idle()
        if self._link:
            try:
                return self._exchange_first(batch)
            except (DatabaseError, InterfaceError, OSError) as error:
                if not _died_while_idle(error):
                    raise
                self._database.close()  # the others have most likely died with it
        self._link = self._database._connect()
        return self._exchange_first(batch)

    def _exchange_first(self, batch: list[Statement]) -> list[list[bytes]]:
        assert self._link
        (connection, address), opening = self._link, [self._begin]
        seconds = deadline.timeout(self._seconds)
        # They would pin RDS Proxy's connection, so there the server has them, and only a migration sends its own.
        if not address.is_rds_proxy or seconds > _STATEMENT_SECONDS:
            if connection.prepared is None or seconds != _STATEMENT_SECONDS:
                opening.append(_settings(seconds, for_session=False))
            # A plan made while a table was small can be a poor one once it has grown.
            if connection.prepared and time.monotonic() - connection.planned_at > _PLAN_SECONDS:
                connection.planned_at = time.monotonic()
                opening.append(_sql("plan_again"))
            if not self._durable:
                opening.append(_sql("do_not_wait_for_disk"))
        return self._exchange(opening + batch)[len(opening) :]

    def _exchange(self, batch: list[Statement]) -> list[list[bytes]]:
        assert self._link
        try:
            # The extra second lets the server's own timeout fire first, which also stops the query.
            return self._link[0].run_batch(batch, deadline.timeout(self._seconds) + 1)
        except BaseException:
            self._drop()
            raise

    def _release(self) -> None:
        if self._link:
            self._database._give_back(self._link)
        self._link = None

    def _drop(self) -> None:
        if self._link:
            self._link[0].discard()
        self._link = None


def _settings(seconds: float, *, for_session: bool) -> Statement:
    return _sql("settings", milliseconds=round(seconds * 1000), local=not for_session)


def _set_up(connection: Connection, address: Address, pauses: bool) -> Connection:
    """A session's settings and named statements are used only where no pooler shares the session out."""
    if address.is_rds_proxy:
        return connection
    try:
        timeout = deadline.timeout(_STATEMENT_SECONDS)
        if pauses:  # behind a pooler too, whose own idle connections would keep the database awake
            connection.run_batch([_sql("close_when_idle", milliseconds=round(_PAUSING_IDLE_SECONDS * 1000))], timeout)
        if connection.run_batch([_sql("pid")], timeout) == [[b"%d" % connection.announced_pid]]:
            connection.run_batch([_settings(_STATEMENT_SECONDS, for_session=True), _sql("plan_once")], timeout)
            connection.prepared = set()
    except BaseException:
        connection.discard()
        raise
    return connection


def _sqlstate(error: Exception) -> str:
    return str(error.args[0]["C"]) if isinstance(error, DatabaseError) and isinstance(error.args[0], dict) else ""


def _timed_out(error: Exception) -> bool:
    return isinstance(error, TimeoutError) or isinstance(error.__cause__, TimeoutError)


def _died_while_idle(error: Exception) -> bool:
    return _sqlstate(error).startswith(_SERVER_GONE) if _sqlstate(error) else not _timed_out(error)


def _may_be_waking(error: Exception) -> bool:
    if code := _sqlstate(error):
        return code.startswith(_NOT_UP_YET)
    return not (isinstance(error, ssl.SSLCertVerificationError) or "refuses SSL" in str(error))


def _unavailable(error: Exception) -> DatabaseUnavailable:
    # Postgres quotes values in its messages, so only the code is passed on.
    if code := _sqlstate(error):
        known = {"28": "the login was refused", "3D": "no such database", "42": "has it been migrated?"}
        cause = "its user lacks a permission" if code == "42501" else known.get(code[:2], "")
        return DatabaseUnavailable(f"the database failed with SQLSTATE {code} {cause}".strip())
    if isinstance(error, ssl.SSLCertVerificationError):
        return DatabaseUnavailable("the database's TLS certificate is not trusted; name its CA with sslrootcert=")
    if "refuses SSL" in str(error):
        return DatabaseUnavailable("the database does not offer TLS; sslmode=disable allows plaintext")
    return DatabaseUnavailable("the database timed out" if _timed_out(error) else "the database cannot be reached")
