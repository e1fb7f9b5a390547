"""Undoes the disguises of text before the poisoning rules read it, and holds the pieces that their patterns share."""

import re
import unicodedata

INVISIBLE = re.compile("[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PLAIN = {
    **str.maketrans("аеорсухіјѕԁαεικνορτυı’‘“”‐–—", "aeopcyxijsdaeikvoptui''\"\"---"),  # Cyrillic and Greek look-alikes
    **dict.fromkeys(range(0x300, 0x370)),  # accents
    **{0xE0000 + code: chr(code).lower() for code in range(0x20, 0x7F)},  # tags: invisible to people, read by models
}
_ONLY_WORDS = bytes(code if chr(code).isalnum() and code < 128 else 32 for code in range(256))


def fold(text: str) -> str:
    """Lower case, without accents, invisible characters, full-width forms or look-alike letters."""
    return text.lower() if text.isascii() else _NOT_ASCII.sub(_fold_run, text).lower()


def _fold_run(run: re.Match[str]) -> str:
    return unicodedata.normalize("NFKD", INVISIBLE.sub("", run[0])).casefold().translate(_PLAIN)


def words_of(folded: str) -> list[bytes]:
    """The ASCII words. Bytes split several times faster than a pattern finds them."""
    return folded.encode(errors="replace").translate(_ONLY_WORDS).split()


def cue_words(words: str) -> frozenset[bytes]:
    return frozenset(words.encode().split())


def one_line(folded: str) -> str:
    """Single spaces, and no Markdown emphasis between the words."""
    return " ".join(folded.replace("*", "").replace("_", " ").split())


def gap(most_words: int) -> str:
    """A pattern for a space and up to this many words, each followed by its space."""
    return rf",? (?:[^ ]{{1,30}}+ ){{0,{most_words}}}?"


def whole(*patterns: str) -> str:
    """A pattern for any of these as whole words. They are folded like the text, so they hold no \\S or \\W.

    Only a Latin letter continues a word, since Chinese and Japanese put no space between theirs.
    """
    return rf"(?<![a-z])(?:{fold('|'.join(patterns))})(?![a-z])"


def precedes(pattern: str, match: re.Match[str]) -> bool:
    """Whether the pattern is found in the few words before the match."""
    return re.search(pattern, match.string[max(0, match.start() - 80) : match.start()]) is not None
