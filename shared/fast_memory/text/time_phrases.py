"""Puts a text's time phrases into English, word by word and then in English order, so that one parser reads all."""

import re
from collections.abc import Iterator
from functools import cache

from fast_memory.text.english import MONTHS, SEASONS, WEEKDAYS
from fast_memory.text.inflection import script_of
from fast_memory.text.signs import is_english_sentence, languages_shown
from fast_memory.text.terms import fold, spans
from fast_memory.text.time_words import TIME_WORDS, TimeWords

_GAP = "|"  # any other word
_GAPS = re.compile(r"\|(?: \|)+")
_KANA = {"HIRAGANA": "CJK", "KATAKANA": "CJK"}

_COUNT = r"(\d{1,3}|few)"
_UNIT = "(day|week|month|year)"
_MONTH = f"({'|'.join(MONTHS)})"
_IN_A_YEAR = f"({'|'.join([*MONTHS, *SEASONS])})"
_NAMED = f"({'|'.join(['weekend', 'week', 'month', 'year', *MONTHS, *SEASONS, *WEEKDAYS])})"
_REORDERINGS = [
    (rf"{_COUNT} 1 (?={_UNIT} ago)", r"\1 "),  # "21 год назад" holds "год назад"
    (r"(last|this|year) in", r"\1"),  # "прошлой весной" holds "весной"
    (rf"before {_COUNT} {_UNIT}", r"\1 \2 ago"),
    (rf"(?:last|past) {_COUNT} {_UNIT}|{_COUNT} last (day|week|month)", r"the last \1\3 \2\4"),
    (rf"{_COUNT} {_UNIT} past", r"the last \1 \2"),
    (rf"{_COUNT} {_UNIT} last", r"\1 \2 ago"),
    (rf"(?<!last )(?<!this )(?<!\d ){_NAMED} (last|this)(?! {_NAMED})", r"\2 \1"),
    (rf"(last|this) year {_IN_A_YEAR}", r"\2 \1 year"),
    (rf"(\d{{4}}) year {_IN_A_YEAR}( \d\d?)?", r"\2\3 \1"),
    (rf"{_IN_A_YEAR} (\d{{4}}) year", r"\1 \2"),
    (r"(\d{4}) year|year (\d{4})", r"in \1\2"),
    (rf"in month {_MONTH}", r"in \1"),
    (rf"in ({'|'.join(SEASONS)})", r"in the \1"),
    (rf"in ({'|'.join(WEEKDAYS)})", r"on \1"),
]
_LONE_MONTH = rf"(?<!\d )(?<!last )(?<!this ){_MONTH}"


class _Translator:
    def __init__(self, table: TimeWords) -> None:
        entries = [entry.strip().split("=") for entry in table.entries.split(",")]
        numbers = [str(number) for number in range(1, 13)]
        lists = ((numbers, table.numbers), (MONTHS, table.months), (SEASONS, table.seasons), (WEEKDAYS, table.weekdays))
        for names, listed in lists:
            entries += ([name, words] for name, words in zip(names, listed.split(","), strict=False) if words)
        self._english = {_words(phrase): english for english, phrases in entries for phrase in phrases.split("|")}
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(self._english, key=len)}  # by first word
        self._has_prepositions = "in" in self._english.values()

    def translate(self, words: tuple[str, ...]) -> str:
        if self._longest.keys().isdisjoint(words):
            return ""
        english = _GAPS.sub(_GAP, " ".join(self._word_by_word(words)))
        for pattern, replacement in _REORDERINGS:
            english = re.sub(rf"\b(?:{pattern})\b", replacement, english)
        return english if self._has_prepositions else re.sub(_LONE_MONTH, r"in \1", english)

    def _word_by_word(self, words: tuple[str, ...]) -> Iterator[str]:
        at = 0
        while at < len(words):
            lengths = range(min(self._longest.get(words[at], 0), len(words) - at), 0, -1)
            length = next((n for n in lengths if words[at : at + n] in self._english), 1)
            english = self._english.get(words[at : at + length], words[at] if words[at].isdecimal() else _GAP)
            if english != "skip":
                yield _GAP if english == "other" else english
            at += length


def translations(text: str) -> Iterator[str]:
    """The text's time words in English, once for each other language that it may be in."""
    if is_english_sentence(text):
        return
    shown = languages_shown(text)
    words = _words(text)
    scripts = {_KANA.get(script, script) for script in map(script_of, words)}
    for language, table in TIME_WORDS.items():
        if table.script in scripts:
            misleading = _words(table.shared) if shown and language not in shown else ()
            yield _translator(table).translate(tuple(_GAP if word in misleading else word for word in words))


@cache
def _translator(table: TimeWords) -> _Translator:
    return _Translator(table)


def _words(text: str) -> tuple[str, ...]:
    return tuple(fold(text[start:end]) for start, end, _ in spans(text))
