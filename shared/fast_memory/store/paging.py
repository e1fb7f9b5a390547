"""Pages that stay under Lambda's limit on a reply, and the opaque cursors between them."""

import base64
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from fast_memory.adapters.statements import Read, Rows, Statement
from fast_memory.errors import BadRequest
from fast_memory.limits import PAGE_BYTES
from fast_memory.records.fields import clean_json

_BAD_CURSOR = "cursor: pass the next_cursor of the previous page"


def read_cursor(cursor: str | None, start: Any) -> Any:
    """A tuple of the same types as `start`, which stands for the first page."""
    if not cursor:
        return start
    try:
        place = clean_json(json.loads(base64.urlsafe_b64decode(cursor + "==")), 1)
        if not isinstance(place, list) or [*map(type, place)] != [*map(type, start)]:
            raise ValueError
        if any(isinstance(part, int) and abs(part) >= 2**31 for part in place):
            raise ValueError
    except (ValueError, RecursionError):
        raise BadRequest(_BAD_CURSOR) from None
    return place


def read_dated_cursor(cursor: str | None) -> tuple[datetime, str]:
    """For a list that runs back in time: the moment and the id that the page comes before."""
    time, name = read_cursor(cursor, ("9999-01-01T00:00:00+00:00", ""))
    try:
        return datetime.fromisoformat(time).astimezone(UTC), name
    except (ValueError, OverflowError):
        raise BadRequest(_BAD_CURSOR) from None


def write_cursor(*place: object) -> str:
    return base64.urlsafe_b64encode(json.dumps(place, ensure_ascii=False).encode()).decode().rstrip("=")


def fitting(rows: Sequence[bytes], limit: int, room: int = PAGE_BYTES, at_least: int = 1) -> Rows:
    kept = Rows()
    for row in rows[:limit]:
        room -= len(row)
        if len(kept) >= at_least and room < 0:
            break
        kept.append(row)
    return kept


def paged(statement: Statement, limit: int, *ordered_by: str) -> Read[tuple[Rows, str | None]]:
    """A page and the next one's cursor. The statement asks for one row more than the limit, to show if there is one."""

    def page(rows: Rows) -> tuple[Rows, str | None]:
        kept = fitting(rows, limit)
        if len(kept) == len(rows):
            return kept, None
        last = json.loads(kept[-1])
        return kept, write_cursor(*(last[column] for column in ordered_by))

    return statement.reading(page)
