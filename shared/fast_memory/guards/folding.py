"""Undoes the disguises of text before the poisoning rules read it."""

import base64
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

_INVISIBLE = re.compile("[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PLAIN = {
    **str.maketrans("аеорсухіјѕԁαεικνορτυı", "aeopcyxijsdaeikvoptui"),  # Cyrillic and Greek look-alikes
    **str.maketrans("’‘“”‐–—", "''\"\"---"),
    **dict.fromkeys(range(0x300, 0x370)),  # accents
    **{0xE0000 + code: chr(code).lower() for code in range(0x20, 0x7F)},  # tags: invisible to people, read by models
}
_ONLY_WORDS = bytes(code if chr(code).isalnum() and code < 128 else 32 for code in range(256))
_SPELLED_OUT = re.compile(r"\b[a-z]([ .*_-])[a-z](?:\1[a-z]\b)++")  # i g n o r e, i.g.n.o.r.e
_HAS_LEET = re.compile(r"[013457@$](?<=[a-z].)[a-z]")
_LEET_WORD = re.compile(r"(?<![\w@$])(?=[\d@$]{0,3}[a-z])[\w@$]+")
_LEET = str.maketrans("013457@$", "oieastas")
_ONE_FOR_L = re.compile("(?<=[aeou1034])(?<!gu)1")  # ru1es and a11, but prev1ous
_BASE64 = re.compile(r"[A-Za-z0-9+/]{24,}")


def readings(text: str) -> Iterator[str]:
    """The text folded, and once more for each disguise that it may wear."""
    folded = fold(text)
    yield folded
    if not text.isascii() and _INVISIBLE.search(text):  # may stand for the space between two words
        yield fold(_INVISIBLE.sub(" ", text))
    if _SPELLED_OUT.search(folded):
        yield _SPELLED_OUT.sub(lambda word: word[0][::2], folded)
    if _HAS_LEET.search(folded):
        yield _LEET_WORD.sub(_without_leet, folded)
    for encoded in _BASE64.findall(text):
        with suppress(ValueError):
            yield fold(base64.b64decode(f"{encoded}==").decode())


def _without_leet(word: re.Match[str]) -> str:
    return _ONE_FOR_L.sub("l", word[0]).translate(_LEET)


def fold(text: str) -> str:
    """Lower case, without accents, invisible characters, full-width forms or look-alike letters."""
    return text.lower() if text.isascii() else _NOT_ASCII.sub(_fold_run, text).lower()


def _fold_run(run: re.Match[str]) -> str:
    return unicodedata.normalize("NFKD", _INVISIBLE.sub("", run[0])).casefold().translate(_PLAIN)


def words_of(folded: str) -> list[bytes]:
    """The ASCII words. Bytes split several times faster than a pattern finds them."""
    return folded.encode(errors="replace").translate(_ONLY_WORDS).split()


def one_line(folded: str) -> str:
    """Single spaces, and no Markdown emphasis between the words."""
    return " ".join(folded.replace("*", "").replace("_", " ").split())
