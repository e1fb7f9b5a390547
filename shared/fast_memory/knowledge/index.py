"""The index of a catalog: lists under headings. A published catalog stores it, so this is a stored format."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from fast_memory.replies import Entry
from fast_memory.text.phrases import words_of
from fast_memory.text.terms import terms

# A heading is one of these signs and a text. Lists hold the numbers of entries, unless it says otherwise.
EXACT = "="  # a key or an alias, folded
EXACT_START = "^"  # the first word of such names: their lengths in characters
NAME = "~"  # the terms of a title or an alias
NAME_START = "<"  # the first term of such names: their lengths in terms
IN_NAME = "#"  # a term of a title or an alias
IN_TEXT = ":"  # a term anywhere in the entry
PREFIX = "*"  # the first letters of terms in titles and aliases: those terms
PREFIX_LETTERS = 3

_READ_CHARACTERS = 2_000  # of an entry's text, and of its data
_MOST_NAME_WORDS = 24
_DIGIT = re.compile(r"\d")
_SUBTITLE = re.compile(r" [-–—|] | \(|: ")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no space marks where a word ends, so any character may end one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
# Accents and vowel signs belong to their word, though \w leaves them out.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
WORD = rf"(?:[^\W{_UNSPACED}]+|[{_MARKS}])+|\S"
_FIRST_WORD = re.compile(WORD)


class Index:
    def __init__(self) -> None:
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._values: dict[str, set[int | str]] = defaultdict(set)

    def add(self, number: int, entry: Entry) -> None:
        headings = set()
        for name in map(fold_name, (entry["key"], *entry["aliases"])):
            if first := _FIRST_WORD.match(name):
                headings.add(EXACT + name)
                self._values[EXACT_START + first[0]].add(len(name))
        for name in names_of(entry):
            if 0 < len(words := words_of(name)) <= _MOST_NAME_WORDS:
                headings.add(NAME + " ".join(words))
                self._values[NAME_START + words[0]].add(len(words))
        for term in set(terms(" ".join(names_of(entry)))):
            headings.add(IN_NAME + term)
            if not term.isdecimal():
                self._values[PREFIX + term[:PREFIX_LETTERS]].add(term)
        for heading in (*headings, *(IN_TEXT + term for term in terms_of(entry))):
            self._numbers[heading].append(number)

    def lists(self) -> dict[str, list[Any]]:
        return self._numbers | {heading: sorted(values) for heading, values in self._values.items()}


def names_of(entry: Entry) -> list[str]:
    """What people call it: its title, also without a subtitle or "the", and the aliases that are not codes."""
    title = entry["title"][:_READ_CHARACTERS]
    short = _SUBTITLE.split(title, 1)[0].removeprefix("The ")
    aliases = (alias for alias in entry["aliases"] if " " in alias or not _DIGIT.search(alias))
    return list(dict.fromkeys([title, short, *aliases]))


def terms_of(entry: Entry) -> set[str]:
    data = " ".join(_texts_in(entry["data"]))
    return set(terms(" ".join([*names_of(entry), entry["text"][:_READ_CHARACTERS], data[:_READ_CHARACTERS]])))


def _texts_in(data: Any) -> Iterator[str]:
    """Without links and codes, which nobody asks by in passing."""
    if isinstance(data, str) and "://" not in data and (" " in data or not _DIGIT.search(data)):
        yield data
    elif isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from _texts_in(value)


def fold_name(text: str) -> str:
    if text.isascii():
        return " ".join(text.lower().split())
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(folded.replace("’", "'").replace("i\u0307", "i").replace("ı", "i").split())
