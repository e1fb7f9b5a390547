"""Keeps a memory's content and its value in agreement through an edit."""

import json
import re
from typing import Any

from fast_memory.errors import Invalid
from fast_memory.facts.comparison import numbers_in
from fast_memory.records.rows import Memory
from fast_memory.text.sentences import Span

_DETAILS = ("value", "unit")


def in_agreement(old: Memory, changes: dict[str, Any]) -> dict[str, Any]:
    """The changes, with the one side carried over to the other. Raises Invalid where that would be a guess."""
    agreed = dict(changes)
    for name in _DETAILS:
        was, content = getattr(old, name), agreed.get("content", old.content)
        now = agreed.get(name, was)
        if was is None or now is None:
            continue
        places = _places(was, old.content)
        if now != was and (content == old.content or _places(was, content)) and not _places(now, content):
            if places or "content" not in changes:
                agreed["content"] = _with_new(name, was, now, content)
        elif now != was and name == "value" and places and not _places(now, content):
            raise Invalid("value: the new content does not hold it; make them agree, or give null")
        elif now == was and content != old.content and not _still_holds(was, old.content, content):
            if name == "unit" and not places:
                continue
            if name not in changes or places:
                agreed[name] = _read_off(name, was, old.content, content)
    return agreed


def _still_holds(value: object, before: str, after: str) -> bool:
    """Not as part of another value, as York is of "New York", nor as another count, as in "3 cats and 2 dogs"."""
    for start, end in _places(value, after):
        previous, following = " ".join(after[:start].split()[-1:]), " ".join(after[end:].split()[:1])
        if isinstance(value, str):
            is_longer_name = previous.istitle() and previous not in before and not after.startswith(previous)
            if not is_longer_name:
                return True
        elif following in before or numbers_in(after) <= numbers_in(before):
            return True
    return False


def _with_new(name: str, was: object, now: object, content: str) -> str:
    places = _places(was, content)
    if name == "unit" and not places:
        return content
    if len(places) != 1:
        raise Invalid(f"content: give it too, so that it agrees with the new {name}")
    ((start, end),) = places
    return f"{content[:start]}{_written(now)}{content[end:]}"


def _read_off(name: str, was: object, before: str, after: str) -> object:
    """What stands where the old value stood, if that is all that has changed."""
    for start, end in _places(was, before):
        if found := re.fullmatch(f"{re.escape(before[:start])}(.+){re.escape(before[end:])}", after):
            if isinstance(was, str):
                return found[1]
            if re.fullmatch(r"-?\d{1,15}(\.\d{1,15})?", found[1]):
                return json.loads(found[1].lstrip("0") or "0") if found[1].isdecimal() else float(found[1])
    raise Invalid(f"{name}: give it too, or null, since the new content no longer holds the old one")


def _places(value: object, text: str) -> list[Span]:
    """Where it stands whole: 2 is not in 12, nor in 2.5."""
    whole = rf"(?<![a-z\d])(?<!\d[.,])(?<!\s-){re.escape(_written(value))}(?:\.0+)?(?!\d|[.,]\d)"
    whole += "" if _written(value)[-1:].isdecimal() else "(?![a-z])"
    return [match.span() for match in re.finditer(whole, text, re.IGNORECASE)]


def _written(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
