"""Sentences and clauses, as offsets into a text."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

Span = tuple[int, int]

# A stop ends a sentence unless it follows an initial or a title, or no space follows it.
# The pattern starts with the marks themselves, which lets a search skip to them.
_SENTENCE_END = re.compile(
    r"[.!?؟।。！？\n](?:"
    r"(?<=\.)(?<!\b[A-Z]\.)(?<!\b[DMS]r\.)(?<!\b(?:Ms|St)\.)(?<!\bMrs\.)(?<!\b[ei]\.[ge]\.)\.*+[\"'”’)]*+(?=\s)"
    r"|(?<=[!?؟।])[!?؟।]*+[\"'”’)]*+(?=\s)|(?<=[。！？])[。！？]*+[”」]*+|(?<=\n))"
)
_CONJUNCTIONS = "and but so because although while y pero porque und aber weil et mais maar и но а"
_CLAUSE_END = re.compile(rf"[,;:،](?=\s)|[，；：、—]|\s[-–](?=\s)|\s(?=(?:{_CONJUNCTIONS.replace(' ', '|')})\s)")


def sentences(text: str) -> list[Span]:
    return _split(_SENTENCE_END, text, 0, len(text))


def clauses(text: str, sentence: Span) -> list[Span]:
    return _split(_CLAUSE_END, text, *sentence)


def is_question(sentence: str) -> bool:
    return sentence.rstrip().endswith(("?", "？", "؟"))


def trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def overlaps(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def merged(stretches: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap or touch joined."""
    joined: list[Span] = []
    for start, end in sorted(stretches):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def without(stretches: Iterable[Span], taken: Iterable[Span]) -> list[Span]:
    """What is left of the stretches outside those that are taken."""
    left, gaps = [], merged(taken)
    for start, end in merged(stretches):
        for gap_start, gap_end in gaps[max(0, bisect_right(gaps, (start,)) - 1) :]:
            if gap_start >= end:
                break
            left += [(start, gap_start)] if gap_start > start else []
            start = max(start, gap_end)
        left += [(start, end)] if start < end else []
    return left


def _split(boundary: re.Pattern[str], text: str, start: int, end: int) -> list[Span]:
    edges = [start, *(match.end() for match in boundary.finditer(text, start, end)), end]
    pieces = (trimmed(text, *piece) for piece in pairwise(edges))
    return [(first, last) for first, last in pieces if first < last]
