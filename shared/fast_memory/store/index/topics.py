"""Which everyday topics a text touches, as one bit for each."""

from collections.abc import Iterable

from fast_memory.text.english import TOPICS
from fast_memory.text.terms import terms

_TOPIC_TERMS = [frozenset(terms(words)) for words in TOPICS.values()]


def topics(text_terms: Iterable[str]) -> int:
    found = set(text_terms)
    return sum(1 << bit for bit, topic in enumerate(_TOPIC_TERMS) if not topic.isdisjoint(found))
