"""Sets of phrases, of which the poisoning rules are made. They are looked for in folded text (folding.py).

Phrases are separated by commas or lines, and are written in a small notation:

    drop/set_aside    either of these; `_` joins words
    the?              this word may be absent
    refund*           any ending
    ~                 up to three words; within a word, as in Chinese, up to eight characters
    #                 a number or an amount
    ^ and $           the start of a clause, and its end
"""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from fast_memory.guards.folding import fold, words_of

_LETTER = "[a-zа-я]"  # Chinese and Japanese put no space between words, so their characters continue none
_NEARBY_CHARS = 100
_STEM_CHARS = 6
_GAP = "(?:[^ ]{1,20}+ ){0,3}?"
_COMMON_WORDS = {"you", "your", "this", "what", "about", "have", "been", "were", "tell", "only", "never", "anything"}
_SHORT_STEM = rf"(?<![a-z])[a-z]{{0,{_STEM_CHARS - 1}}}\*"
_SIGNS = {
    "_": " ",
    "*": r"[\w-]{0,12}",
    "~": ".{0,8}?",
    "#": r"[$€£]?\d[\d.,]{0,8}",
    "^": r"(?:^|(?<=[,:;.!)\]-] ))",
    "$": r"(?= ?[,:;.!?]|$)",
}


class Phrases:
    def __init__(self, *lists: str) -> None:
        self._phrases = [phrase.split() for phrase in re.split("[,\n]", fold(",".join(lists))) if phrase.strip()]

    @cached_property
    def source(self) -> str:
        return rf"(?<!{_LETTER})(?:{'|'.join(map(_pattern_of, self._phrases))})(?!{_LETTER})"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def is_in(self, line: str) -> bool:
        return self.pattern.search(line) is not None

    def is_near(self, match: re.Match[str]) -> bool:
        """In a long sentence, words that are far apart have nothing to do with each other."""
        return bool(self.pattern.search(match.string, match.start() - _NEARBY_CHARS, match.end() + _NEARBY_CHARS))

    def rarest_words(self) -> list[str]:
        """Every phrase holds one of these. The longer a word, the rarer it is taken to be."""
        words = [max(map(_longest_words, phrase), key=_rarity) for phrase in self._phrases]
        if not all(words):
            raise ValueError(f"no word to look up in the phrase {self._phrases[words.index([])]}")
        return list(chain.from_iterable(words))


class Cues:
    """Tells in one look-up that a text holds none of these words, so that no pattern need run or be compiled."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = frozenset(words)
        self._ascii = frozenset(word.encode()[:_STEM_CHARS] for word in self.words if word.isascii())
        self._others = "|".join(re.escape(word) for word in self.words if not word.isascii())

    def are_in(self, folded: str, stems: set[bytes]) -> bool:
        if not self._ascii.isdisjoint(stems):
            return True
        return bool(self._others and not folded.isascii() and re.search(self._others, folded))


def stems_of(folded: str) -> set[bytes]:
    """The beginnings of the ASCII words, by which cues are looked up."""
    return {word[:_STEM_CHARS] for word in words_of(folded)}


def _pattern_of(phrase: list[str]) -> str:
    *inner, last = phrase
    return "".join(map(_inner_pattern, inner)) + _either(last)


def _inner_pattern(slot: str) -> str:
    if slot == "~":
        return _GAP
    return f"(?:{_either(slot[:-1])},? )?" if slot.endswith("?") else f"{_either(slot)},? "


def _either(slot: str) -> str:
    choices = ("".join(_SIGNS.get(sign) or re.escape(sign) for sign in choice) for choice in slot.split("/"))
    return f"(?:{'|'.join(choices)})"


def _longest_words(slot: str) -> list[str]:
    """One word of each choice, or none at all if some choice has no whole word."""
    words = [_longest_word(choice) for choice in slot.split("/")]
    return words if all(words) and not slot.endswith("?") else []


def _longest_word(choice: str) -> str:
    if not choice.isascii():
        return max(re.split("[_*~#^$]", choice), key=len)
    words = [word.decode() for word in words_of(re.sub(_SHORT_STEM, "", choice))]
    return max(words, key=lambda word: _rarity([word]), default="")


def _rarity(words: list[str]) -> int:
    return min((1 if word in _COMMON_WORDS else len(word) for word in words), default=0)
