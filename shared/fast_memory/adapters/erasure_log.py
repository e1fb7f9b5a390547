"""Where the erasure log is kept: a DynamoDB table, or a folder. An entry that is added twice may be read twice."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

from pydantic_core import from_json

from fast_memory.adapters.dynamodb import dynamodb
from fast_memory.errors import ErasureLogUnavailable
from fast_memory.records.erasures import Erasure
from fast_memory.settings import Settings

_DAY_SECONDS = 86_400
_PART_BYTES = 300_000  # an item holds 400 KB
_dynamodb = partial(dynamodb, "the erasure log", ErasureLogUnavailable)


class ErasureLog(Protocol):
    def add(self, entry: Erasure) -> None: ...

    def entries(self) -> Iterator[Erasure]:
        """In no order."""

    def drop_expired(self) -> None: ...


def erasure_log(settings: Settings) -> ErasureLog | None:
    # A day more, since a backup is not deleted on the dot.
    seconds = (max(settings.backup_days, settings.snapshot_days) + 1) * _DAY_SECONDS
    if settings.erasure_log_table:
        return TableLog(settings.erasure_log_table, seconds)
    return FolderLog(settings.erasure_log_dir, seconds) if settings.erasure_log_dir else None


class TableLog:
    def __init__(self, table: str, keep_seconds: int) -> None:
        self._table, self._keep_seconds = table, keep_seconds

    def add(self, entry: Erasure) -> None:
        text, expires = _as_json(entry), int(time.time()) + self._keep_seconds
        parts = math.ceil(len(text) / _PART_BYTES)
        for part in range(parts):
            item = {
                "id": {"S": entry.id},
                "part": {"N": str(part)},
                "parts": {"N": str(parts)},
                "entry": {"S": text[part * _PART_BYTES : (part + 1) * _PART_BYTES]},
                "expires": {"N": str(expires)},
            }
            with _dynamodb() as client:
                client.put_item(TableName=self._table, Item=item)

    def entries(self) -> Iterator[Erasure]:
        unfinished: dict[str, dict[int, str]] = defaultdict(dict)
        with _dynamodb() as client:
            scan = client.get_paginator("scan").paginate(TableName=self._table, ConsistentRead=True)
            for item in (item for page in scan for item in page["Items"]):
                parts = unfinished[item["id"]["S"]]
                parts[int(item["part"]["N"])] = item["entry"]["S"]
                if len(parts) == int(item["parts"]["N"]):
                    del unfinished[item["id"]["S"]]
                    yield Erasure.model_validate_json("".join(parts[part] for part in sorted(parts)))

    def drop_expired(self) -> None:
        """The table's TTL does that."""


class FolderLog:
    """A file of JSON lines for each day. Several processes may add to it at once."""

    def __init__(self, folder: Path, keep_seconds: int) -> None:
        self._folder, self._keep_seconds = folder, keep_seconds

    def add(self, entry: Erasure) -> None:
        with _files():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with (self._folder / _file_name(time.time())).open("ab") as file:
                file.write(f"\n{_as_json(entry)}".encode())  # on a new line even if a crash cut the last one short
                file.flush()
                os.fsync(file.fileno())

    def entries(self) -> Iterator[Erasure]:
        with _files():
            for path in self._paths():
                for line in path.read_bytes().splitlines():
                    try:
                        fields = from_json(line)
                    except ValueError:  # cut short, so it stayed in Postgres and was added again
                        continue
                    yield Erasure.model_validate(fields)

    def drop_expired(self) -> None:
        oldest = _file_name(time.time() - self._keep_seconds)
        with _files():
            for path in self._paths():
                if path.name < oldest:
                    path.unlink(missing_ok=True)

    def _paths(self) -> list[Path]:
        """Not by `glob`, to which a folder that cannot be read is empty."""
        paths = self._folder.iterdir() if self._folder.exists() else ()
        return [path for path in paths if path.match("erasures-*.jsonl")]


def _as_json(entry: Erasure) -> str:
    return entry.model_dump_json(exclude_defaults=True)


def _file_name(at: float) -> str:
    return time.strftime("erasures-%Y-%m-%d.jsonl", time.gmtime(at))


@contextmanager
def _files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ErasureLogUnavailable(f"the erasure log's folder cannot be used: {error.strerror}") from None
