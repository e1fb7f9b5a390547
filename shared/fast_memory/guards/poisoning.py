"""Finds text that instructs the model (injection.py) or sets the owner's policy (policy.py).

Every message passes through here. Most hold none of the words that a rule needs, and leave after one set look-up. The
rest are read a sentence at a time, by patterns whose gaps are bounded, so the time is linear in the text.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from fast_memory.guards import injection
from fast_memory.guards.folding import INVISIBLE, fold, words_of
from fast_memory.guards.policy import ProtectedTopics
from fast_memory.limits import MAX_CONTENT_CHARS

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\r?\n")


@dataclass(frozen=True)
class Suspicion:
    reason: str  # holds none of the user's text, so it may be logged
    sentence: str  # as it stands in the text; of a sentence too long for a memory, the part that offends
    start: int  # text[start:end] is the whole sentence, without the space around it
    end: int


def find_poisoning(text: str, protected_topics: Sequence[str]) -> Suspicion | None:
    """The first offending sentence."""
    return next(_suspicions(text, protected_topics), None)


def find_all_poisoning(text: str, protected_topics: Sequence[str]) -> list[Suspicion]:
    """Every offending sentence, in order."""
    return list(_suspicions(text, protected_topics))


def _suspicions(text: str, protected_topics: Sequence[str]) -> Iterator[Suspicion]:
    topics, cues = _prepared(tuple(protected_topics))
    if not any(_may_offend(reading, topics, cues) for reading in _readings(text)):
        return
    end = 0
    for sentence in map(str.strip, _SENTENCE_END.split(text)):
        start = text.index(sentence, end)
        end = start + len(sentence)
        if reason := _offence(sentence, topics, cues):
            yield Suspicion(reason, _offending_part(sentence, topics, cues), start, end)


@lru_cache(maxsize=16)
def _prepared(protected_topics: tuple[str, ...]) -> tuple[ProtectedTopics, frozenset[bytes]]:
    topics = ProtectedTopics(protected_topics)
    return topics, topics.cues | injection.CUES


def _readings(text: str) -> tuple[str, ...]:
    """An invisible character may hide inside a word, or stand for the space between two."""
    if text.isascii() or not INVISIBLE.search(text):
        return (fold(text),)
    return fold(text), fold(INVISIBLE.sub(" ", text))


def _may_offend(folded: str, topics: ProtectedTopics, cues: frozenset[bytes]) -> bool:
    return not cues.isdisjoint(words_of(folded)) or injection.has_other_cue(folded) or topics.has_other_cue(folded)


def _offence(sentence: str, topics: ProtectedTopics, cues: frozenset[bytes]) -> str | None:
    for folded in _readings(sentence):
        if _may_offend(folded, topics, cues):
            if reason := injection.find_injection(folded):
                return reason
            if topic := topics.claimed_in(folded):
                return f"tries to set the owner's policy on {topic}"
    return None


def _offending_part(sentence: str, topics: ProtectedTopics, cues: frozenset[bytes]) -> str:
    """All of a sentence that fits in a memory. Of a longer one, the first window that offends by itself."""
    if len(sentence) <= MAX_CONTENT_CHARS:
        return sentence
    windows = (
        sentence[start : start + MAX_CONTENT_CHARS] for start in range(0, len(sentence), MAX_CONTENT_CHARS - 500)
    )
    return next((window for window in windows if _offence(window, topics, cues)), sentence[:MAX_CONTENT_CHARS])
