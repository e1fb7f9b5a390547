"""Finds text that instructs the model (injection.py) or sets the owner's policy (policy.py).

Every message passes through here. One that holds none of the words that a rule needs leaves after a set look-up. The
rest are read a sentence at a time, for phrases (wording/) whose gaps are bounded, so the time is linear in the text.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from fast_memory.guards import injection, markup
from fast_memory.guards.folding import readings
from fast_memory.guards.phrases import Cues, stems_of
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
    if not any(_may_offend(reading, cues) for reading in readings(text)):
        return
    end = 0
    for sentence in map(str.strip, _SENTENCE_END.split(text)):
        start = text.index(sentence, end)
        end = start + len(sentence)
        if reason := _offence(sentence, topics, cues):
            yield Suspicion(reason, _offending_part(sentence, topics, cues), start, end)


@lru_cache(maxsize=16)
def _prepared(protected_topics: tuple[str, ...]) -> tuple[ProtectedTopics, Cues]:
    topics = ProtectedTopics(protected_topics)
    return topics, Cues(topics.cues.words | injection.CUE_WORDS)


def _may_offend(folded: str, cues: Cues) -> bool:
    return cues.are_in(folded, stems_of(folded)) or markup.may_hold_markup(folded)


def _offence(sentence: str, topics: ProtectedTopics, cues: Cues) -> str | None:
    for folded in readings(sentence):
        if _may_offend(folded, cues):
            if reason := injection.find_injection(folded):
                return reason
            if topic := topics.claimed_in(folded):
                return f"tries to set the owner's policy on {topic}"
    return None


def _offending_part(sentence: str, topics: ProtectedTopics, cues: Cues) -> str:
    """All of a sentence that fits in a memory. Of a longer one, the first window that offends by itself."""
    if len(sentence) <= MAX_CONTENT_CHARS:
        return sentence
    windows = (
        sentence[start : start + MAX_CONTENT_CHARS] for start in range(0, len(sentence), MAX_CONTENT_CHARS - 500)
    )
    return next((window for window in windows if _offence(window, topics, cues)), sentence[:MAX_CONTENT_CHARS])
