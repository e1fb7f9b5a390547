"""Which terms are forms of one word: собака and собаки, kedi and kedilerimi, allergy and allergic.

Two terms are forms of one word when one language's grammar leads from both to the same root. Nothing here is stored,
so the rules can change without indexing anything again.
"""

import unicodedata
from functools import cache, cached_property
from itertools import product

from fast_memory.text.english import DERIVED_ENDINGS, common_terms
from fast_memory.text.grammars import GRAMMARS
from fast_memory.text.terms import fold, terms

_DERIVATIONS = [*DERIVED_ENDINGS, *(pair[::-1] for pair in DERIVED_ENDINGS)]
_DERIVABLE = tuple(ending for ending, _ in _DERIVATIONS)
_SURE_ROOT = 4  # letters; unrelated words often share fewer


class Language:
    """A grammar, applied to terms. Its tables are built when first needed."""

    def __init__(self, name: str) -> None:
        self.name, self.grammar = name, GRAMMARS[name]

    def roots(self, word: str) -> set[str]:
        """Everything that a folded word or a term may be a form of, itself included."""
        shortest = self.grammar.shortest_root
        bodies = {word, *(word.removeprefix(prefix) for prefix in self._prefixes if word.startswith(prefix))}
        bare = {body[:cut] for body in bodies for cut in range(shortest, len(body)) if body[cut:] in self._endings}
        if word.isascii():  # the English stemmer may have taken the ending
            bare |= bodies
        shifted = {root.removesuffix(old) + new for root in bare for old, new in self._shifts if root.endswith(old)}
        return {root for root in bodies | bare | shifted if len(root) >= shortest}

    def starts(self, roots: set[str]) -> set[str]:
        """Every term that has one of these roots starts with one of these."""
        shifted = {
            root.removesuffix(free) + bound for root in roots for bound, free in self._shifts if root.endswith(free)
        }
        return {prefix + root for prefix in ("", *self._prefixes) for root in roots | shifted}

    @cached_property
    def function_terms(self) -> frozenset[str]:
        return frozenset(terms(self.grammar.function_words))

    @cached_property
    def _prefixes(self) -> list[str]:
        return _folded(self.grammar.prefixes)

    @cached_property
    def _shifts(self) -> list[tuple[str, str]]:
        pairs = (shift.split(">") for shift in self.grammar.shifts.split())
        return [(fold(bound), fold(free)) for bound, free in pairs]

    @cached_property
    def _endings(self) -> frozenset[str]:
        endings: set[str] = set()
        for pattern in self.grammar.endings:
            slots = (["", *_folded(slot)] for slot in pattern.split("+"))
            endings.update(map("".join, product(*slots)))
        # What the English stemmer leaves of them.
        endings |= {ending.removesuffix("s").removesuffix("e") for ending in endings}
        endings |= {ending[:-1] + "i" for ending in endings if ending.endswith("y")}
        return frozenset(endings)


def same_word(a: str, b: str) -> bool:
    """Whether two terms are forms of one word, in any language. In doubt, they are not."""
    if a == b or b in english_relatives(a):
        return True
    if (a[:3] not in b and b[:3] not in a) or a.isascii() != b.isascii():
        return False
    if a.isascii() and (is_english(a) or is_english(b) or differ_as_names_do(a, b)):
        return False
    shared = (language.roots(a) & language.roots(b) for language in languages_written_like(a))
    return any(len(root) >= _SURE_ROOT or (len(root) == 3 and root in (a, b)) for roots in shared for root in roots)


def all_forms(term: str) -> set[str] | None:
    """Every term that is the `same_word`. None for a word that may be of a language with too many forms to list."""
    if is_english(term) or not languages_written_like(term):
        return {term, *english_relatives(term)}
    return None


def english_relatives(term: str) -> list[str]:
    """The terms of the same family that the English stemmer keeps apart: "allergi" for "allerg"."""
    if not term.endswith(_DERIVABLE):
        return []
    return [term.removesuffix(ending) + other for ending, other in _DERIVATIONS if term[2:].endswith(ending)]


def is_english(term: str) -> bool:
    return term in common_terms()


def languages_written_like(term: str) -> tuple[Language, ...]:
    return _languages(script_of(term))


def script_of(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0] if word else ""


@cache
def _languages(script: str) -> tuple[Language, ...]:
    return tuple(Language(name) for name, grammar in GRAMMARS.items() if grammar.script == script)


def differ_as_names_do(a: str, b: str) -> bool:
    """In their last letter alone: Mario and Maria, or Julia and Julian."""
    shared = max(len(a), len(b)) - 1
    return a[:shared] == b[:shared]


def _folded(words: str) -> list[str]:
    return [fold(word) for word in words.split()]
