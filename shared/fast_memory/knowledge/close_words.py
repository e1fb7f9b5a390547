"""The entries whose words come close to a question that names none."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fast_memory.knowledge import index
from fast_memory.knowledge.catalog import Catalog
from fast_memory.knowledge.names import forms_of
from fast_memory.knowledge.wording import Wording
from fast_memory.text.inflection import english_relatives

MOST_CLOSE = 4
_MOST_TERMS = 12  # no entry holds half of a longer question
_LEAST_SHARE = 0.5  # of the question's weight
_LEAST_SHARE_LENIENT = 0.33
_SMALL_CATALOG = 300  # in a larger one, some entry holds any two words
_UNKNOWN_WEIGHT = 1.2  # times that of the rarest term: a word that no entry has speaks against all of them
_IN_NAME_BONUS = 0.5
_NEAR_THE_BEST = 0.85
_FEW_ENTRIES = 3


class _Term(NamedTuple):
    text: str
    anywhere: Sequence[int]
    in_name: Sequence[int]
    weight: float


def close_by_words(catalog: Catalog, wording: Wording, ruled_out: set[int]) -> list[int]:
    """The entries' numbers, best first."""
    terms = _read_terms(catalog, wording, wording.subject) if len(wording.subject) <= _MOST_TERMS else []
    is_lenient = wording.is_shopping or len(catalog) <= _SMALL_CATALOG
    least = sum(term.weight for term in terms) * (_LEAST_SHARE_LENIENT if is_lenient else _LEAST_SHARE)
    if not terms or sum(term.weight for term in terms if len(term.anywhere)) < least:
        return []
    held, bonus = _weights(catalog, terms)
    near = _nearly_best((held + bonus) * (held >= least - 1e-4))
    return [number for number in near if number not in ruled_out and _is_no_accident(number, terms, wording)]


def search(catalog: Catalog, wording: Wording) -> list[int]:
    """For someone who searches on purpose: a key or an alias, then the entries that hold every word, names first."""
    terms = _read_terms(catalog, wording, wording.terms[:_MOST_TERMS])
    held, bonus = _weights(catalog, terms)
    numbers = np.flatnonzero((held > 0) & (held >= sum(term.weight for term in terms) - 1e-3))
    heading = index.EXACT + index.fold_name(wording.text)
    exact = catalog.look_up([heading]).get(heading, ())
    names_first = numbers[np.argsort(-bonus[numbers], kind="stable")]
    return list(dict.fromkeys([*exact, *names_first.tolist()]))


def _nearly_best(scores: Any) -> list[int]:
    """Picked one by one, since sorting the thousands that share a common word takes ten times as long."""
    least = _NEAR_THE_BEST * scores.max()
    numbers: list[int] = []
    while least > 0 and len(numbers) < MOST_CLOSE:
        best = int(scores.argmax())
        if scores[best] < least:
            break
        numbers.append(best)
        scores[best] = 0
    return numbers


def _read_terms(catalog: Catalog, wording: Wording, texts: list[str]) -> list[_Term]:
    inflected = forms_of(catalog, wording)
    forms = {text: [text, *english_relatives(text), *inflected.get(text, ())] for text in texts}
    signs = (index.IN_TEXT, index.IN_NAME)
    lists = catalog.look_up(sign + form for sign in signs for own in forms.values() for form in own)
    terms = []
    for text, own in forms.items():
        anywhere, in_name = (_united([lists[sign + f] for f in own if sign + f in lists]) for sign in signs)
        rarity = math.log(1 + len(catalog) / (len(anywhere) or 1))
        terms.append(_Term(text, anywhere, in_name, rarity if anywhere else _UNKNOWN_WEIGHT * rarity))
    return terms


def _united(lists: list[Sequence[int]]) -> Sequence[int]:
    return lists[0] if len(lists) == 1 else sorted(set().union(*lists))


def _weights(catalog: Catalog, terms: list[_Term]) -> tuple[Any, Any]:
    """For every entry, the weight of the terms that it holds, and a bonus for those in its names."""
    held, bonus = np.zeros((2, len(catalog)), np.float32)
    for term in terms:
        np.add.at(held, np.asarray(term.anywhere, np.uint32), np.float32(term.weight))
        np.add.at(bonus, np.asarray(term.in_name, np.uint32), np.float32(term.weight * _IN_NAME_BONUS))
    return held, bonus


def _is_no_accident(number: int, terms: list[_Term], wording: Wording) -> bool:
    """Two shared words are enough. A single one needs more behind it."""
    shared = [term for term in terms if _holds(term.anywhere, number)]
    if all(term.text.isdecimal() for term in shared):
        return False
    if len(shared) > 1:
        return True
    (term,) = shared
    is_in_name = _holds(term.in_name, number)
    if not (is_in_name or len(term.anywhere) <= _FEW_ENTRIES):
        return False
    if not wording.is_everyday(term.text):
        return len(terms) <= 2
    if wording.is_shopping:
        return is_in_name or len(terms) <= 2
    if len(terms) > 1:
        return len(terms) == 2 and all(other.anywhere for other in terms)
    place = wording.words.index(term.text) if term.text in wording.words else 0
    if not wording.is_question or wording.is_the_users_own(place):
        return False
    return wording.refers_back or wording.asks_how_to(place) or (is_in_name and not wording.is_no_thing(place))


def _holds(numbers: Sequence[int], number: int) -> bool:
    at = bisect_left(numbers, number)
    return at < len(numbers) and numbers[at] == number
