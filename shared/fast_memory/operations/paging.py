"""Pages that stay under Lambda's limit on a reply, and the opaque cursors between them."""

import base64
import json
from collections.abc import Callable
from typing import Any

from fast_memory.domain.fields import clean_json
from fast_memory.errors import BadRequest
from fast_memory.sql import Rows

PAGE_BYTES = 2_200_000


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
        raise BadRequest("cursor: pass the next_cursor of the previous page") from None
    return place


def write_cursor(*place: object) -> str:
    return base64.urlsafe_b64encode(json.dumps(place, ensure_ascii=False).encode()).decode().rstrip("=")


def fitting(rows: Rows, limit: int, room: int = PAGE_BYTES, at_least: int = 1) -> Rows:
    kept = Rows()
    for row in rows[:limit]:
        room -= len(row)
        if len(kept) >= at_least and room < 0:
            break
        kept.append(row)
    return kept


def page(rows: Rows, limit: int, place_of: Callable[[Any], tuple[object, ...]]) -> tuple[Rows, str | None]:
    """Takes up to one row more than the limit, which is how it knows that there is a next page."""
    kept = fitting(rows, limit)
    return kept, write_cursor(*place_of(json.loads(kept[-1]))) if len(kept) < len(rows) else None
