"""Sends several statements to Postgres as one batch, which is one round trip.

pg8000's own `run` puts a Sync between parsing and executing. A transaction pooler may hand the server to another
client there, and the statement that runs is then somebody else's. A batch has a single Sync, at its end.
A very large one is sent in parts, which is safe because its transaction stays open between them.

Parsing and planning take longer than most of our statements do, so each is prepared once, under a name, where that
is safe: on a connection that is known to be one server process's own.
"""

import hashlib
import re
import struct
from collections.abc import Sequence
from functools import cache
from typing import Any

from pg8000 import core, native

from fast_memory.adapters.statements import Statement

_INT16 = struct.Struct("!h")
_INT32 = struct.Struct("!i")
_HEADER = struct.Struct("!ci")
_SAFE_BYTES = 32_000  # the sockets' buffers take this much even if the server reads none of it
_BULK_BYTES = 100_000
_SAFE_STATEMENTS = 100
_READS = re.compile(r"WITH |SELECT (?!set_config|FROM)")  # nothing else returns more than a few bytes
_NULL = _INT32.pack(-1)
_CONSTANTS = {None: _NULL, True: _INT32.pack(1) + b"t", False: _INT32.pack(1) + b"f"}
_BINARY_RESULTS = _INT16.pack(1) * 2


def _message(code: bytes, body: bytes) -> bytes:
    return code + _INT32.pack(len(body) + 4) + body


_EXECUTE = _message(core.EXECUTE, b"\0" + _INT32.pack(0))


@cache
def _numbered(sql: str) -> tuple[bytes, bytes, tuple[str, ...]]:
    """The statement's name, its text with $1 for the first :parameter, and the parameters' names in that order."""
    text, in_order = native.to_statement(sql)
    names = in_order({name: name for name in re.findall(r":(\w+)", sql)})
    return hashlib.sha256(sql.encode()).hexdigest()[:24].encode(), text.encode(), names


def _parameter(value: Any) -> bytes:
    if value is None or value is True or value is False:
        return _CONSTANTS[value]
    if isinstance(value, list):
        as_text = _quoted if value and isinstance(value[0], str) else str
        value = "{" + ",".join(map(as_text, value)) + "}"
    encoded = value if isinstance(value, bytes) else str(value).encode()
    return _INT32.pack(len(encoded)) + encoded


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Connection(native.Connection):  # type: ignore[misc]
    prepared: set[bytes] | None = None  # None: statements must stay unnamed
    planned_at = 0.0
    idle_since = 0.0

    @property
    def announced_pid(self) -> int:
        """The server process that the other end claimed to be. A pooler makes one up."""
        return int(_INT32.unpack_from(self._backend_key_data or _NULL)[0])

    def run_batch(self, statements: Sequence[Statement], timeout: float) -> list[list[bytes]]:
        """Returns each statement's cells, undecoded, with NULL as empty. After any error, discard the connection."""
        self._usock.settimeout(timeout)
        results: list[list[bytes]] = []
        batch: list[bytes] = []
        behind_a_read = None
        for statement in statements:
            encoded = self._encode(statement.text, statement.parameters)
            # The server stops reading while its replies are not read. If we were still writing, both would wait.
            if behind_a_read is not None:
                behind_a_read += len(encoded)
                if behind_a_read > _SAFE_BYTES:
                    results += self._exchange(batch)
                    batch, behind_a_read = [], None
            batch.append(encoded)
            if behind_a_read is None and (_READS.match(statement.text) or len(batch) > _SAFE_STATEMENTS):
                behind_a_read = 0
        return results + self._exchange(batch)

    def _exchange(self, batch: list[bytes]) -> list[list[bytes]]:
        if len(message := b"".join([*batch, core.SYNC_MSG])) > _BULK_BYTES:
            self.planned_at = 0.0  # a table may have grown a lot just now
        self._usock.sendall(message)
        results: list[list[bytes]] = [[]]
        context, read, code = core.Context(None), self._sock.read, b""
        while code != core.READY_FOR_QUERY:
            try:
                code, length = _HEADER.unpack(read(_HEADER.size))
                data = read(length - 4)
                if code == core.DATA_ROW:
                    offset = 2
                    while offset < length - 4:
                        end = offset + 4 + max(0, _INT32.unpack_from(data, offset)[0])
                        results[-1].append(data[offset + 4 : end])
                        offset = end
                elif code == core.COMMAND_COMPLETE:
                    results.append([])
                elif code != core.BIND_COMPLETE:
                    self.message_types[code](data, context)
            except (struct.error, KeyError):
                raise context.error or ConnectionError("the server hung up") from None
        if context.error:
            raise context.error
        return results[:-1]

    def _encode(self, sql: str, parameters: dict[str, Any]) -> bytes:
        """Parameters travel as text; `bytes` is text that is encoded already, such as JSON."""
        name, text, names = _numbered(sql)
        values = [_parameter(parameters[parameter]) for parameter in names]
        name, parse = b"" if self.prepared is None else name, b""
        if self.prepared is None or name not in self.prepared:
            parse = _message(core.PARSE, b"%b\0%b\0\0\0" % (name, text))
        if self.prepared is not None:
            self.prepared.add(name)
        bind = [b"\0%b\0\0\0" % name, _INT16.pack(len(values)), *values, _BINARY_RESULTS]
        return parse + _message(core.BIND, b"".join(bind)) + _EXECUTE

    def run_script(self, script: str) -> None:
        """Runs any number of statements that take no parameters."""
        self.execute_simple(script)

    def discard(self) -> None:
        """Closes without a goodbye, which a broken connection could not take. The server rolls back."""
        self._usock.close()
        self._sock.close()
