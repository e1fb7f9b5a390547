"""A LangGraph store whose items are a user's memories: `graph.compile(store=MemoryStore())`.

An item's key is the memory's key, after any labels that follow the user's namespace: `recipes/soup`. Its whole value is
the memory's content, so that the guards, an edit and a forget all reach it. The metadata only says how to read it back.
"""

import asyncio
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any, cast
from urllib.parse import unquote

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from fast_memory.client.asynchronous import AnyClient, synchronous
from fast_memory.client.options import MemoryFields, NewMemory
from fast_memory.client.routes import Client
from fast_memory.client.transport import ServiceError
from fast_memory.replies import Memory

Namespace = tuple[str, ...]

_USER = "{user_id}"
_FIELD = "langgraph_field"  # the name of the value's one string, or None if the content is JSON
_SEARCH_TOKENS = 32_000


class MemoryStore(BaseStore):
    """`namespace` says where your namespaces have the user's id. It is never guessed, since that could mix users."""

    supports_ttl = True

    def __init__(self, namespace: Namespace = ("memories", _USER), *, memory: AnyClient | None = None) -> None:
        if namespace.count(_USER) != 1:
            raise ValueError(f"namespace must have the label {_USER!r} once")
        self._template, self._memory = namespace, synchronous(memory) or Client()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _run(self, op: Op) -> Result:
        if isinstance(op, SearchOp):
            return list(islice(self._search(op), op.offset, op.offset + op.limit))
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)[op.offset : op.offset + op.limit]
        user_id = self._user(op.namespace)
        labels = (*op.namespace[len(self._template) :], op.key)
        key = "/".join(label.replace("%", "%25").replace("/", "%2F") for label in labels)
        versions = self._versions(user_id, key)
        current = next((memory for memory in versions if memory["status"] == "active"), None)
        if isinstance(op, GetOp):
            return self._item(op.namespace, current) if current else None
        if op.value is not None:
            self._put(user_id, key, op, current)
        elif versions:  # by id, since a forget by key would take other agents' memories too
            self._memory.forget(user_id, ids=[memory["id"] for memory in versions])
        return None

    def _user(self, namespace: Namespace) -> str:
        pairs = list(zip(self._template, namespace, strict=False))
        if len(pairs) < len(self._template) or any(ours not in (_USER, theirs) for ours, theirs in pairs):
            raise InvalidNamespaceError(f"a namespace must begin with {self._template}, or pass yours to MemoryStore")
        return dict(pairs)[_USER]

    def _versions(self, user_id: str, key: str) -> list[Memory]:
        found = list(self._memory.memories(user_id, key=key, status="all"))
        if not found and re.fullmatch("[0-9a-f]{32}", key):
            try:
                found = [self._memory.get(user_id, key)]
            except ServiceError as error:
                if error.status != 404:
                    raise
        return [memory for memory in found if not memory["agent_id"] and _key_of(memory) == key]

    def _put(self, user_id: str, key: str, op: PutOp, found: Memory | None) -> None:
        content, field = _content(op.value or {})
        fields: MemoryFields = {"metadata": {**(found["metadata"] if found else {}), _FIELD: field}}
        if op.ttl:
            fields["ttl_seconds"] = math.ceil(op.ttl * 60)
        elif found:
            fields["expires_at"] = None
        if found:  # to remember it again would pass over a change of case or punctuation
            self._memory.edit(user_id, found["id"], content=content, **fields)
            return
        new = cast(NewMemory, {**fields, "key": key, "content": content})
        result = self._memory.remember(user_id, new)["results"][0]
        if result["outcome"] == "rejected":
            raise ValueError(f"the item was not stored: {result['reason']}")

    def _search(self, op: SearchOp) -> Iterator[SearchItem]:
        user_id, prefix, wanted = self._user(op.namespace_prefix), op.namespace_prefix, op.filter or {}
        if any(isinstance(value, dict) and any(name.startswith("$") for name in value) for value in wanted.values()):
            raise NotImplementedError("MemoryStore filters by equal values, and has no operators")
        found: Iterable[Memory]
        if op.query:
            recalled = self._memory.recall(user_id, op.query, budget_tokens=_SEARCH_TOKENS, min_score=0)["items"]
            found = [item for item in recalled if item["type"] == "memory"]
        else:
            found = (memory for memory in self._memory.memories(user_id) if not memory["agent_id"])
        for memory in found:
            item = self._item(prefix, memory)
            if item.namespace[: len(prefix)] == prefix and all(item.value.get(k) == v for k, v in wanted.items()):
                yield item

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        paths = {condition.match_type: tuple(condition.path) for condition in op.match_conditions or ()}
        if "suffix" in paths or "*" in paths.get("prefix", "*"):
            raise NotImplementedError("MemoryStore lists namespaces by a prefix that names the user, with no wildcard")
        return sorted({item.namespace[: op.max_depth] for item in self._search(SearchOp(paths["prefix"]))})

    def _item(self, within: Namespace, memory: Memory) -> SearchItem:
        *labels, key = map(unquote, _key_of(memory).split("/"))
        created, updated = datetime.fromisoformat(memory["created_at"]), datetime.fromisoformat(memory["updated_at"])
        score: Any = memory.get("score")
        return SearchItem((*within[: len(self._template)], *labels), key, _value(memory), created, updated, score)


def _key_of(memory: Memory) -> str:
    """A memory goes by its id if its key alone does not name it."""
    return memory["key"] if memory["key"] and not (memory["subject"] or memory["series"]) else memory["id"]


def _content(value: Mapping[str, Any]) -> tuple[str, str | None]:
    match list(value.items()):
        case [(field, str(text))] if text and text == text.strip():
            return text, field
        case _:
            return json.dumps(dict(value), ensure_ascii=False), None


def _value(memory: Memory) -> dict[str, Any]:
    field = memory["metadata"].get(_FIELD, "content")
    if field is None:
        with suppress(ValueError, TypeError):  # it was edited into plain text
            return dict(json.loads(memory["content"]))
    return {field or "content": memory["content"]}
