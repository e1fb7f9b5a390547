"""One memory of Mem0's `get_all`, from its library or its platform, in Python or JavaScript."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator
from pydantic.alias_generators import to_snake

from fast_memory.limits import MAX_CONTENT_CHARS
from fast_memory_cli.importers.records import Foreign, MaybeTime, Read, Record, digest, parts

_KEPT_IN_METADATA = ("run_id", "app_id", "actor_id", "role", "attributed_to", "categories")


def _through_its_day(value: Any) -> Any:
    """Mem0 shows a memory until its expiration date has passed in UTC."""
    return f"{value}T23:59:59Z" if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value) else value


class Memory(Foreign):
    id: str | None = None
    memory: str
    user_id: str | None = None
    agent_id: str | None = None
    categories: list[str] | None = None
    metadata: dict[str, Any] | None = None
    created_at: MaybeTime = None
    updated_at: MaybeTime = None
    expiration_date: Annotated[MaybeTime, BeforeValidator(_through_its_day)] = None


def read(item: dict[str, Any], label: str) -> Iterator[Read]:
    item = _in_snake_case(item)
    memory = Memory.model_validate(item)
    if not memory.memory.strip():
        raise ValueError("memory: is blank")
    created = memory.created_at or memory.updated_at
    times = {
        "observed_at": created,
        "created_at": created,
        "updated_at": memory.updated_at,
        "last_observed_at": memory.updated_at,
        "expires_at": memory.expiration_date,
    }
    fields = {
        "type": "memory",
        "agent_id": memory.agent_id or None,
        "category": memory.categories[0] if memory.categories else None,
        "metadata": {name: item[name] for name in _KEPT_IN_METADATA if item.get(name)} | (memory.metadata or {}),
        **{name: time.isoformat() for name, time in times.items() if time},
    }
    whole_id = memory.id or digest(memory.memory, created, memory.agent_id)
    pieces = [(whole_id, memory.memory)]
    if len(memory.memory) > MAX_CONTENT_CHARS:
        pieces = list(parts(whole_id, memory.memory, MAX_CONTENT_CHARS))
    for part_id, part in pieces:
        yield Record(label, {**fields, "id": part_id, "content": part}, _owner(memory))


def _in_snake_case(item: dict[str, Any]) -> dict[str, Any]:
    """The JavaScript client writes `userId` for `user_id`, and so on."""
    fields: dict[str, Any] = {}
    for name, value in item.items():
        if value not in (None, "") and fields.setdefault(to_snake(name), value) != value:
            raise ValueError(f"{to_snake(name)}: is given twice, with different values")
    return {"memory": item["memory"]} | fields


def _owner(memory: Memory) -> str | None:
    """A user who is named only in the metadata must not be taken for another either."""
    named = (value for name, value in (memory.metadata or {}).items() if to_snake(name) == "user_id" and value)
    return memory.user_id or next(map(str, named), None)
