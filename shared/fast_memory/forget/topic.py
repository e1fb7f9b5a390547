"""Which facts and sentences a request such as "forget what I said about owing Tom money" means."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fast_memory.mentions.candidates import Sieve
from fast_memory.mentions.term_index import TermIndex
from fast_memory.text.forms import function_terms_in
from fast_memory.text.inflection import all_forms, same_word
from fast_memory.text.persons import is_german, person_at
from fast_memory.text.terms import spans, terms

_ENOUGH = 0.6  # of the request's words
_FILLERS = frozenset(terms("thing stuff info information detail fact memory ever earlier today yesterday"))


class Said(NamedTuple):
    """A fact's words, or a sentence."""

    text: str
    is_about_others: bool
    origin: object  # the same for a fact and the sentence that it came from; None for a reply


class Topic:
    def __init__(self, about: str, request: str) -> None:
        """`about` is in lower case, and `request` as it was written."""
        found = spans(about)
        words = list(dict.fromkeys(term for *_, term in found if terms(term) and term not in _FILLERS))
        articles_and_the_like = function_terms_in(request)
        self.words = [word for word in words if word not in articles_and_the_like] or words
        persons = {word: person_at(about, word) for word in found}
        self._relations = {word[2] for word, person in persons.items() if person == "relation"}
        has_names = not (request.isupper() or is_german(request))
        self._names = _capitalised(request, skip=1).intersection(self.words) if has_names else set()
        self._is_their_own = "speaker" in persons.values() and not (self._relations or self._names)
        self._verbs = {word[2] for before, word in pairwise(found) if before[2] == "i" and word[2] in self.words}
        self._words_by_form: dict[str, str | None] = {}

    def among(self, candidates: Sequence[Said]) -> list[bool]:
        """For each, whether it is meant."""
        held = [self._held_by(candidate) for candidate in candidates]
        is_sure = any(len(words) == len(self.words) for words in held)
        meant = [self._is_enough(words, is_sure) for words in held]
        if any(meant) or not self._names:
            return meant
        # Whatever "the loan from Raj" is called, if only one thing was ever said of Raj, it is that.
        naming = [self._names <= _capitalised(candidate.text) for candidate in candidates]
        origins = {candidate.origin for candidate, names in zip(candidates, naming, strict=True) if names} - {None}
        return naming if len(origins) == 1 else meant

    def may_be_in(self, text: str) -> bool:
        """A quick test. `among` has no use for a text that fails it."""
        said = set(terms(text))
        held = set(map(self._word_for, said)) - {None}
        return len(held) >= _ENOUGH * len(self.words) or bool(self._names and self._names <= said)

    @property
    def sieve(self) -> Sieve | None:
        """The same test, through the index. A word whose forms cannot be listed is taken to be in every message."""
        listed = list(filter(None, map(all_forms, self.words)))
        fewest = _ENOUGH * len(self.words) - (len(self.words) - len(listed))

        def passes(index: TermIndex) -> set[int]:
            naming = index.with_all(self._names) if self._names else set()
            return index.with_at_least(fewest, listed) | naming

        return Sieve(self._names.union(*listed), set(), passes) if fewest > 0 else None

    def is_in(self, text: str) -> bool:
        return self._is_enough(self._held_by(Said(text, False, None)), is_sure=False)

    def _is_enough(self, held: list[str], is_sure: bool) -> bool:
        if len(held) < _ENOUGH * len(self.words):
            return False
        # Beside a full match, a partial one has to keep the order: "Tom owes me" is not "owing Tom money".
        return not is_sure or len(held) == len(self.words) or held == sorted(held, key=self.words.index)

    def _held_by(self, candidate: Said) -> list[str]:
        """The request's words in the text's order, or none if it is about someone or something else."""
        text, held = candidate.text, {}
        for before, (start, _, term) in pairwise([(0, 0, "i"), *spans(text)]):
            if not (word := self._word_for(term)):
                continue
            is_an_ordinary_word = word in self._names and text[start].islower() and not text.islower()
            is_a_noun = word in self._verbs and before[2] in ("to", "at", "from", "for", "the", "of")
            if not (is_an_ordinary_word or is_a_noun):
                held[word] = True
        is_theirs = not (self._is_their_own and candidate.is_about_others)
        return list(held) if is_theirs and held.keys() >= self._names | self._relations else []

    def _word_for(self, term: str) -> str | None:
        """The request's word of which it is a form. That is slow to tell, and a long history repeats its terms."""
        if term not in self._words_by_form:
            self._words_by_form[term] = next((word for word in self.words if same_word(word, term)), None)
        return self._words_by_form[term]


def names_others(text: str) -> bool:
    """Whether its first person is a relative or a friend, as in "My son is allergic"."""
    return any(person_at(text, word) == "relation" for word in spans(text)[:3])


def _capitalised(text: str, skip: int = 0) -> set[str]:
    return {term for start, _, term in spans(text)[skip:] if text[start].isupper()}
