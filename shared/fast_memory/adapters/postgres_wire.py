"""Sends several statements to Postgres as one flight, which is one round trip.

pg8000's own `run` puts a Sync between parsing and executing. A transaction pooler may hand the server to another
client there, and the statement that runs is then somebody else's. A flight has a single Sync, at its end.

Parsing and planning take longer than most of our statements do, so each is prepared once, under a name, where that
is safe: on a connection that is known to be one server process's own.
"""

import hashlib
import struct
from collections.abc import Sequence
from functools import cache
from typing import Any

from pg8000 import core, native

from fast_memory.sql import Statement

_INT16 = struct.Struct("!h")
_INT32 = struct.Struct("!i")
_NULL = _INT32.pack(-1)
_BINARY_RESULTS = _INT16.pack(1) * 2


def _message(code: bytes, body: bytes) -> bytes:
    return code + _INT32.pack(len(body) + 4) + body


_EXECUTE = _message(core.EXECUTE, b"\0" + _INT32.pack(0))


@cache
def _numbered(sql: str) -> tuple[bytes, bytes, Any]:
    """The statement's name, its text with $1 for the first :parameter, and what puts the values in that order."""
    text, pick_values = native.to_statement(sql)
    return hashlib.sha256(sql.encode()).hexdigest()[:24].encode(), text.encode(), pick_values


def _parameter(value: Any) -> bytes:
    if value is None:
        return _NULL
    if isinstance(value, list):
        value = "{" + ",".join(map(_array_element, value)) + "}"
    encoded = value if isinstance(value, bytes) else str(value).encode()
    return _INT32.pack(len(encoded)) + encoded


def _array_element(value: object) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"' if isinstance(value, str) else str(value)


class Connection(native.Connection):  # type: ignore[misc]
    prepared: set[bytes] | None = None  # None: statements must stay unnamed

    @property
    def announced_pid(self) -> int:
        """The server process that the other end claimed to be. A pooler makes one up."""
        return int(_INT32.unpack_from(self._backend_key_data or _NULL)[0])

    def fly(self, statements: Sequence[Statement], timeout: float) -> list[list[bytes]]:
        """Returns each statement's cells, undecoded, with NULL as empty. After any error, discard the connection."""
        flight = b"".join([*(self._encode(*statement) for statement in statements), core.SYNC_MSG])
        results: list[list[bytes]] = [[]]

        def on_row(data: bytes, _: object) -> None:
            offset = 2
            while offset < len(data):
                end = offset + 4 + max(0, _INT32.unpack_from(data, offset)[0])
                results[-1].append(data[offset + 4 : end])
                offset = end

        self.message_types[core.DATA_ROW] = on_row
        self.message_types[core.COMMAND_COMPLETE] = lambda *_: results.append([])
        self._usock.settimeout(timeout)
        self._usock.sendall(flight)
        self.handle_messages(core.Context(None))
        return results[:-1]

    def _encode(self, sql: str, parameters: dict[str, Any]) -> bytes:
        """Parameters travel as text; `bytes` is text that is encoded already, such as JSON."""
        name, text, pick_values = _numbered(sql)
        values = pick_values(parameters)
        name, parse = b"" if self.prepared is None else name, b""
        if self.prepared is None or name not in self.prepared:
            parse = _message(core.PARSE, b"%b\0%b\0\0\0" % (name, text))
        if self.prepared is not None:
            self.prepared.add(name)
        bind = [b"\0%b\0\0\0" % name, _INT16.pack(len(values)), *map(_parameter, values), _BINARY_RESULTS]
        return parse + _message(core.BIND, b"".join(bind)) + _EXECUTE

    def run_script(self, script: str) -> None:
        """Runs any number of statements that take no parameters."""
        self.message_types[core.DATA_ROW] = self.message_types[core.COMMAND_COMPLETE] = lambda *_: None
        self.execute_simple(script)

    def discard(self) -> None:
        """Closes without a goodbye, which a broken connection could not take. The server rolls back."""
        self._usock.close()
        self._sock.close()
