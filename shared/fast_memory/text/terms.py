"""Text to search terms, in any script.

A word's term depends on that word alone, and whether a term is indexed depends on the term alone. Forgetting relies
on both: it finds the messages that repeat a value through the index, then blanks the same words through `spans`.
Stored terms come from this module, so a change to what it returns needs a migration that indexes everything again.
"""

import re
import string
import threading
import unicodedata
from collections.abc import Callable
from itertools import chain
from typing import TypeVar

import Stemmer

from fast_memory.text.english import BASE_FORMS, STOP_WORDS

MAX_TERM_BYTES = 64
NUMBER_END = 7  # a longer number is indexed under this many last digits too, to be found without its area code

# Scripts without spaces between words (and Korean, which joins particles on) are indexed by character and by pair.
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HANGUL", "HIRAGANA", "KATAKANA", "HALFWIDTH", "THAI", "LAO", "KHMER", "MYANMAR")
_UNINDEXED = STOP_WORDS | frozenset("的了是我你他她们吗呢么在和有这那什")
# Joiners, the soft hyphen, half-width voicing marks and the later parts of a decomposed Korean syllable.
_INSIDE_A_WORD = re.compile("[\u200c\u200d\xad\uff9e\uff9f\u1160-\u11ff]")
# Accents, Hebrew and Arabic vowel points, joiners and variation selectors: writers use them or leave them out.
_OPTIONAL = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u200c\u200d\xad\ufe00-\ufe0f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

# `re` has no classes for marks or scripts, so words are found in the text's shape: one `_kind` for each character.
# A word is letters and marks (with a closing 't, or "won't" would be a win), or digits, or one unspaced character.
_WORD = re.compile(r"[at][atm]*(?:'t(?![atm]))?|0+|um*")
_RUN = re.compile(_WORD.pattern + "[um]*")  # the same, with unspaced characters taken together

# No term depends on these marks or on these capitals. Without them, far fewer chunks are new to the cache.
_MARKS = string.punctuation.replace("'", "")
_SIMPLER = bytes.maketrans(
    (string.ascii_uppercase + _MARKS).encode(), (string.ascii_lowercase + " " * len(_MARKS)).encode()
)

Word = tuple[int, int, str]  # its start, its end and its term

_Key = TypeVar("_Key", str, int)
_Value = TypeVar("_Value")


class _Cache(dict[_Key, _Value]):
    """A bounded memo whose hits run no Python code."""

    MOST_ENTRIES = 50_000
    LONGEST_KEY = 32

    def __init__(self, compute: Callable[[_Key], _Value]) -> None:
        self._compute: Callable[[_Key], _Value] = compute

    def __missing__(self, key: _Key) -> _Value:
        value = self._compute(key)
        if isinstance(key, int) or len(key) <= self.LONGEST_KEY:
            if len(self) >= self.MOST_ENTRIES:
                self.clear()
            self[key] = value
        return value


def terms(text: str) -> list[str]:
    """The terms to index or look up, in order and with repeats."""
    simpler = text.encode("utf-8", "surrogatepass").translate(_SIMPLER).decode("utf-8", "surrogatepass")
    return list(chain.from_iterable(map(_chunks.__getitem__, simpler.split())))


def spans(text: str) -> list[Word]:
    """Every word, stop words included, as (start, end, term)."""
    return [(*word.span(), _words[text[word.start() : word.end()]]) for word in _WORD.finditer(text.translate(_kinds))]


def is_unspaced(term: str) -> bool:
    """Whether it is a character, or a pair of them, of a script without spaces."""
    return _kinds[ord(term[0])] == "u"


def clear_caches() -> None:
    """Drop this process's copies of users' words."""
    for cache in (_chunks, _words, _kinds):
        cache.clear()


def _kind(code: int) -> str:
    character = chr(code)
    category = unicodedata.category(character)
    if category[0] == "M" or _INSIDE_A_WORD.match(character):
        return "m"
    if category[0] == "L":
        if unicodedata.name(character, "").startswith(_UNSPACED):
            return "u"
        return "t" if character in "tT" else "a"
    if category == "Nd":
        return "0"
    return "'" if character in "'’" else " "


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    """The terms of a run of text with no white space in it."""
    found = []
    shape = chunk.translate(_kinds)
    for run in _RUN.finditer(shape):
        start, end = run.span()
        if shape[start] == "u":
            found += _unspaced_terms(chunk[start:end], run[0])
            continue
        term = _words[chunk[start:end]]
        if term not in _UNINDEXED:
            found.append(term)
        if shape[start] == "0" and len(term) > NUMBER_END:
            found.append(term[-NUMBER_END:])
    return tuple(found)


def _unspaced_terms(run: str, shape: str) -> list[str]:
    """Each character with its marks, and each pair of them."""
    characters = [run[word.start() : word.end()] for word in _WORD.finditer(shape)] if "m" in shape else run
    found, previous = [], ""
    for term in map(_words.__getitem__, characters):
        if term not in _UNINDEXED:
            found.append(term)
        if previous and not (term in _UNINDEXED and previous in _UNINDEXED):
            pair = previous + term
            found.append(pair if len(pair) == 2 else _clip(pair))
        previous = term
    return found


def _term(word: str) -> str:
    word = word[: 4 * MAX_TERM_BYTES]  # normalising a long run of marks takes quadratic time
    word = word.lower().replace("'", "") if word.isascii() else fold(word)
    if word.isascii() and word not in STOP_WORDS:
        word = english_stem(BASE_FORMS.get(word, word))
    return _clip(word)


def english_stem(word: str) -> str:
    with _stemmer_lock:
        stem: str = _stemmer.stemWord(word)
    return stem


def fold(word: str) -> str:
    """The word without its case and accents."""
    if word.isdecimal():
        return "".join(str(int(digit)) for digit in word)
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", word)).casefold().translate(_PLAIN_LETTERS)
    # A few ligatures decompose to spaces or punctuation.
    letters = "".join(character for character in bare if _kinds[ord(character)] not in " '")
    return unicodedata.normalize("NFC", letters) or word[0]


def _clip(term: str) -> str:
    return term.encode()[:MAX_TERM_BYTES].decode(errors="ignore")


_stemmer = Stemmer.Stemmer("english", 0)  # without a cache of its own, which could not be cleared
_stemmer_lock = threading.Lock()
_kinds = _Cache(_kind)
_words = _Cache(_term)
_chunks = _Cache(_chunk_terms)
