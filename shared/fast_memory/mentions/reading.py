"""What one sentence says about one fact, clause by clause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from fast_memory.mentions.wording import Mention, Strength, Word, Wording, cues_in
from fast_memory.records.rows import Message
from fast_memory.text.familiar import is_familiar
from fast_memory.text.persons import Person, person_at
from fast_memory.text.sentences import Span, clauses, overlaps, sentences
from fast_memory.text.terms import spans, terms

About = Literal["same", "other", "unknown"]

_POSSESSIVE = re.compile(
    r"(?i)my|our|your|mein\w*|dein\w*|m[ao]n?|mes|t[aou]n?s?|votre|mis?|мо[йяеёию]\w*|ваш\w*|тво\w+|的"
)


@dataclass(frozen=True)
class Clause:
    span: Span  # in the message
    mention: Mention | None  # of the value, with offsets in the message
    topic: set[str]
    about: About  # whom, beside the fact's own subject
    states: bool  # it says what the fact says


def read_clauses(wording: Wording, message: Message) -> Iterator[Clause]:
    """Those that name the fact's value or its topic."""
    content, cues = message.content, wording.cues
    for start, end in sentences(content):
        if not cues.isdisjoint(cues_in(content[start:end])):
            yield from _Sentence(wording, message, start, end).clauses()


class _Sentence:
    def __init__(self, wording: Wording, message: Message, start: int, end: int) -> None:
        self._wording, self._message, self._offset = wording, message, start
        self._text = message.content[start:end]
        self._words = spans(self._text)

    def clauses(self) -> Iterator[Clause]:
        text, wording, offset = self._text, self._wording, self._offset
        mentions, repeats = wording.mentions_in(text, self._words), wording.repeats_in(text)
        for start, end in clauses(text, (0, len(text))):
            mention = max((found for found in mentions if start <= found.start < end), default=None)
            repeat = next((found for found in repeats if overlaps(found, (start, end))), None)
            end = max(end, mention.end) if mention else end
            beside = text[start : mention.start] + " " + text[mention.end : end] if mention else text[start:end]
            topic = wording.topic_in(beside)
            if not (mention or topic or repeat):
                continue
            about = self._about(mention.start if mention else end, start, end, topic)
            states = about != "other" and (
                bool(repeat) or (mention is not None and self._states(mention, topic, about))
            )
            # What identifies by itself is tied alone, wherever it stands.
            strong = [found for found in mentions if start <= found.start < end and found.strength >= Strength.UNUSUAL]
            each: Sequence[Mention | None] = strong or [mention]
            for found in each:
                placed = found and found._replace(start=found.start + offset, end=found.end + offset)
                yield Clause((start + offset, end + offset), placed, topic, about, states)

    def _states(self, mention: Mention, topic: set[str], about: About) -> bool:
        written = self._text[mention.start : mention.end]
        if written[:1].isdecimal() and topic:  # a number beside its topic is no coincidence, whoever says it
            return about == "same" or any(not word.isascii() or not is_familiar(word) for word in topic)
        if about != "same":
            return False
        if topic:
            return not self._is_in_a_longer_name(mention)
        is_clear = mention.strength >= Strength.WORD
        return is_clear and (self._wording.is_all_value or self._is_possessed(mention))

    def _is_in_a_longer_name(self, mention: Mention) -> bool:
        return re.match(r" [A-Z][a-z]", self._text[mention.end :]) is not None and mention.strength < Strength.NAME

    def _is_possessed(self, mention: Mention) -> bool:
        before = [self._text[start:end] for start, end, _ in self._words if end <= mention.start]
        return bool(before and _POSSESSIVE.fullmatch(before[-1]))

    def _about(self, at: int, start: int, end: int, topic: set[str]) -> About:
        """By the last person that the sentence names before `at`, or else by the first after it in the clause."""
        before = [word for word in self._words if word[1] <= at]
        after = [word for word in self._words if word[0] >= at and word[1] <= end]
        # "A present for my mother" is about the mother, so after the value a relation outweighs its "my".
        later = [about for word in after if (about := self._named_by(word))]
        for word in reversed(before):
            if about := self._named_by(word):
                return about
        if later:
            return "other" if "other" in later else "same"
        # Many languages leave the pronoun out, and so do notes: "Vivo en Lima", "Works at Apple".
        opening = next((term for first, _, term in self._words if first >= start and terms(term)), None)
        opens_with_topic = opening is not None and any(word.startswith(opening) for word in topic)
        return self._named_by_pronoun("speaker") or "same" if opens_with_topic else "unknown"

    def _named_by(self, word: Word) -> About | None:
        wording = self._wording
        if word[2] in wording.names:
            return "same"
        person = person_at(self._text, word)
        if person == "relation":
            if word[2] in wording.own_words:
                return "same"
            return (
                "unknown" if wording.fact.subject and not (wording.fact.aliases or wording.fact.by_subject) else "other"
            )
        if person == "third":
            return "same" if wording.fact.subject or word[2] in wording.own_words else "other"  # "Their town is"
        return self._named_by_pronoun(person) if person else None

    def _named_by_pronoun(self, person: Person) -> About | None:
        """Only the user's "I" and the assistant's "you" name someone whom a fact can be about."""
        message, fact = self._message, self._wording.fact
        if person != ("speaker" if message.role == "user" else "listener"):
            return None
        if fact.subject is None:
            return "same"
        if message.role == "assistant":
            return "same" if fact.by_subject else "other"
        return "same" if self._wording.names.intersection(terms(message.name or "")) else "other"
