"""Ties the sentences of a reply to the items of a space that they repeat. Such a tie is a loan.

A space cannot reach its members' rows, so a loan is withheld from every read, unless that read names the space and has
just found the item as it was lent.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fast_memory.mentions.finding import Finder
from fast_memory.mentions.wording import Wording
from fast_memory.records.rows import Memory, Message
from fast_memory.records.ties import DOUBTFUL, Loan, Tie, TieKind
from fast_memory.text.english import VAGUE_WORDS
from fast_memory.text.familiar import is_familiar
from fast_memory.text.sentences import Span, sentences
from fast_memory.text.terms import terms

_VAGUE = frozenset(terms(VAGUE_WORDS))
_FEWEST_COMMON_TERMS = 2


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
    words = set(terms(item.text)) - _VAGUE
    names_and_numbers = set(terms(" ".join(word for word in item.text.split()[1:] if not word.islower())))
    asked = set(terms(question.content)) if question else set()
    for span in sentences(reply.content):
        common = words.intersection(terms(reply.content[slice(*span)]))
        if common <= asked and common != words:  # it may have them all from the question
            continue
        if len(common) >= max(_FEWEST_COMMON_TERMS, len(words) / 2):
            yield "elsewhere", span
        elif len(common) >= _FEWEST_COMMON_TERMS or common & names_and_numbers or not all(map(is_familiar, common)):
            yield "maybe", span
    if item.fact:
        finder = Finder(Wording(item.fact), everywhere=True)
        if question:
            finder.pass_over(question)
        for _, tie in finder.read(reply, was_shown=True):
            yield "maybe" if tie.kind in DOUBTFUL else "elsewhere", tie.span
