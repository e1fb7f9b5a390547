"""Widens a query's terms to the other forms of their words that a user's index holds.

The index keeps words as they were said. A `Word` tells what to look for there, generously, and then picks its own
forms from what came back.
"""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from fast_memory.text.inflection import Language, differ_as_names_do, is_english, languages_written_like, same_word
from fast_memory.text.signs import ENGLISH, languages_shown
from fast_memory.text.terms import MAX_TERM_BYTES, english_stem, fold, spans

MOST_WORDS = 16  # of a long query, the longest are widened
_SHORTEST_PART = 4  # of a compound
SHORTEST_COMPOUND = 3 + _SHORTEST_PART
_LONG_WORD = 8  # letters; in an English sentence, a shorter unknown word is most often a name
_LONG_COMPOUND = 10  # a shorter word may start like another by chance
_SURE_ROOT = 5  # letters
_SYLLABLE = re.compile("(?=.{3}).*[aeiouy]")


class Word:
    """One term of a query, in the languages that it may be in."""

    def __init__(self, term: str, written: str, languages: Iterable[Language], *, is_sure: bool) -> None:
        """`is_sure` says that the query shows its language."""
        self.term, self.is_sure, self._is_capitalised = term, is_sure, written[0].isupper()
        self._folded = fold(written[:MAX_TERM_BYTES])
        self._roots = {language: language.roots(self._folded) for language in languages}
        # A root that stands alone was indexed like an English word.
        self._stems = {english_stem(root) for root in set().union(*self._roots.values()) if root.isascii()}

    @cached_property
    def starts(self) -> set[str]:
        """Every form starts with one of these, and so does each part of the word if it is a compound."""
        starts = {start for language, roots in self._roots.items() for start in language.starts(roots)}
        if self.cores:
            starts |= {self.term[: _SHORTEST_PART + 1], *self._last_parts}
        return starts | {stem for stem in self._stems if len(stem) > 2}

    @cached_property
    def cores(self) -> set[str]:
        """A compound of the word holds one of these."""
        compounding = [roots for language, roots in self._roots.items() if language.grammar.compounds]
        if not compounding:
            return set()
        return {root for roots in ([self.term], *compounding) for root in roots if len(root) >= _SHORTEST_PART}

    def forms_among(self, stored: Collection[str]) -> list[str]:
        """Its forms and compounds, without the term itself. If the user has said none, the word's own parts."""
        is_stored = self.term in stored
        clues = self.starts | self.cores
        alike = [other for other in stored if any(clue in other for clue in clues) and other != self.term]
        if self.term.isascii() and not self.is_sure:
            alike = [other for other in alike if not is_english(other)]
        if self.term.isascii() and self._is_capitalised and (is_stored or not self.is_sure):
            alike = [other for other in alike if not differ_as_names_do(self.term, other)]
        forms = [other for other in alike if self._has_form(other) or self._has_compound(other)]
        return forms if forms or is_stored else [other for other in alike if self._has_part(other)]

    def is_surely(self, form: str) -> bool:
        """Whether one of its forms shares so much with it that no other word is likely to: not casa and caso."""
        if self.term in form:
            return len(self.term) >= _SURE_ROOT
        shared = (roots & language.roots(form) for language, roots in self._roots.items())
        return any(len(root) >= _SURE_ROOT for roots in shared for root in roots)

    def _has_form(self, other: str) -> bool:
        for language, roots in self._roots.items():
            shared = roots & language.roots(other) or self._stems & {other}
            # Two letters are a root only where they are a word.
            if any(len(root) > 2 or root in (self._folded, other) for root in shared):
                return other not in language.function_terms
        return False

    def _has_compound(self, other: str) -> bool:
        for core in self.cores:
            at = other.rfind(core)
            if at == 0 and len(other) >= max(_LONG_COMPOUND, len(self.term) + _SHORTEST_PART):
                return True
            if at > 0 and _SYLLABLE.match(other[:at]) and self._has_form(other[at:]):
                return True
        return False

    def _has_part(self, other: str) -> bool:
        if not self.cores or len(self.term) - len(other) < _SHORTEST_PART:
            return False
        return other in self._last_parts or (len(other) > _SHORTEST_PART and self.term.startswith(other))

    @property
    def _last_parts(self) -> list[str]:
        return [self.term[cut:] for cut in range(_SHORTEST_PART, len(self.term) - _SHORTEST_PART + 1)]


class _Loanword(Word):
    """An unknown word in an English sentence, which gets no benefit of the doubt."""

    @cached_property
    def cores(self) -> set[str]:
        return set()

    def _has_form(self, other: str) -> bool:
        return same_word(self.term, other)


def function_terms_in(text: str) -> set[str]:
    """Words such as "la" and "de", if the text is in their language. English ones are no terms to begin with."""
    return read_words(text, list({term for _, _, term in spans(text)}))[1]


def read_words(text: str, terms: list[str]) -> tuple[list[Word], set[str]]:
    """Of the text's terms: those to widen, and those that are only its language's function words."""
    if text.isascii() and all(is_english(term) or term.isdecimal() for term in terms):
        return [], set()
    shown = languages_shown(text)
    if shown == {ENGLISH}:
        terms = [term for term in terms if not term.isascii() or _may_be_borrowed(term)]
    as_written = {term: text[start:end] for start, end, term in spans(text)} if terms else {}
    words: list[Word] = []
    function_terms = set()
    for term in sorted(terms, key=len, reverse=True):
        possible = languages_written_like(term)
        sure = [language for language in possible if language.name in shown]
        if any(term in language.function_terms for language in sure):
            function_terms.add(term)
        elif not possible or len(term) < 2 or len(words) == MOST_WORDS:
            continue
        elif term.isascii() and ENGLISH in shown:
            if _may_be_borrowed(term):
                words.append(_Loanword(term, as_written[term], possible, is_sure=False))
        elif sure or not is_english(term):
            words.append(Word(term, as_written[term], sure or possible, is_sure=bool(sure)))
    return words, function_terms


def _may_be_borrowed(term: str) -> bool:
    return len(term) >= _LONG_WORD and not is_english(term)
