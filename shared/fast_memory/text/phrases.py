"""Finds and blanks the places where a text repeats a phrase, whatever its case, accents, endings or punctuation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fast_memory.text.sentences import Span
from fast_memory.text.terms import NUMBER_END, Word, spans, terms

BLANK = "[…]"
FEWEST_DIGITS = 5
_PHONE_DIGITS = 10

_Terms = tuple[str, ...]


def words_of(text: str) -> _Terms:
    return tuple(term for _, _, term in spans(text))


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: dict[_Terms, list[str]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._numbers: dict[str, list[tuple[str, str]]] = defaultdict(list)
        # A text that mentions a phrase is indexed under every term of one of these groups.
        self.term_groups: set[frozenset[str]] = set()
        for phrase in set(phrases):
            if not (words := words_of(phrase)):
                continue
            self._phrases[words].append(phrase)
            self._lengths[words[0]].add(len(words))
            if indexed := set(words).intersection(terms(phrase)):
                self.term_groups.add(frozenset(indexed))
            if (digits := "".join(words)).isdecimal() and FEWEST_DIGITS <= len(digits) <= 20:
                # 555-0142 is also written 5550142 or 55 50 142, so any run of its last digits may be the last group.
                self._numbers[digits[-NUMBER_END:]].append((digits, phrase))
                self.term_groups.update(frozenset([digits[start:]]) for start in range(len(digits)))

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def find(self, text: str, its_spans: list[Word] | None = None) -> Iterator[tuple[int, int, str]]:
        """Each mention as (start, end, phrase), in order of its start."""
        found = its_spans or (spans(text) if self._phrases else [])
        words = tuple(term for _, _, term in found)
        for index, word in enumerate(words):
            if word not in self._lengths and not self._numbers:
                continue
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

    def cuts(self, text: str, its_spans: list[Word] | None = None) -> list[Span]:
        return [(start, end) for start, end, _ in self.find(text, its_spans)]


def _same_number(digits: str, run: str) -> bool:
    """A phone number is written with or without its country and area codes."""
    if len(digits) < _PHONE_DIGITS or not run.isdecimal():
        return run == digits
    return digits.endswith(run) or (run.endswith(digits[1 - _PHONE_DIGITS :]) and len(run) <= len(digits) + 4)


def blank(text: str, cuts: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(cuts):
        if start >= done:
            pieces += [text[done:start], BLANK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def cut_quote(quote: str, message: str, cuts: list[Span]) -> str:
    """The quote as it will stand in its message once that is blanked, so that a later forget still finds it there."""
    for start, end in Phrases([quote]).cuts(message)[:1]:
        if inside := [(max(a, start) - start, min(b, end) - start) for a, b in cuts if a < end and b > start]:
            return blank(message[start:end], inside)
    return quote
