"""The read-only catalog: entries by exact key, the entries that a text names, and readings against their ranges."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal

from fast_memory.knowledge.numbers import read_number
from fast_memory.replies import Entry

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no space marks where a word ends, so any character may end one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
# Accents and vowel signs belong to their word, though \w leaves them out.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])"


class Catalog:
    """An entry is built only when it is asked for, so that a large catalog costs little at start-up."""

    def __init__(self, aliases: Mapping[str, Sequence[str]], build_entry: Callable[[str], Entry]) -> None:
        self._aliases = aliases
        self._build_entry = build_entry

    def __len__(self) -> int:
        return len(self._aliases)

    def __iter__(self) -> Iterator[str]:
        return iter(self._aliases)

    def __contains__(self, key: object) -> bool:
        return key in self._aliases

    def get(self, key: str) -> Entry | None:
        return self._build_entry(key) if key in self._aliases else None

    def named_in(self, text: str) -> list[str]:
        """The keys whose key or alias stands in the text as whole words, in any case, in order of appearance."""
        return self._names.find(text) if self._aliases else []

    @cached_property
    def _names(self) -> "_NameIndex":
        return _NameIndex(self._aliases)


class _NameIndex:
    """At each word of a text, tries only the lengths of the names that begin with that word."""

    def __init__(self, aliases: Mapping[str, Sequence[str]]) -> None:
        self._word = re.compile(rf"{_LETTER}+|\S")
        self._keys: dict[str, list[str]] = {}
        self._lengths: dict[str, set[int]] = {}
        for key, others in aliases.items():
            for name in (key, *others):
                self._keys.setdefault(_fold(name), []).append(key)
        for name in self._keys:
            if first := self._word.match(name):
                self._lengths.setdefault(first[0], set()).add(len(name))

    def find(self, text: str) -> list[str]:
        text = _fold(text)
        words = list(self._word.finditer(text))
        ends = {word.end() for word in words}
        found: dict[str, None] = {}
        for word in words:
            for length in sorted(self._lengths.get(word[0], ()), reverse=True):
                end = word.start() + length
                if end in ends and (keys := self._keys.get(text[word.start() : end])):
                    found.update(dict.fromkeys(keys))
        return list(found)


def _fold(text: str) -> str:
    if text.isascii():
        return " ".join(text.lower().split())
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(folded.replace("’", "'").replace("i\u0307", "i").replace("ı", "i").split())


def range_label(value: object, unit: str | None, entry: Entry) -> Literal["low", "in range", "high"] | None:
    """Where a reading lies in the entry's range, ends included. None unless it is a number in the entry's own unit."""
    data = entry["data"]
    reading, low, high = (
        read_number(number, "." if "." in str(number) else None)
        for number in (value, data.get("low"), data.get("high"))
    )
    if reading is None or (low is None and high is None) or _unit(unit) != _unit(data.get("unit")):
        return None
    if low is not None and reading < low:
        return "low"
    return "high" if high is not None and reading > high else "in range"


def _unit(name: object) -> str:
    """mg/dl is mg/dL, and ug/L is µg/L."""
    return _fold(str(name or "")).replace(" ", "").replace("μ", "u")
