"""Reads catalog.json: {"entries": [{"key", "title", "text", "aliases", "data"}]}."""

import json
from typing import Any

from fast_memory.knowledge.catalog import FolderCatalog
from fast_memory.knowledge.entry_checks import check_key, check_range, read_bound
from fast_memory.knowledge.problems import FileProblem
from fast_memory.records.fields import clean_json
from fast_memory.replies import Entry

_MOST_LEVELS = 32
_FIELDS = {
    "key": (str, "text"),
    "title": (str, "text"),
    "text": (str, "text"),
    "aliases": (list, "a list"),
    "data": (dict, "an object"),
}


def read_json_catalog(text: str) -> FolderCatalog:
    return FolderCatalog.of(checked_entries(_listed(text)))


def checked_entries(listed: list[Any], first_number: int = 1) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    numbers: dict[str, int] = {}
    for number, given in enumerate(listed, start=first_number):
        try:
            entry = _entry(clean_json(given, _MOST_LEVELS))
            check_key(entry["key"], numbers, "entry")
        except ValueError as error:
            named = f" ({given['key']!r:.100})" if isinstance(given, dict) and given.get("key") else ""
            raise FileProblem(str(error), f"entry {number}{named}") from None
        entries[entry["key"]], numbers[entry["key"]] = entry, number
    return entries


def _listed(text: str) -> list[Any]:
    try:
        document = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise FileProblem(f"is not valid JSON: {error.msg}", f"line {error.lineno}, column {error.colno}") from None
    except (ValueError, RecursionError) as error:
        raise FileProblem(f"is not valid JSON: {error}") from None
    entries = document.get("entries") if isinstance(document, dict) else document
    if not isinstance(entries, list):
        raise FileProblem('must have the form {"entries": [...]}')
    return entries


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        names = [name for name, _ in pairs]
        repeated = next(name for name in names if names.count(name) > 1)
        raise FileProblem(f"{repeated!r} is set twice", f"entry {fields['key']!r}" if "key" in fields else None)
    return fields


def _entry(given: Any) -> Entry:
    if not isinstance(given, dict):
        raise ValueError("must be an object")
    if type(given.get("key")) is int:
        given["key"] = str(given["key"])
    for name, value in given.items():
        if name not in _FIELDS:
            raise ValueError(f"{name!r} is not a field of an entry; your own fields go inside data")
        if value is not None and not isinstance(value, _FIELDS[name][0]):
            raise ValueError(f"{name} must be {_FIELDS[name][1]}")
    aliases, data = given.get("aliases") or [], given.get("data") or {}
    if not all(isinstance(alias, str) for alias in aliases):
        raise ValueError("each alias must be text")
    for end in ("low", "high"):
        if end in data:
            data[end] = read_bound(end, data[end], None)
    check_range(data.get("low"), data.get("high"))
    key = (given.get("key") or "").strip()
    return Entry(key=key, title=given.get("title") or key, text=given.get("text") or "", aliases=aliases, data=data)
