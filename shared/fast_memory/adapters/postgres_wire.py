"""Sends several statements to Postgres as one flight, which is one round trip.

pg8000's own `run` puts a Sync between parsing and executing. A transaction pooler may hand the server to another
client there, and the statement that runs is then somebody else's. A flight has a single Sync, at its end.
"""

import struct
from collections.abc import Sequence
from functools import cache
from typing import Any

from pg8000 import core, native

_INT16 = struct.Struct("!h")
_INT32 = struct.Struct("!i")
_NULL = _INT32.pack(-1)
_BINARY_RESULTS = _INT16.pack(1) * 2


def _message(code: bytes, body: bytes) -> bytes:
    return code + _INT32.pack(len(body) + 4) + body


_EXECUTE = _message(core.EXECUTE, b"\0" + _INT32.pack(0))


@cache
def _parsed(sql: str) -> tuple[bytes, Any]:
    numbered, pick_values = native.to_statement(sql)
    return _message(core.PARSE, b"\0" + numbered.encode() + b"\0" + _INT16.pack(0)), pick_values


def _parameter(value: Any) -> bytes:
    if value is None:
        return _NULL
    if isinstance(value, list):
        value = "{" + ",".join(map(_array_element, value)) + "}"
    encoded = value if isinstance(value, bytes) else str(value).encode()
    return _INT32.pack(len(encoded)) + encoded


def _array_element(value: object) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"' if isinstance(value, str) else str(value)


def encode(sql: str, parameters: dict[str, Any]) -> bytes:
    """One statement of a flight. Parameters travel as text; `bytes` is text that is encoded already, such as JSON."""
    parse, pick_values = _parsed(sql)
    values = pick_values(parameters)
    bind = b"".join([b"\0\0", _INT16.pack(0), _INT16.pack(len(values)), *map(_parameter, values), _BINARY_RESULTS])
    return parse + _message(core.BIND, bind) + _EXECUTE


class Connection(native.Connection):  # type: ignore[misc]
    def fly(self, statements: Sequence[bytes], timeout: float) -> list[list[bytes]]:
        """Returns each statement's cells, undecoded, with NULL as empty. Nothing here can fail on a value."""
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
        self._usock.sendall(b"".join([*statements, core.SYNC_MSG]))
        self.handle_messages(core.Context(None))
        return results[:-1]

    def run_script(self, script: str) -> None:
        """Runs any number of statements that take no parameters."""
        self.message_types[core.DATA_ROW] = self.message_types[core.COMMAND_COMPLETE] = lambda *_: None
        self.execute_simple(script)

    def discard(self) -> None:
        """Closes without a goodbye, which a broken connection could not take. The server rolls back."""
        self._usock.close()
        self._sock.close()
