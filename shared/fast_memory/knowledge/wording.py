"""What the wording of a question shows: what it is about, and whether a word in it stands for a thing.

The cues are English. In another language every word is taken at face value.
"""

import re
from functools import cached_property

from fast_memory.text.english import SMALL_TALK, STOP_WORDS, TIME_WORDS, VAGUE_WORDS
from fast_memory.text.forms import read_words
from fast_memory.text.inflection import is_english
from fast_memory.text.signs import ENGLISH, languages_shown
from fast_memory.text.terms import spans, terms

_READ_CHARACTERS = 1_000  # from each end of a long text
_VAGUE = frozenset(terms(f"{VAGUE_WORDS} {SMALL_TALK} {TIME_WORDS} d whats hows thats theres somebody anybody case"))
_BUYING = frozenset(terms("price cost buy sell order stock offer cheap cheaper cheapest expensive sale purchase carry"))
# What can be asked about any entry, and so does not tell one from another.
_ASPECTS = _BUYING | frozenset(
    terms("""
    available availability colour color size weigh weight heavy large small material include detail info information
    option policy work difference compare show interested possible allowed normal range level fee charge pay worth
    """)
)
_ASKING_A_SHOP = {("do", "you"), ("how", "much"), ("can", "i"), ("look", "for"), ("i", "need")}
_AUXILIARIES = ("is", "are", "does", "do", "can", "will", "would")
_POINTERS = frozenset({"the", "your", "this", "that", "these", "those", "which", "any"})
_BEFORE_A_VERB = frozenset(
    "i we they he she ll d ve m im am re to can could will would should might must cant dont didnt please let".split()  # noqa: SIM905
)
_OPENS_A_QUESTION = re.compile(
    r"\W*(?:wh(?:at|ich|en|ere|o|y)|how|is|are|do|does|can|could|will|would|any|tell me|show me)\b", re.IGNORECASE
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|those|these|both|ones|(?:that|this)(?= ?(?:[?.!,']|$|one|is|in|for|with|come|cost|"
    r"take|include|cover|mean|work|apply|have))|(?:is|does|would|will|about) (?:that|this))\b",
    re.IGNORECASE,
)
# "It" that stands for nothing.
_EMPTY_IT = re.compile(
    r"\b(?:time|day|date|year) is it\b|\bit(?:'s| is)? (?:going to |gonna )?(?:rain|snow)\w*", re.IGNORECASE
)
_CONTINUES = re.compile(r"\W*(?:and|also|but|so|then|what about|how about|what if)\b", re.IGNORECASE)


class Wording:
    def __init__(self, text: str) -> None:
        if len(text) > 2 * _READ_CHARACTERS:
            text = f"{text[:_READ_CHARACTERS]}\n{text[-_READ_CHARACTERS:]}"
        self.text = text
        self._spans = spans(text)
        self.words = [term for _, _, term in self._spans]
        self.terms = list(dict.fromkeys(terms(text)))
        self.inflected, function_terms = read_words(text, self.terms)
        self._empty = _VAGUE | function_terms

    @cached_property
    def subject(self) -> list[str]:
        """The terms that say what it is about."""
        return [term for term in self.terms if self.is_telling(term)]

    @cached_property
    def is_english(self) -> bool:
        latin = all(word.isascii() for word in self.words)
        return latin and (not self.inflected or ENGLISH in languages_shown(self.text))

    @cached_property
    def is_question(self) -> bool:
        return "?" in self.text or bool(_OPENS_A_QUESTION.match(self.text))

    @cached_property
    def is_shopping(self) -> bool:
        """Whether it asks what is on offer, or on what terms."""
        pairs = set(zip(self.words, self.words[1:], strict=False))
        is_about_us = self.is_question and "your" in self.words
        return is_about_us or not pairs.isdisjoint(_ASKING_A_SHOP) or not _BUYING.isdisjoint(self.words)

    @cached_property
    def refers_back(self) -> bool:
        return bool(_REFERS_BACK.search(_EMPTY_IT.sub("", self.text)))

    @property
    def continues(self) -> bool:
        return bool(_CONTINUES.match(self.text))

    def is_telling(self, term: str) -> bool:
        is_fragment = len(term) == 1 and term < "\u3400"  # an ideograph is a word
        return not (is_fragment or term in STOP_WORDS or term in self._empty or term in _ASPECTS)

    def is_everyday(self, term: str) -> bool:
        return self.is_english and (term in STOP_WORDS or is_english(term))

    def written(self, start: int, end: int) -> str:
        """The words from `start` up to `end`, as they stand in the text."""
        return self.text[self._spans[start][0] : self._spans[end - 1][1]]

    def is_capitalised(self, place: int) -> bool:
        """Where no sentence begins, and in a text that is not all capitals."""
        start = self._spans[place][0]
        before = self.text[:start].rstrip(" \"'“(")
        return self.text[start].isupper() and before[-1:] not in ".!?\n" and not self.text.isupper()

    def is_no_thing(self, place: int) -> bool:
        """Whether it stands where a verb or an adjective does: "I watch", "can you cap", "I am single"."""
        before = self._word_before(place)
        if before == "you":
            return self._word_before(place - 1) in ("can", "could", "will", "would", "did")
        return before in _BEFORE_A_VERB

    def is_pointed_at(self, place: int) -> bool:
        """As in "is the belt leather?" and "your belts", but not "the belt of Orion" or "the single market"."""
        after = self.words[place + 1] if place + 1 < len(self.words) else ""
        if self._word_before(place) not in _POINTERS or after == "of":
            return False
        is_inverted = place == 2 and self.words[0] in _AUXILIARIES
        return is_inverted or not self.is_modifier(place)

    def is_modifier(self, place: int) -> bool:
        """Whether it describes the next word: "a light dinner", but not "my payment failed"."""
        if not (self._word_before(place + 1) and self.is_telling(self.words[place + 1])):
            return False
        is_plural = self.written(place, place + 1).endswith("s")
        is_subject = (place == 1 and self.words[0] in _AUXILIARIES) or self._word_before(place) == "there"
        return not (is_plural or is_subject or self.written(place + 1, place + 2).endswith(("ed", "s")))

    def ends_clause(self, place: int) -> bool:
        return not self._word_before(place + 1)

    def is_bought(self, place: int) -> bool:
        before = self._word_before(place)
        return before in ("buy", "sell", "order") or (before in STOP_WORDS and self._word_before(place - 1) in _BUYING)

    def is_asked_for(self, place: int) -> bool:
        """Of a verb: "can I return it?" and "I'd like to return it", but not "I return on Monday"."""
        before = self._word_before(place)
        is_wish = before == "to" and self._word_before(place - 1) in ("like", "want", "need")
        return is_wish or (self.is_question and before in ("i", "we", "you"))

    def is_the_users_own(self, place: int) -> bool:
        return self._word_before(place) in ("my", "our")

    def asks_how_to(self, place: int) -> bool:
        return place >= 3 and self.words[place - 3] == "how" and self.words[place - 1] == "i"

    def _word_before(self, place: int) -> str:
        """Within the clause."""
        if not 0 < place < len(self.words):
            return ""
        between = self.text[self._spans[place - 1][1] : self._spans[place][0]]
        return "" if between.strip(" -'’") else self.words[place - 1]
