"""Ties the sentences of a reply to the items of a space that they repeat. Such a tie is a loan.

A space cannot reach its members' rows, so a loan is withheld from every read, unless that read names the space and has
just found the item as it was lent.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fast_memory.mentions.finding import Finder
from fast_memory.mentions.wording import Wording
from fast_memory.records.rows import Memory, Message
from fast_memory.records.ties import DOUBTFUL, Loan, Tie, TieKind
from fast_memory.text.english import VAGUE_WORDS
from fast_memory.text.familiar import is_familiar
from fast_memory.text.forms import function_terms_in
from fast_memory.text.inflection import is_english
from fast_memory.text.sentences import Span, sentences
from fast_memory.text.terms import terms

_VAGUE = frozenset(terms(VAGUE_WORDS))
_FEWEST_COMMON_TERMS = 2
_SHORTEST_RARE_WORD = 4  # letters
_NUMBER_IN_PARTS = re.compile(r"\d+(?:[.,:]\d+)+")


class Lent(NamedTuple):
    loan: Loan
    text: str
    fact: Memory | None  # None for a message
    is_the_answer: bool  # the question's best match, which a reply may give in quite other words


def ties_to_lent(reply: Message, question: Message | None, lent: Iterable[Lent]) -> Iterator[Tie]:
    for item in lent:
        space, position, version = item.loan
        for kind, (starts, ends) in _repeating(reply, question, item):
            yield Tie(memory_id=version, kind=kind, starts=starts, ends=ends, space=space, lent_position=position)


def _repeating(reply: Message, question: Message | None, item: Lent) -> Iterator[tuple[TieKind, Span]]:
    if item.is_the_answer:
        yield "reply", (0, len(reply.content))
    words = _words(item.text) - _VAGUE - function_terms_in(item.text)
    names_and_numbers = _words(" ".join(word for word in item.text.split()[1:] if not word.islower()))
    telling = names_and_numbers | _rare(words, item.fact)
    asked = _words(question.content) if question else set()
    for span in sentences(reply.content):
        common = words & _words(reply.content[slice(*span)])
        if common <= asked and common != words:  # it may have them all from the question
            continue
        if len(common) >= max(_FEWEST_COMMON_TERMS, len(words) / 2):
            yield "elsewhere", span
        elif len(common) >= _FEWEST_COMMON_TERMS or common & telling:
            yield "maybe", span
    if item.fact:
        finder = Finder(Wording(item.fact), everywhere=True)
        if question:
            finder.pass_over(question)
        for _, tie in finder.read(reply, was_shown=True):
            yield "maybe" if tie.kind in DOUBTFUL else "elsewhere", tie.span


def _words(text: str) -> set[str]:
    """Its terms, with a number such as 2.4 as one: it has nothing in common with 2.3."""
    numbers = {re.sub(r"\D", "", number) for number in _NUMBER_IN_PARTS.findall(text)}
    return numbers.union(terms(_NUMBER_IN_PARTS.sub(" ", text)))


def _rare(words: set[str], fact: Memory | None) -> set[str]:
    """The words that give an item away by themselves. In "Invoices go to Priya" the value does, and "invoices" not."""
    rare = {
        word for word in words if not is_familiar(word) and not (word.isascii() and len(word) < _SHORTEST_RARE_WORD)
    }
    if fact is None or fact.value is None or fact.sensitive:
        return rare
    of_the_value = _words(str(fact.value))
    return {word for word in rare if word in of_the_value or not is_english(word)}
