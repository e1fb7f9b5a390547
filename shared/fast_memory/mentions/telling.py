"""The words by which other texts would repeat a memory."""

import re

from fast_memory.records.rows import Memory
from fast_memory.text.phrases import FEWEST_DIGITS, Phrases, words_of
from fast_memory.text.terms import terms

_IDENTIFIER = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{1,255}\w|(?!\d{4}-\d\d-\d\d)(?<![\d-])\d(?:[ .()-]{0,2}\d){6,18}"
)
# Values that answer a question or take a stance. What they are about is in the memory's key and content.
_COMMON = frozenset(
    terms("yes no none true false ok okay unknown like dislike love hate enjoy prefer avoid allergic intolerant")
)


def is_telling(phrase: str) -> bool:
    """False for words too common to identify anything, such as "no" or a short number."""
    if (digits := "".join(words_of(phrase))).isdecimal():
        return len(digits) >= FEWEST_DIGITS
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
