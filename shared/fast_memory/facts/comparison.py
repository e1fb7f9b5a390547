"""How a new wording stands to the known one: the same, fuller, or another value."""

import re
from typing import Literal

from fast_memory.records.rows import Memory
from fast_memory.text.comparing import is_against, plain
from fast_memory.text.terms import terms

Change = Literal["new", "same", "refines"]

_NUMBER = re.compile(r"\d+")


def compare(known: Memory, new: Memory, declared: Change | None = None) -> Change:
    """`declared` is the word of a model that was shown the known fact. Without it, the words have to show."""
    has_its_value = new.value is None or same_value(known, new)
    if plain(known.content) == plain(new.content) and has_its_value:
        return "same"
    if declared == "new" or (not new.is_event and _numbers(known.value) != _numbers(new.value) and not has_its_value):
        return "new"
    if declared:
        return declared if has_its_value or new.is_event else "refines"
    if new.value is None or not has_its_value or is_against(known.content) != is_against(new.content):
        return "new"
    if not _numbers(new.content) <= _numbers(f"{known.content} {known.value}"):
        return "new" if _numbers(known.content) - _numbers(new.content) else "refines"
    # A caller who sends other words means them to be kept. A model words a fact differently each time.
    return "refines" if new.source != "extracted" or _says_more(known, new) else "same"


def same_value(one: Memory, other: Memory) -> bool:
    def text(value: object) -> str:
        return plain(value).removesuffix(".0")

    return text(one.value) == text(other.value) and plain(one.unit) == plain(other.unit)


def _says_more(known: Memory, new: Memory) -> bool:
    before, now = set(terms(known.content)), set(terms(new.content))
    added = now - before - set(terms(known.quote or ""))
    return len(now) >= len(before) and not added.isdisjoint(terms(new.quote or ""))


def _numbers(text: object) -> set[str]:
    return set(_NUMBER.findall(str(text)))
