"""What one sentence says about one fact, clause by clause."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from fast_memory.mentions.parsing import Parsed, Sentence
from fast_memory.mentions.wording import Mention, Strength, Wording
from fast_memory.records.rows import Message
from fast_memory.text.persons import is_grammar, is_possessive, person_at
from fast_memory.text.phrases import words_of
from fast_memory.text.sentences import Span, clauses, overlaps
from fast_memory.text.terms import terms

About = Literal["same", "other", "unknown"]

_COPULAS = frozenset(words_of("am m is are re s was have has ve got still now being with"))
_REPORTING = frozenset(words_of("think thought know knew hear heard believe guess bet see saw read wonder"))


@dataclass(frozen=True)
class Clause:
    span: Span  # in the message
    mention: Mention | None  # of the value, with offsets in the message
    topic: set[str]
    about: About  # whom, beside the fact's own subject
    states: bool  # it says what the fact says
    has_enough_words: bool  # its sentence could tell the fact with no source nearby


def read_clauses(wording: Wording, message: Message) -> Iterator[Clause]:
    """Those that name the fact's value or its topic, or repeat its words."""
    return read_sentences(wording, message, Parsed(message).with_a_cue(wording.cues), by_topic=True)


def read_sentences(
    wording: Wording, message: Message, sentences: Iterable[Sentence], *, by_topic: bool
) -> Iterator[Clause]:
    """The same in some of its sentences. Without `by_topic`, only in those that could give the fact away alone."""
    for sentence in sentences:
        yield from _Reading(wording, message, sentence).clauses(by_topic)


class _Reading:
    def __init__(self, wording: Wording, message: Message, sentence: Sentence) -> None:
        self._wording, self._message, self._offset = wording, message, sentence.offset
        self._text, self._words, self._terms = sentence.text, sentence.words, sentence.terms

    def clauses(self, by_topic: bool) -> Iterator[Clause]:
        text, wording, offset = self._text, self._wording, self._offset
        mentions, repeats = wording.mentions_in(text, self._words), wording.repeats_in(text, self._words, self._terms)
        if not (by_topic or repeats or self._may_tell(mentions)):
            return
        has_enough_words = wording.has_enough_words(self._terms)
        parts = clauses(text, (0, len(text)))
        for place, (start, end) in enumerate(parts):
            inside = [found for found in mentions if start <= found.start < end]
            mention = max(inside, default=None)
            end = max(end, mention.end) if mention else end
            beside = f"{text[start : mention.start]} {text[mention.end : end]}" if mention else text[start:end]
            if mention and not words_of(beside) and place + 1 < len(parts):  # "Mark, my husband, ..."
                end = parts[place + 1][1]
                beside = text[mention.end : end]
            is_repeat = any(overlaps(found, (start, end)) for found in repeats)
            topic = wording.topic_in(beside) if mention or is_repeat or by_topic else set()
            if not (mention or topic or is_repeat):
                continue
            about = self._about(mention.start if mention else end, start, end)
            if mention and about == "same":
                states = is_repeat or self._states(mention, topic)
            else:
                states = about != "other" and (
                    self._is_quoted(repeats, start, end) or self._is_a_reading(mention, topic)
                )
            # What identifies by itself is tied alone, wherever it stands.
            each: Sequence[Mention | None] = [one for one in inside if one.strength >= Strength.UNUSUAL] or [mention]
            for found in each:
                placed = found and found._replace(start=found.start + offset, end=found.end + offset)
                yield Clause((start + offset, end + offset), placed, topic, about, states, has_enough_words)

    def _may_tell(self, mentions: list[Mention]) -> bool:
        """A quick test before the slow one. No clause has more of the topic than its sentence has."""
        if any(mention.strength >= self._wording.telling_strength for mention in mentions):
            return True
        topic = self._wording.topic_among(self._terms) if mentions else set()
        return any(self._states(mention, topic) or self._is_a_reading(mention, topic) for mention in mentions)

    def _states(self, mention: Mention, topic: set[str]) -> bool:
        """For a clause about the fact's own subject."""
        wording = self._wording
        if mention.strength == Strength.ANOTHER_THING:
            return False
        if mention.strength == Strength.SPELLING and wording.is_a_name and not self._stands_as_a_name(mention):
            return False
        if topic or self._has_the_quotes_frame(mention):
            return True
        if mention.strength < Strength.WORD:
            return False
        before = [word for word in self._words if word[1] <= mention.start][-1:]
        is_possessed = any(is_possessive(self._text[start:end]) for start, end, _ in before)
        names_the_subject = any(term in wording.names for *_, term in self._words)
        # Only in English does the list of familiar words show that a word has one meaning.
        is_rare = mention.strength == Strength.RARE_WORD and (wording.is_all_value or "I" in self._text.split())
        is_unmistakable = is_rare and mention.is_whole
        return is_possessed or names_the_subject or is_unmistakable

    def _stands_as_a_name(self, mention: Mention) -> bool:
        """Where no capital shows it: "i live in bath" and "Shell is where I work", but not "a hot bath"."""
        before = [term for _, end, term in self._words if end <= mention.start][-1:]
        after = [term for start, _, term in self._words if start >= mention.end][:1]
        if not before:
            return not after or not terms(after[0]) or is_grammar(after[0]) or self._wording.is_topic(after[0])
        return not terms(before[0]) or is_grammar(before[0]) or self._wording.is_topic(before[0])

    def _has_the_quotes_frame(self, mention: Mention) -> bool:
        """Where the value is all that the fact says, the word before it stands for the topic: "I am vegan"."""
        if not (self._wording.is_all_value and mention.is_whole):
            return False
        before = [term for _, end, term in self._words if end <= mention.start][-1:]
        known = (self._wording.own_words | self._wording.said_words | _COPULAS) - {"i"}  # "I nurse" is a verb
        return known.issuperset(before)

    def _is_quoted(self, repeats: list[Span], start: int, end: int) -> bool:
        """A repeat counts without a pronoun only if no other subject stands before it: not "The sofa weighs 94 kg"."""
        opening = self._text[start:end]
        return any(
            overlaps(found, (start, end)) and (not terms(self._text[start : found[0]]) or re.search('["“«:]', opening))
            for found in repeats
        )

    def _is_a_reading(self, mention: Mention | None, topic: set[str]) -> bool:
        """A number beside a technical term is no coincidence, whoever says it: "An LDL of 141 is high"."""
        is_number = mention is not None and self._text[mention.start].isdecimal()
        return is_number and any(
            self._text[a:b].isupper() and b - a > 1 and term in topic for a, b, term in self._words
        )

    def _about(self, at: int, start: int, end: int) -> About:
        """By the last person that the sentence names before `at`, or else by the first after it."""
        places = range(len(self._words))
        before = [place for place in places if self._words[place][1] <= at]
        if any(first == at and term in self._wording.names for first, _, term in self._words):
            return "same"  # the value is the subject's own name
        for place in reversed(before):
            if about := self._named_by(place, at):
                return about
        # "A present for my mother" is about the mother, so after the value a relation outweighs its "my".
        for last in (end, len(self._text)):
            after = (place for place in places if at <= self._words[place][0] < last)
            if later := [about for place in after if (about := self._named_by(place, None))]:
                return "other" if "other" in later else "same" if "same" in later else "unknown"
        # Many languages leave the pronoun out, and so do notes: "Vivo en Lima", "Works at Apple".
        said = [term for first, _, term in self._words if start <= first < end]
        opening = next((term for term in said if terms(term)), "")
        opens_with_topic = any(word.startswith(opening) for word in self._wording.topic_in(self._text[start:end]))
        is_first_person = not self._wording.first_person_forms.isdisjoint(said) and self._message.role == "user"
        return self._subject_speaks() if (opening and opens_with_topic) or is_first_person else "unknown"

    def _named_by(self, place: int, value_at: int | None) -> About | None:
        wording, word = self._wording, self._words[place]
        fact, term = wording.fact, word[2]
        if term in wording.names:
            return "same"
        person = person_at(self._text, word)
        if value_at is not None and term in ("who", "whose") and not fact.subject:
            return "other"
        if person == "relation":
            if term in wording.own_words:
                return "same"
            return "unknown" if fact.subject and not (fact.aliases or fact.by_subject) else "other"
        if person == "third":
            if value_at is not None and term in ("his", "their") and self._owns_another(place, value_at):
                return "unknown"
            return "same" if fact.subject or term in wording.own_words else "other"  # "Their town is ..."
        # Only the user's "I" and the assistant's "you" name someone whom a fact can be about.
        if person != ("speaker" if self._message.role == "user" else "listener"):
            return None
        if value_at is not None and self._reports(place, value_at):
            return "unknown"
        if (
            value_at is not None
            and is_possessive(self._text[word[0] : word[1]])
            and self._owns_another(place, value_at)
        ):
            return "unknown"
        return self._subject_speaks()

    def _reports(self, place: int, value_at: int) -> bool:
        """In "I think Sara lives in Ghent" the one who lives there is not the one who thinks."""
        following = (term for start, _, term in self._words[place + 1 : place + 3] if start < value_at)
        return any(term in _REPORTING and not self._wording.is_topic(term) for term in following)

    def _owns_another(self, place: int, value_at: int) -> bool:
        """In "our goat is pregnant" the subject is the goat. In "my new address is ..." it is the fact's own topic."""
        owned = [term for start, _, term in self._words[place + 1 : place + 3] if start < value_at]
        is_next_to_the_value = len(owned) < 2 and not any(map(is_grammar, owned))
        return not (
            is_next_to_the_value or self._wording.is_topic(owned[0]) or self._is_topical_noun(place + 2, value_at)
        )

    def _is_topical_noun(self, place: int, value_at: int) -> bool:
        """The second word after "my" is its noun if a verb such as "is" follows. Otherwise it may be the verb."""
        noun, following = [*self._words[place : place + 2], None, None][:2]
        return bool(noun and self._wording.is_topic(noun[2]) and (following is None or following[2] in _COPULAS))

    def _subject_speaks(self) -> About:
        message, fact = self._message, self._wording.fact
        if fact.subject is None:
            return "same"
        if message.role == "assistant":
            return "same" if fact.by_subject else "other"
        return "same" if self._wording.names.intersection(terms(message.name or "")) else "other"
