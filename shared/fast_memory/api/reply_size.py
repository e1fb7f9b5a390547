"""Keeps a reply within the limit on a body. Past Lambda's own, the caller would get a bare 500, even for a write.

A page ends early and has a cursor. A reply without one (outcomes, a recall, a preview) must list every item, so its
last items lose their bulk instead.
"""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from fast_memory.errors import TooLarge
from fast_memory.limits import MAX_BODY_BYTES, clip

_LISTS = ("items", "recent_messages", "matches", "messages", "episodes", "left", "left_memories", "left_out")
_KEPT_BYTES = 100
_EMPTIED: dict[str, Any] = {"metadata": {}, "knowledge_keys": []} | dict.fromkeys(
    ("quote", "unit", "category", "subject", "agent_id", "name")
)


def as_json(reply: dict[str, Any]) -> str:
    body = to_json(reply)
    if (excess := len(body) - MAX_BODY_BYTES) > 0:
        for item in reversed(list(_items_of(reply))):
            if excess > 0:
                excess -= _abridge(item)
        body = to_json(reply)
    return within_limit(body)


def within_limit(body: bytes) -> str:
    if len(body) > MAX_BODY_BYTES:
        raise TooLarge(f"the reply would be over the limit of {MAX_BODY_BYTES:,} bytes; ask for less")
    return body.decode()


def _items_of(reply: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield from (result["memory"] for result in reply.get("results", ()) if result["memory"])
    for name in _LISTS:
        if isinstance(reply.get(name), list):
            yield from reply[name]


def _abridge(item: dict[str, Any]) -> int:
    """Returns how many bytes that saved."""
    cut = {name: clip(item[name], _KEPT_BYTES) for name in ("content", "value") if isinstance(item.get(name), str)}
    short = item | cut | {name: empty for name, empty in _EMPTIED.items() if name in item} | {"abridged": True}
    if (saved := len(to_json(item)) - len(to_json(short))) > 0:
        item.update(short)
    return max(0, saved)
