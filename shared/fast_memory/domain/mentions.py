"""Finds and blanks the places where a text repeats a phrase, whatever its case, accents, endings or punctuation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fast_memory.domain.records import Memory
from fast_memory.search.terms import spans, terms

BLANK = "[…]"
_FEWEST_DIGITS = 5
_COMMON = frozenset(terms("yes no none true false ok okay unknown"))

Words = tuple[str, ...]


def words_of(text: str) -> Words:
    return tuple(term for _, _, term in spans(text))


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: dict[Words, list[str]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._numbers: dict[str, list[str]] = defaultdict(list)
        self.anchors: set[str] = set()  # a text that mentions a phrase is indexed under one of these terms
        for phrase in set(phrases):
            if not (words := words_of(phrase)):
                continue
            self._phrases[words].append(phrase)
            self._lengths[words[0]].add(len(words))
            if indexed := set(words).intersection(terms(phrase)):
                self.anchors.add(max(sorted(indexed), key=len))
            if (digits := "".join(words)).isdecimal() and _FEWEST_DIGITS < len(digits) <= 20:
                # 555-0142 is also written 5550142 or 55 50 142: any run of its digits may be one of the groups.
                self._numbers[digits].append(phrase)
                self.anchors.update(digits[:length] for length in range(1, len(digits) + 1))

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each mention as (start, end, phrase), in order of its start."""
        found = spans(text) if self._phrases else []
        words = [term for _, _, term in found]
        for index, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if index + length <= len(words):
                    for phrase in self._phrases.get(tuple(words[index : index + length]), ()):
                        yield found[index][0], found[index + length - 1][1], phrase
            if self._numbers and word.isdecimal():
                for last in range(index, min(index + 10, len(words))):
                    for phrase in self._numbers.get("".join(words[index : last + 1]), ()):
                        yield found[index][0], found[last][1], phrase

    def blank(self, text: str, also: "Phrases | None" = None) -> str:
        pieces, done = [], 0
        for start, end, _ in sorted([*self.find(text), *(also.find(text) if also else ())]):
            if start >= done:
                pieces += [text[done:start], BLANK]
            done = max(done, end)
        return "".join([*pieces, text[done:]])


def is_telling(phrase: str) -> bool:
    """False for words too common to identify anything, such as "no" or a short number."""
    if (digits := "".join(words_of(phrase))).isdecimal():
        return len(digits) >= _FEWEST_DIGITS
    return len("".join(set(terms(phrase)) - _COMMON).encode()) > 1


def telling_phrases(memory: Memory) -> list[str]:
    """The words by which other texts would repeat this memory."""
    value = "" if memory.value is None else str(memory.value)
    phrases = (value, f"{value} {memory.unit}" if value and memory.unit else "", memory.content)
    return [phrase for phrase in phrases if is_telling(phrase)]
