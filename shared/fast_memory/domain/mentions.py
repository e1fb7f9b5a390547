"""Finds and blanks the places where a text repeats a phrase, whatever its case, accents, endings or punctuation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from fast_memory.domain.records import Memory
from fast_memory.search.terms import NUMBER_END, spans, terms

BLANK = "[…]"
_FEWEST_DIGITS = 5
_PHONE_DIGITS = 10
_IDENTIFIER = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{1,255}\w|(?!\d{4}-\d\d-\d\d)(?<![\d-])\d(?:[ .()-]{0,2}\d){6,18}"
)
# Values that answer a question or take a stance. What they are about is in the memory's key and content.
_COMMON = frozenset(
    terms("yes no none true false ok okay unknown like dislike love hate enjoy prefer avoid allergic intolerant")
)

Words = tuple[str, ...]
Cut = tuple[int, int]


def words_of(text: str) -> Words:
    return tuple(term for _, _, term in spans(text))


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: dict[Words, list[str]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._numbers: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.anchors: set[str] = set()  # a text that mentions a phrase is indexed under one of these terms
        for phrase in set(phrases):
            if not (words := words_of(phrase)):
                continue
            self._phrases[words].append(phrase)
            self._lengths[words[0]].add(len(words))
            if indexed := set(words).intersection(terms(phrase)):
                self.anchors.add(max(sorted(indexed), key=len))
            if (digits := "".join(words)).isdecimal() and _FEWEST_DIGITS <= len(digits) <= 20:
                # 555-0142 is also written 5550142 or 55 50 142, so any run of its last digits may be the last group.
                self._numbers[digits[-NUMBER_END:]].append((digits, phrase))
                self.anchors.update(digits[start:] for start in range(len(digits)))

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each mention as (start, end, phrase), in order of its start."""
        found = spans(text) if self._phrases else []
        words = tuple(term for _, _, term in found)
        for index, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if index + length <= len(words):
                    for phrase in self._phrases.get(words[index : index + length], ()):
                        yield found[index][0], found[index + length - 1][1], phrase
            if self._numbers and word.isdecimal():
                for last in range(index, min(index + 10, len(words))):
                    run = "".join(words[index : last + 1])
                    for digits, phrase in self._numbers.get(run[-NUMBER_END:], ()):
                        if _same_number(digits, run):
                            yield found[index][0], found[last][1], phrase

    def cuts(self, text: str) -> list[Cut]:
        return [(start, end) for start, end, _ in self.find(text)]


def _same_number(digits: str, run: str) -> bool:
    """A phone number is written with or without its country and area codes."""
    if len(digits) < _PHONE_DIGITS or not run.isdecimal():
        return run == digits
    return digits.endswith(run) or (run.endswith(digits[1 - _PHONE_DIGITS :]) and len(run) <= len(digits) + 4)


def blank(text: str, cuts: Iterable[Cut]) -> str:
    pieces, done = [], 0
    for start, end in sorted(cuts):
        if start >= done:
            pieces += [text[done:start], BLANK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def cut_quote(quote: str, message: str, cuts: list[Cut]) -> str:
    """The quote as it will stand in its message once that is blanked, so that a later forget still finds it there."""
    for start, end in Phrases([quote]).cuts(message)[:1]:
        if inside := [(max(a, start) - start, min(b, end) - start) for a, b in cuts if a < end and b > start]:
            return blank(message[start:end], inside)
    return quote


def is_telling(phrase: str) -> bool:
    """False for words too common to identify anything, such as "no" or a short number."""
    if (digits := "".join(words_of(phrase))).isdecimal():
        return len(digits) >= _FEWEST_DIGITS
    return len("".join(set(terms(phrase)) - _COMMON).encode()) > 1


def telling_phrases(memory: Memory) -> list[str]:
    """The words by which other texts would repeat this memory."""
    # Without a value, a long number or an email address in the content stands in for one.
    values = (
        set(_IDENTIFIER.findall(memory.content))
        if memory.value is None
        else {str(memory.value), str(memory.value).removesuffix(".0")}
    )
    measures = [f"{value} {memory.unit}" for value in values if memory.unit]
    telling = list(filter(is_telling, (*values, *measures, memory.content)))
    if not memory.quote:
        return telling
    # A quote counts if it names what the fact is about, and the value does not give it away already. One such as
    # "yes, since May" means something else in any other message.
    topic, known = set(terms(f"{memory.content} {memory.key or ''}")) - _COMMON, Phrases(telling)
    quotes = {memory.quote, *(source.quote for source in memory.sources)}
    return telling + [q for q in quotes if topic.intersection(terms(q)) and is_telling(q) and not known.cuts(q)]
