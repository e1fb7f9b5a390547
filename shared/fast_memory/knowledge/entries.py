"""Which catalog entries go with a request, within their own budget."""

import json
from collections.abc import Iterable

from fast_memory import replies
from fast_memory.knowledge.catalog import range_label
from fast_memory.knowledge.folder import Knowledge
from fast_memory.limits import TOKEN_BYTES, clip
from fast_memory.replies import Entry

_MOST_UNKNOWN = 100


def keys_of(memory: replies.Memory, knowledge: Knowledge) -> list[str]:
    """The entries that a memory names, itself or through today's profile."""
    rule = knowledge.profile.rule_for(memory["key"])
    return [*memory["knowledge_keys"], *(rule.knowledge_keys if rule else ())]


def label_of(memory: replies.Memory, knowledge: Knowledge) -> str | None:
    """Low, in range or high. Code decides this, because a model compares numbers badly."""
    if memory["value"] is None:
        return None
    entries = filter(None, map(knowledge.catalog.get, keys_of(memory, knowledge)))
    return next(filter(None, (range_label(memory["value"], memory["unit"], entry) for entry in entries)), None)


def describe(entry: Entry) -> str:
    data = f" {json.dumps(entry['data'], ensure_ascii=False)}" if entry["data"] else ""
    return f"[{entry['key']}] {entry['title']}: {entry['text']}{data}"


def choose_entries(keys: Iterable[str], knowledge: Knowledge) -> tuple[list[Entry], list[str]]:
    """The entries that fit, in the order named, and the keys that the catalog does not have."""
    room = knowledge.profile.budgets.knowledge * TOKEN_BYTES
    entries: list[Entry] = []
    unknown = []
    for key in dict.fromkeys(keys):
        entry = knowledge.catalog.get(key)
        if entry is None:
            unknown.append(key)
            continue
        size = len(describe(entry).encode()) + 1
        if size > room and not entries:  # the first is cut rather than left out
            excess = size - room + len("…".encode())
            if text := clip(entry["text"], len(entry["text"].encode()) - excess):
                entry, size = entry | {"text": f"{text}…"}, room
        if size <= room:
            entries.append(entry)
            room -= size
    return entries, unknown[:_MOST_UNKNOWN]
