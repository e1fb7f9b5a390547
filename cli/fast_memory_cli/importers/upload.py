"""Sends records to the service in batches, one user's at a time, and counts what became of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from fast_memory.client import Client, ServiceError
from fast_memory.client.transport import encode
from fast_memory.limits import MAX_ITEMS
from fast_memory.replies import Imported
from fast_memory_cli.importers.records import Record, Refused

_BATCH_BYTES = 1_000_000  # well inside the body limit, and quick enough for the gateway's timeout
_WAITING_BYTES = 8_000_000  # over all users, whose records may be interleaved
_SMALL_BATCH = 50  # records
_REFUSING_STATUSES = {400, 409, 413, 422}


@dataclass
class Stored:
    memories: int = 0
    messages: int = 0
    skipped: int = 0


@dataclass
class _Batch:
    user_id: str
    records: list[Record] = field(default_factory=list)
    size: int = 0


def upload(
    client: Client, owned: Iterable[tuple[str, Record]], refuse: Callable[[Refused], None], *, to_spaces: bool = False
) -> Stored:
    stored = Stored()
    for batch in _batches(owned, refuse):
        user_id, space_id = (None, batch.user_id) if to_spaces else (batch.user_id, None)
        _send(partial(client.import_records, user_id, space_id=space_id), batch.records, stored, refuse)
    return stored


def _send(
    send: Callable[[list[dict[str, Any]]], Imported],
    records: list[Record],
    stored: Stored,
    refuse: Callable[[Refused], None],
) -> None:
    try:
        reply = send([record.fields for record in records])
    except ServiceError as error:
        if error.status in _REFUSING_STATUSES:
            for record in records:
                refuse(Refused(record.label, error.message))
        elif error.status >= 500 and len(records) > _SMALL_BATCH:  # it may have been too much work for one request
            for start in range(0, len(records), _SMALL_BATCH):
                _send(send, records[start : start + _SMALL_BATCH], stored, refuse)
        else:
            raise
    else:
        stored.memories += reply["memories"]
        stored.messages += reply["messages"]
        stored.skipped += reply["skipped"]
        for refusal in reply["refused"]:
            refuse(Refused(records[refusal["index"]].label, refusal["reason"]))


def _batches(owned: Iterable[tuple[str, Record]], refuse: Callable[[Refused], None]) -> Iterator[_Batch]:
    """Keeps each user's records in their order."""
    waiting: dict[str, _Batch] = {}
    waiting_bytes = 0
    for user_id, record in owned:
        try:
            size = len(encode(record.fields))
        except RecursionError:
            refuse(Refused(record.label, "is nested too deeply"))
            continue
        batch = waiting.get(user_id)
        if batch and (len(batch.records) == MAX_ITEMS or batch.size + size > _BATCH_BYTES):
            waiting_bytes -= batch.size
            yield waiting.pop(user_id)
        batch = waiting.setdefault(user_id, _Batch(user_id))
        batch.records.append(record)
        batch.size += size
        waiting_bytes += size
        if waiting_bytes > _WAITING_BYTES:
            yield from waiting.values()
            waiting, waiting_bytes = {}, 0
    yield from waiting.values()
