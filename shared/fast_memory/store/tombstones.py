"""What outlives a row, without its text: a deleted row's id, or a slot whose value has ended."""

from datetime import datetime

from pydantic_core import to_json

from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement

Tombstones = dict[str, datetime | None]  # by id; a slot's has the time at which it was closed

RESERVED = "!"  # starts the ids that an end user cannot import

_sql = SqlFile(__file__)


def read_tombstones(user_id: str, ids: list[str]) -> Read[Tombstones]:
    return _sql("by_ids", user_id=user_id, ids=ids).reading(_decode)


def add_tombstones(user_id: str, tombstones: Tombstones) -> Statement:
    rows = [{"id": name, "closed_at": closed_at} for name, closed_at in tombstones.items()]
    return _sql("add", user_id=user_id, rows=to_json(rows))


def _decode(rows: Rows) -> Tombstones:
    return {row["id"]: row["closed_at"] and datetime.fromisoformat(row["closed_at"]) for row in rows.values()}


def system_tombstone(slot: str) -> str:
    """Only the end of a system memory closes a slot to another."""
    return f"{RESERVED}system:{slot}"
