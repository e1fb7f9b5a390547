"""The entries that a text names: by key or alias exactly, and by title or alias in any form of their words."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from fast_memory.knowledge import index
from fast_memory.knowledge.catalog import Catalog
from fast_memory.knowledge.index import fold_name, names_of, terms_of
from fast_memory.knowledge.wording import Wording
from fast_memory.replies import Entry
from fast_memory.text.phrases import words_of

_WORD = re.compile(index.WORD)
_MOST_ENTRIES = 100  # more than any budget holds
_LONG_WORD = 7  # letters. Such a word seldom has a second meaning
_MOST_READINGS = 32  # of one run of words, each of which may have several forms


class _Mention(NamedTuple):
    start: int
    end: int
    name: tuple[str, ...]
    number: int

    def lies_inside(self, other: "_Mention") -> bool:
        return other.start <= self.start and self.end <= other.end and len(other.name) > len(self.name)


class Named(NamedTuple):
    entries: list[Entry]
    likely: list[int]  # the numbers of entries whose name stands in the text, and is probably meant
    doubted: set[int]  # of those whose name may be meant
    ruled_out: set[int]  # and of those whose name is used as another kind of word


def named_in(catalog: Catalog, text: str, wording: Wording) -> Named:
    """Exact names come first, and each kind is in order of appearance."""
    exact = _exactly_named(catalog, fold_name(text))
    mentions = list(islice(_mentions(catalog, wording), _MOST_ENTRIES))
    entries = catalog.numbered(dict.fromkeys([*exact, *(mention.number for mention in mentions)]))
    meant = [m for m in mentions if _is_meant(m, entries[m.number], wording, is_exact=m.number in exact)]
    # "Beanie with Logo" is not also the Beanie.
    loosely_named = [mention.number for mention in meant if not any(map(mention.lies_inside, meant))]
    # A key that only repeats the title, as a shop's handle does, is as easily said by chance.
    doubted = {mention.number for mention in mentions}.difference(loosely_named)
    by_chance = {number for number in doubted & exact.keys() if _only_repeats_title(entries[number], exact[number])}
    named = dict.fromkeys([*(number for number in exact if number not in by_chance), *loosely_named])
    likely = dict.fromkeys(m.number for m in mentions if _is_likely(m, entries[m.number], wording))
    ruled_out = {m.number for m in mentions if wording.is_no_thing(m.start) or wording.is_modifier(m.start)}
    return Named([entries[number] for number in named], list(likely), doubted, ruled_out)


def forms_of(catalog: Catalog, wording: Wording) -> dict[str, list[str]]:
    """For the terms of inflected languages, the other forms that stand in the catalog's names."""
    headings = {
        word: {index.PREFIX + start[: index.PREFIX_LETTERS] for start in (word.term, *word.starts)}
        for word in wording.inflected
    }
    lists = catalog.look_up(set().union(*headings.values()))
    return {
        word.term: sorted(word.forms_among({term for heading in own for term in lists.get(heading, ())}))
        for word, own in headings.items()
    }


def _exactly_named(catalog: Catalog, text: str) -> dict[int, set[str]]:
    """Where a word of the text begins some name, looks up one slice for each length that such names have."""
    words = list(_WORD.finditer(text))
    ends = {word.end() for word in words}
    lengths = catalog.look_up({index.EXACT_START + word[0] for word in words})
    longest_first = {heading[1:]: sorted(set(listed), reverse=True) for heading, listed in lengths.items()}
    slices = dict.fromkeys(
        index.EXACT + text[word.start() : word.start() + length]
        for word in words
        for length in longest_first.get(word[0], ())
        if word.start() + length in ends
    )
    found, named = catalog.look_up(slices), dict[int, set[str]]()
    for heading in slices:
        for number in found.get(heading, ())[: _MOST_ENTRIES - len(named)]:
            named.setdefault(number, set()).add(heading[1:])
    return named


def _mentions(catalog: Catalog, wording: Wording) -> Iterator[_Mention]:
    forms = forms_of(catalog, wording)
    choices = [[word, *forms.get(word, ())] for word in wording.words]
    lengths = catalog.look_up({index.NAME_START + form for choice in choices for form in choice})
    runs = [
        (start, start + length, name)
        for start, choice in enumerate(choices)
        for first in choice
        for length in sorted(set(lengths.get(index.NAME_START + first, ())), reverse=True)
        if start + length <= len(choices)
        for name in islice(product([first], *choices[start + 1 : start + length]), _MOST_READINGS)
    ]
    found = catalog.look_up({index.NAME + " ".join(name) for _, _, name in runs})
    for start, end, name in runs:
        for number in found.get(index.NAME + " ".join(name), ()):
            yield _Mention(start, end, name, number)


def _is_meant(mention: _Mention, entry: Entry, wording: Wording, *, is_exact: bool) -> bool:
    """A name that is an everyday word, such as Watch or Single, needs a sign that the entry is meant."""
    start, written = mention.start, wording.written(mention.start, mention.end)
    names = [name for name in names_of(entry) if words_of(name) == mention.name]
    if all(name.rstrip()[-1] in "+#" for name in names):  # C is not C++
        return any(fold_name(name) in fold_name(wording.text) for name in names)
    telling = [word for word in mention.name if wording.is_telling(word)]
    if not all(map(wording.is_everyday, mention.name)) or (telling and len(mention.name) > 1):
        return True
    if wording.is_capitalised(start) or (len(mention.name) > 1 and written in names):
        return True
    if wording.is_no_thing(start):
        return False
    if is_exact or (telling and wording.is_bought(start) and not wording.is_modifier(start)):
        return True
    others = set(wording.subject).difference(mention.name)
    if not telling:
        return wording.is_question and wording.is_pointed_at(start) and wording.ends_clause(mention.end - 1)
    unexplained = others - terms_of(entry)  # the question's other words that the entry does not have
    is_mostly_explained = len(unexplained) <= (2 if wording.is_question else 1)
    if wording.is_pointed_at(start):
        return wording.is_shopping or is_mostly_explained
    if wording.is_shopping:
        return len(unexplained) <= 1
    if len(written) >= _LONG_WORD and not wording.is_modifier(start):
        return is_mostly_explained
    return not unexplained or len(unexplained) < len(others) / 2


def _is_likely(mention: _Mention, entry: Entry, wording: Wording) -> bool:
    """A question that has the name as a noun, or a request that has the verb of a title such as Returns or Shipping."""
    start = mention.start
    if wording.is_no_thing(start):
        return wording.is_asked_for(start) and entry["title"].lower().endswith(("s", "ing"))
    if not (wording.is_question and any(map(wording.is_telling, mention.name))):
        return False
    return not (wording.is_modifier(start) or wording.is_the_users_own(start))


def _only_repeats_title(entry: Entry, names: set[str]) -> bool:
    return names == {fold_name(entry["title"])} and names.isdisjoint(map(fold_name, entry["aliases"]))
