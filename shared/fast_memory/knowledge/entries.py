"""Which catalog entries go with a request, within their own budget."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from fast_memory import replies
from fast_memory.knowledge.profile import Profile
from fast_memory.limits import TOKEN_BYTES, clip
from fast_memory.replies import Entry

_CUT = "…"


class Said(NamedTuple):
    role: str
    text: str


def said_before(conversation: list[Said]) -> list[Said]:
    """What precedes the user's last message."""
    last_question = max((place for place, said in enumerate(conversation) if said.role == "user"), default=0)
    return conversation[:last_question]


def keys_of(memory: replies.Memory, profile: Profile) -> list[str]:
    """The entries that a memory names, itself or through today's profile."""
    rule = profile.rule_for(memory["key"])
    return [*memory["knowledge_keys"], *(rule.knowledge_keys if rule else ())]


def as_close(entry: Entry) -> Entry:
    return entry | {"close": True}


def describe(entry: Entry) -> str:
    data = f" {json.dumps(entry['data'], ensure_ascii=False)}" if entry["data"] else ""
    return f"[{entry['key']}] {entry['title']}: {entry['text']}{data}"


def fitting(wanted: Iterable[Entry], budget_tokens: int, leading: int = 1) -> list[Entry]:
    """In the order given, and each once. The `leading` ones are cut to a fair share rather than left out."""
    room = budget_tokens * TOKEN_BYTES
    distinct: dict[str, Entry] = {}
    for entry in wanted:
        distinct.setdefault(entry["key"], entry)
    share = _fair_share([_size(entry) for entry in islice(distinct.values(), leading)], room)
    entries: list[Entry] = []
    for place, entry in enumerate(distinct.values()):
        shown = _cut(entry, share) if place < leading else entry
        if (size := _size(shown)) <= room:
            entries.append(shown)
            room -= size
    return entries


def _fair_share(sizes: list[int], room: int) -> int:
    """The most that one may take, if what the small ones leave goes to the others."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - done)):
            return share
        room -= size
    return max(sizes, default=0)


def _cut(entry: Entry, most_bytes: int) -> Entry:
    """The text goes first, and then the largest fields of the data."""
    if _size(entry) <= most_bytes:
        return entry
    sizes = {name: len(json.dumps({name: value}, ensure_ascii=False).encode()) for name, value in entry["data"].items()}
    room = most_bytes - _size(entry | {"text": _CUT, "data": {}}) - 1
    kept = set()
    for name in sorted(sizes, key=sizes.__getitem__):
        room -= sizes[name]
        if room >= 0:
            kept.add(name)
    data = {name: value for name, value in entry["data"].items() if name in kept}
    text = clip(entry["text"], most_bytes - _size(entry | {"text": _CUT, "data": data}))
    return entry | {"text": text + _CUT, "data": data}


def _size(entry: Entry) -> int:
    return len(describe(entry).encode()) + 1
