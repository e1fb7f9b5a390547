"""The read-only catalog: entries by exact key, the entries that a text names, and readings against their ranges."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Literal

from fast_memory.knowledge.numbers import read_number
from fast_memory.replies import Entry

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no space marks where a word ends, so any character may end one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
# Accents and vowel signs belong to their word, though \w leaves them out.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = rf"(?:[^\W{_UNSPACED}]+|[{_MARKS}])+|\S"
_WITH_UNIT = re.compile(r"([-+]?[0-9][0-9.,]*+) ?([^0-9eE ].*)")


class Catalog:
    """Entries and the index of names are built on demand, so that a large catalog costs little at start-up."""

    def __init__(
        self, keys: Collection[str], aliases_of: Callable[[str], list[str]], entry_of: Callable[[str], Entry]
    ) -> None:
        self._keys = keys
        self._aliases_of = aliases_of
        self._entry_of = entry_of

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def get(self, key: str) -> Entry | None:
        return self._entry_of(key) if key in self._keys else None

    def named_in(self, text: str) -> list[str]:
        """The keys whose key or alias stands in the text as whole words, in any case, in order of appearance."""
        return self._names.find(text) if self._keys and text else []

    @cached_property
    def _names(self) -> "_NameIndex":
        keys_by_name: dict[str, list[str]] = {}
        for key in self._keys:
            for name in (key, *self._aliases_of(key)):
                keys_by_name.setdefault(_fold(name), []).append(key)
        return _NameIndex(keys_by_name)


class _NameIndex:
    """Where a word of the text begins some name, looks up one slice for each length that names have."""

    def __init__(self, keys_by_name: dict[str, list[str]]) -> None:
        self._keys_by_name = keys_by_name
        self._word = re.compile(_WORD)
        self._first_words = {word[0] for word in map(self._word.match, keys_by_name) if word}
        self._lengths = sorted(set(map(len, keys_by_name)) - {0}, reverse=True)

    def find(self, text: str) -> list[str]:
        text = _fold(text)
        words = list(self._word.finditer(text))
        ends = {word.end() for word in words}
        starts = (word.start() for word in words if word[0] in self._first_words)
        slices = (
            text[start : start + length] for start in starts for length in self._lengths if start + length in ends
        )
        names = dict.fromkeys(name for name in slices if name in self._keys_by_name)
        return list(dict.fromkeys(key for name in names for key in self._keys_by_name[name]))


def _fold(text: str) -> str:
    if text.isascii():
        return " ".join(text.lower().split())
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(folded.replace("’", "'").replace("i\u0307", "i").replace("ı", "i").split())


def range_label(value: object, unit: str | None, entry: Entry) -> Literal["low", "in range", "high"] | None:
    """Where a reading lies in the entry's range, ends included. None unless it is a number in the entry's own unit."""
    data = entry["data"]
    if (
        isinstance(value, str)
        and (written := _WITH_UNIT.fullmatch(value.strip()))
        and _unit(unit) in ("", _unit(written[2]))
    ):
        value, unit = written[1], written[2]
    # 1.025 is a decimal, as it is in JSON. Only 1,025 is left in doubt.
    reading = read_number(value, "." if "." in str(value) else None)
    low, high = read_number(data.get("low")), read_number(data.get("high"))
    if reading is None or (low is None and high is None) or _unit(unit) != _unit(data.get("unit")):
        return None
    if low is not None and reading < low:
        return "low"
    return "high" if high is not None and reading > high else "in range"


def _unit(name: object) -> str:
    """mg/dl is mg/dL, and ug/L is µg/L."""
    return _fold(str(name or "")).replace(" ", "").replace("μ", "u")
