"""The words by which a text would repeat one fact: its value, its topic, and whom it is about."""

import calendar
import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from fast_memory.records.rows import Memory
from fast_memory.text.familiar import is_familiar
from fast_memory.text.inflection import all_forms, is_english, same_word
from fast_memory.text.persons import is_german, is_grammar, person_at
from fast_memory.text.phrases import FEWEST_DIGITS, Phrases, words_of
from fast_memory.text.sentences import Span
from fast_memory.text.terms import Word, is_unspaced, spans, terms

_IDENTIFIER = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{1,255}\w|(?!\d{4}-\d\d-\d\d)(?<![\d-])\d(?:[ .()-]{0,2}\d){6,18}"
)
# Values that answer a question or take a stance. What they are about is in the memory's content.
_STANCES = frozenset(
    terms("yes no none true false ok okay unknown like dislike love hate enjoy prefer avoid allergic intolerant")
)
_SHORTEST_STEM = 3
_CUE_LETTERS = 4
_RARE_LETTERS = 7
_CALENDAR = frozenset(words_of(" ".join([*calendar.month_name, *calendar.day_name])))  # capitals without being names
_WEIGHTY_LETTERS = 5
_WORDS_OF_A_SHORT_FACT = 3
_MOST_WORDS = 0.6  # as a share


class Strength(IntEnum):
    ANOTHER_THING = 0  # "apples" for Apple, or "Joaquin Phoenix" for Phoenix
    SPELLING = 1  # it shows something only where nothing else could be meant
    WORD = 2
    RARE_WORD = 3
    NAME = 4  # a familiar name, written as one
    UNUSUAL = 5  # an unfamiliar name
    IDENTIFIER = 6  # a long number or an address


class Mention(NamedTuple):
    strength: Strength
    start: int
    end: int
    is_whole: bool = True  # or else it is the value's main word alone


def cues_in(text: str) -> set[str]:
    """A text that repeats a fact has that fact's `cue` among these."""
    return cues_of(set(terms(text)))


def cues_of(its_terms: set[str]) -> set[str]:
    cues = set(map(_cue, its_terms))
    return cues | {cue[:_SHORTEST_STEM] for cue in cues}


class Wording:
    def __init__(self, fact: Memory) -> None:
        self.fact = fact
        self.names = set(terms(" ".join([fact.subject or "", *fact.aliases])))
        self.values = _values_of(fact, self.names)
        self._identifiers = {value for value in self.values if _identifies(value, fact.content)}
        # Each word of the value, and whether it is written as a name.
        self._value_words = {
            term: value[start].isupper()
            for value in self.values
            for start, _, term in spans(value)
            if terms(term) or len(value) == len(term)
        }
        self._head = max(self._value_words, key=self._weight, default=None)
        self.is_a_name = bool(self._head and self._value_words[self._head])
        self.value_words = {word for word in self._value_words if word.isalpha() and len(word) >= _WEIGHTY_LETTERS}
        self._said = " ".join([*(source.quote for source in fact.sources), fact.quote or ""])
        # Both are slow to tell, and a long history repeats its words.
        self._forms_seen: dict[str, bool] = {}
        self._rare_seen: dict[str, bool] = {}

    @cached_property
    def own_words(self) -> set[str]:
        return set(words_of(self.fact.content))

    @cached_property
    def said_words(self) -> set[str]:
        return set(words_of(self._said))

    @cached_property
    def topic(self) -> set[str]:
        in_key = {word for word in terms(self.fact.key or "") if word not in self._value_words} - self.names
        return self._topic_of_content | self.first_person_forms | in_key

    @property
    def is_all_value(self) -> bool:
        """As "Has diabetes" is."""
        return not self._topic_of_content

    @cached_property
    def first_person_forms(self) -> set[str]:
        """Where content and quote differ in a word's form, as "vive" and "vivo" do, the quote's says "I"."""
        only_said = (word for word in _telling(self._said) if word not in self.own_words)
        return {word for word in only_said if any(_alike(word, other) for other in self._topic_of_content)}

    @cached_property
    def _topic_of_content(self) -> set[str]:
        return self._telling_words - self._value_words.keys() - _telling(" ".join(self.values))

    @cached_property
    def _telling_words(self) -> set[str]:
        return _telling(self.fact.content) - self.names

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases([*self.values, *(form for value in self.values for form in _number_forms(value))])

    @cached_property
    def _statements(self) -> Phrases:
        return Phrases(self._verbatim())

    @cached_property
    def _topic_by_start(self) -> dict[str, list[str]]:
        """Only words with the same first two letters can be alike."""
        return {word[:2]: [other for other in self.topic if other[:2] == word[:2]] for word in self.topic}

    @cached_property
    def words_needed(self) -> list[tuple[set[str], float]]:
        """If its value is only a guess: the words of its content and of its quote, and how many of either tell it."""
        fact, words = self.fact, self._telling_words - _STANCES
        is_in_the_key = not self._value_words.keys().isdisjoint(terms(fact.key or ""))
        is_a_guess = _given_value(fact) is None and not (self._identifiers or is_in_the_key)
        # For a sensitive fact, a sentence too many is the smaller harm.
        if not is_a_guess or fact.sensitive or len(words) <= _WORDS_OF_A_SHORT_FACT:
            return []
        return [(found, _MOST_WORDS * len(found)) for found in (words, _telling(fact.quote or "")) if found]

    @cached_property
    def _is_in_german(self) -> bool:
        return is_german(self._said)

    @cached_property
    def names_a_being(self) -> bool:
        """Its value is what a person or a pet is called, which in one user's life is seldom anyone else's name."""
        key, about = words_of(self.fact.key or ""), f"{self.fact.key} {self.fact.content}"
        is_kin = "pet" in key or any(person_at(about, word) == "relation" for word in spans(about))
        return is_kin and not {"name", "relation"}.isdisjoint({*key, *self.topic})

    @property
    def telling_strength(self) -> Strength:
        """The least with which a mention may give the fact away, in a sentence that does not state it."""
        return Strength.WORD if self.fact.sensitive else Strength.NAME

    @property
    def cue(self) -> str | None:
        if self._head and terms(self._head):
            return _cue(self._head)
        indexed = [word for word in sorted(self.topic, key=len, reverse=True) if terms(word)]
        return _cue(indexed[0]) if indexed else None

    @cached_property
    def value_cues(self) -> set[str]:
        longest = (max(sorted(group), key=len) for group in self._phrase_groups)
        return {_cue(term) for term in longest} | ({self.cue} if self.cue else set())

    @cached_property
    def cues(self) -> set[str]:
        return {_cue(word)[:_SHORTEST_STEM] for word in (*self._value_words, *self.topic)} | self.value_cues

    @cached_property
    def naming_cues(self) -> set[str]:
        """Those of a sentence that names the value or repeats the fact. In some scripts its forms start differently."""
        if not (self._head and self._head.isascii() and all(map(terms, self._value_words))):
            return self.cues
        return {_cue(word)[:_SHORTEST_STEM] for word in self._value_words} | self.value_cues

    @cached_property
    def term_groups(self) -> set[frozenset[str]]:
        """With `stems`, what to look up in the index to find every message that may hold the value."""
        forms = self._head_forms
        return {group for group in self._phrase_groups if group.isdisjoint(forms)} | {frozenset([f]) for f in forms}

    @property
    def stems(self) -> set[str]:
        return {self._stem} if self._stem and not self._head_forms else set()

    @cached_property
    def naming_terms(self) -> set[str]:
        """If there are any, a sentence that names the value or repeats the fact has one of these."""
        return self._head_forms if all(self._head in group for group in self._phrase_groups) else set()

    @cached_property
    def _phrase_groups(self) -> set[frozenset[str]]:
        groups = self._phrases.term_groups | self._statements.term_groups
        return groups or {frozenset([word]) for word in self.topic}

    @cached_property
    def _stem(self) -> str | None:
        """How the value's main word starts, whatever its ending."""
        head = self._head
        if not (head and head.isalpha() and len(head) >= _SHORTEST_STEM):
            return None
        return head if head.isascii() and len(head) <= _WEIGHTY_LETTERS else head[: max(_SHORTEST_STEM, len(head) - 2)]

    @cached_property
    def _head_forms(self) -> set[str]:
        """The words under that stem which are forms of it, if they can be listed: "cat", but not "catalog"."""
        if not (self._head and self._stem and self._head.isascii() and terms(self._head)):
            return set()
        forms = all_forms(self._head) or set()
        return forms if all(form.startswith(self._stem) for form in forms) else set()

    def mentions_in(self, text: str, words: list[Word]) -> list[Mention]:
        """Of the value, whole or by its main word. `text` is one sentence, and `words` its `spans`."""
        found = [
            Mention(
                Strength.IDENTIFIER if value in self._identifiers else self._strength(text, words, start, end),
                start,
                end,
            )
            for start, end, value in self._phrases.find(text, words)
        ]
        head = self._head
        if found or not (head and head.isalpha()) or "@" in "".join(self.values):
            return found
        if _is_unspaced(head):
            return self._part_of_unspaced(text)
        numbers = [(start, end) for start, end, term in words if term.isdecimal() and term in self._value_words]
        for start, end, term in words:
            if not self.is_the_main_word(term):
                continue
            if numbers and self._identifiers and head not in _CALENDAR:  # an address, written another way
                found.append(Mention(Strength.IDENTIFIER, min(start, numbers[0][0]), max(end, numbers[0][1])))
            else:
                is_whole, strength = len(self._value_words) == 1, self._strength(text, words, start, end)
                if not all(self._value_words.values()):  # "Anika" alone does not say "propose to Anika"
                    strength = min(strength, Strength.NAME)
                is_enough = is_whole or len(head) >= _WEIGHTY_LETTERS
                found.append(Mention(strength if is_enough else min(strength, Strength.SPELLING), start, end, is_whole))
        return found

    def is_the_main_word(self, term: str) -> bool:
        """Whether it is a form of the value's."""
        if term not in self._forms_seen:
            head = self._head or ""
            is_a_foreign_name = self.is_a_name and not head.isascii()
            self._forms_seen[term] = same_word(term, head) or (is_a_foreign_name and _alike(term, head))
        return self._forms_seen[term]

    def has_enough_words(self, said: set[str]) -> bool:
        """One word does not stand for a long fact without a value: not every "Bergen" tells the trip to a festival."""
        return not self.words_needed or any(len(words & said) >= fewest for words, fewest in self.words_needed)

    def is_like_a_value_word(self, term: str) -> bool:
        return any(term.startswith(word) or same_word(term, word) for word in self.value_words)

    def is_in(self, text: str) -> bool:
        """Whether the text has the value's words, whatever it means by them."""
        words = spans(text)
        return any(self._phrases.find(text, words)) or bool(self.mentions_in(text, words))

    def topic_in(self, text: str) -> set[str]:
        return self.topic_among(terms(text))

    def topic_among(self, said: Iterable[str]) -> set[str]:
        starts = self._topic_by_start
        return {word for word in said if word[:2] in starts and self.is_topic(word)}

    def is_topic(self, term: str) -> bool:
        if term in self.topic:
            return True
        return any(_alike(term, word) for word in self._topic_by_start.get(term[:2], ())) and not is_grammar(term)

    def repeats_in(self, text: str, words: list[Word], its_terms: set[str]) -> list[Span]:
        """Where the text has the fact's content or its quote, word for word."""
        has_the_terms = any(map(its_terms.issuperset, self._statements.term_groups))
        return self._statements.cuts(text, words) if has_the_terms else []

    def _verbatim(self) -> Iterator[str]:
        # A quote such as "yes, since May" means something else in any other message.
        about = self.topic | self._value_words.keys()
        for text in {self.fact.content, self.fact.quote or "", *(source.quote for source in self.fact.sources)}:
            if len(words_of(text)) > 2 and len(_telling(text)) > 1 and not about.isdisjoint(terms(text)):
                yield text

    def _weight(self, term: str) -> tuple[bool, bool, int]:
        is_rare = len(self._value_words) > 1 and not is_familiar(term) and not (term.isascii() and len(term) == 1)
        return term.isalpha(), is_rare, len(term)

    def _strength(self, text: str, words: list[Word], start: int, end: int) -> Strength:
        written, head = text[start:end], self._head or ""
        is_a_bare_number = written[0].isdecimal() and len(words_of(written)) < len(self._value_words)
        if is_a_bare_number or not any(map(str.isalpha, written)):
            return Strength.SPELLING
        if written.lower() == written.upper():  # a script without capitals
            return Strength.SPELLING if len(written) == 1 else Strength.WORD
        is_rare = self._is_rare(written)
        if not self._value_words.get(head):
            if written.istitle() and not is_german(text) and self._is_part_of_a_name(text, words, start, end):
                return Strength.ANOTHER_THING
            return Strength.RARE_WORD if is_rare and len(head) >= _RARE_LETTERS else Strength.WORD
        if written.islower():  # from a writer who uses capitals, it is the ordinary word
            if text.islower():
                return Strength.UNUSUAL if is_rare and len(head) >= _RARE_LETTERS else Strength.SPELLING
            return Strength.WORD if len(written.split()) > 1 else Strength.ANOTHER_THING
        if len(written.split()) > 1:
            return Strength.UNUSUAL if is_rare else Strength.NAME
        if is_rare and len(head) > _SHORTEST_STEM and all(value.isalpha() and value.isupper() for value in self.values):
            return Strength.NAME  # an acronym, such as ADHD, is seldom one person's own
        # In German every noun has a capital.
        if is_german(text) or head in _CALENDAR or (self._is_in_german and not self.names_a_being):
            return Strength.RARE_WORD if is_rare and len(head) >= _RARE_LETTERS else Strength.SPELLING
        if is_rare and len(head) > _SHORTEST_STEM and (head.isascii() or len(head) >= _RARE_LETTERS):
            return Strength.UNUSUAL
        if self._is_part_of_a_name(text, words, start, end):
            return Strength.ANOTHER_THING
        return Strength.SPELLING if start == words[0][0] and not written.isupper() else Strength.NAME

    def _is_rare(self, written: str) -> bool:
        if written not in self._rare_seen:
            head, longest = self._head or "", max(words_of(written), key=len)
            self._rare_seen[written] = bool(terms(head)) and not (is_familiar(head) or is_familiar(longest))
        return self._rare_seen[written]

    def _is_part_of_a_name(self, text: str, words: list[Word], start: int, end: int) -> bool:
        for first, last, term in words:
            is_beside = text[last:start] == " " or text[end:first] == " "
            opens_the_sentence = first == words[0][0] and (not term.isascii() or is_english(term) or not terms(term))
            if is_beside and text[first].isupper() and last - first > 1 and not opens_the_sentence:
                return term not in self.own_words
        return False

    def _part_of_unspaced(self, text: str) -> list[Mention]:
        """A long value in a script without spaces is often named by its end, as "二型糖尿病" is by "糖尿病"."""
        for value in self.values:
            if len(value) > _SHORTEST_STEM and _is_unspaced(end := value[-_SHORTEST_STEM:]) and end in text:
                return [Mention(Strength.WORD, text.index(end), text.index(end) + len(end), is_whole=False)]
        return []


def _values_of(fact: Memory, names: set[str]) -> set[str]:
    """Its value. If it has none that tells anything, the most telling part of its content stands in."""
    if value := _given_value(fact):
        return {value}
    if identifiers := _IDENTIFIER.findall(fact.content):
        return set(identifiers)
    in_key = set(terms(fact.key or ""))
    words = [
        (term in in_key, place > 0 and fact.content[start].isupper(), len(term), fact.content[start:end])
        for place, (start, end, term) in enumerate(spans(fact.content))
        if terms(term) and term not in _STANCES | names and not term.isdecimal()
    ]
    if words and _is_unspaced(max(words)[-1]):
        return {"".join(word[-1] for word in words[-2:])}
    return {max(words)[-1]} if words else set()


def _given_value(fact: Memory) -> str | None:
    """Unless it tells nothing, as "yes" does."""
    value = "" if fact.value is None else str(fact.value).removesuffix(".0")
    is_telling = set(words_of(value)) - _STANCES and (terms(value) or value[0].isupper())
    return value if is_telling else None


def _identifies(value: str, content: str) -> bool:
    words = words_of(value)
    digits = "".join(word for word in words if word.isdecimal())
    if "@" in value:
        return True
    if "".join(words).isdecimal():
        # The rest of the content has to show that a round sum is the same one.
        is_a_round_sum = digits.endswith("00") and digits in re.sub(r"\D", "", content)
        return len(digits) >= FEWEST_DIGITS and not (is_a_round_sum or re.fullmatch(r"\d{4}-\d\d(-\d\d)?", value))
    # A street address, a number plate or a booking code: digits with a name or with capitals.
    capitals = sum(map(str.isupper, value))
    is_named = capitals > 1 or (capitals == 1 and len(value) >= 10) or re.search(r"[路街道巷].*\d+号", value)
    return bool(digits and len(value) > FEWEST_DIGITS and is_named)


def _number_forms(value: str) -> Iterator[str]:
    """A sum or a measure without its unit, in the ways that it is written."""
    if found := re.fullmatch(r"\W?(\d+(?:[,. ]\d{3})*) ?([^\d\s]{0,8})", value):
        number = int(re.sub(r"\D", "", found[1]))
        if number >= 10:
            yield from (str(number), f"{number:,}")
        if number >= 1_000 and number % 1_000 == 0:
            yield f"{number // 1_000}k"


def _telling(text: str) -> set[str]:
    found = terms(text)
    # In a script without spaces, most characters mean little except as a pair.
    kept = {term for term in found if len(term) > 1 or (_is_unspaced(term) and len(found) < 12)}
    return {term for term in kept if not is_grammar(term)}


def _alike(one: str, other: str) -> bool:
    """Of one family, as far as a topic needs: "vive" and "vivo", or "mudarse" and "mudanza"."""
    shorter, longer = sorted((len(one), len(other)))
    shared = _CUE_LETTERS if shorter > _WEIGHTY_LETTERS and not is_english(one) else longer - 1
    shared = max(shared, _SHORTEST_STEM if shorter == longer else _CUE_LETTERS)
    return one[:2] == other[:2] and (one[:shared] == other[:shared] or same_word(one, other))


def _is_unspaced(word: str) -> bool:
    return len(spans(word * 2)) > 1 and word.isalpha()


def _cue(term: str) -> str:
    if term.isdecimal():
        return term[-2:]  # a number is grouped in many ways, and its last digits stay together
    return term[0] if not term.isascii() and is_unspaced(term) else term[:_CUE_LETTERS]
