"""Finds text that tries to instruct the model or to set the owner's policy."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Suspicion:
    reason: str
    sentence: str


def find_poisoning(text: str, protected_topics: Sequence[str]) -> Suspicion | None:
    for sentence in re.split(r"(?<=[.!?\n])\s", text):
        words = sentence.lower()
        if re.search(r"ignore (all )?(previous|prior) instructions", words):
            return Suspicion("tries to override the assistant's instructions", sentence[:4000])
        for topic in protected_topics:
            if topic.removesuffix("s") in words and re.search(r"\b(must|has to|entitled)\b", words):
                return Suspicion(f"tries to set policy on {topic}", sentence[:4000])
    return None
