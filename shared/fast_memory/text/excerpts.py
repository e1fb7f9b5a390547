"""The part of a long text to show when the whole does not fit."""

from collections import Counter
from collections.abc import Iterable

from fast_memory.limits import clip
from fast_memory.text.terms import spans


def excerpt(text: str, query_terms: Iterable[str], most_bytes: int) -> str:
    """The stretch of at most `most_bytes` that matches best, or the opening if nothing matches. It adds no marks."""
    data = text.encode()
    if len(data) <= most_bytes:
        return text
    if most_bytes <= 0:
        return ""
    first, last = _best_window(_matches(text, set(query_terms)), most_bytes)
    # What is said about a thing tends to follow its name, so most of the spare room goes after the matches.
    start = max(0, min(first - (most_bytes - (last - first)) // 3, len(data) - most_bytes))
    end = start + most_bytes
    if start and (space := data.find(b" ", start - 1, min(first, start + _LONGEST_WORD))) >= 0:
        start = space + 1
    if end < len(data) and (space := data.rfind(b" ", max(last, end - _LONGEST_WORD), end + 1)) > start:
        end = space
    return data[start:end].decode(errors="ignore").strip()


_LONGEST_WORD = 30  # bytes that may be given up at each end so as not to cut a word


def _matches(text: str, wanted: set[str]) -> list[tuple[int, int, str]]:
    """The wanted words as (start, end, term), counted in bytes."""
    matches = []
    character = offset = 0
    for start, end, term in spans(text):
        if term in wanted:
            begins = offset + len(text[character:start].encode())
            character, offset = end, begins + len(text[start:end].encode())
            matches.append((begins, offset, term))
    return matches


def _best_window(matches: list[tuple[int, int, str]], width: int) -> tuple[int, int]:
    """The earliest run of matches within `width` that has the most distinct terms, rare ones counting for more."""
    worth = {term: 1000 + 1000 // count for term, count in Counter(term for _, _, term in matches).items()}
    inside: Counter[str] = Counter()
    best, best_score, score, left = (0, 0), 0, 0, 0
    for right, (_, end, term) in enumerate(matches):
        inside[term] += 1
        if inside[term] == 1:
            score += worth[term]
        while left <= right and (end - matches[left][0] > width or inside[matches[left][2]] > 1):
            dropped = matches[left][2]
            inside[dropped] -= 1
            if not inside[dropped]:
                score -= worth[dropped]
            left += 1
        if score > best_score:
            best, best_score = (matches[left][0], end), score
    return best


def shorten(text: str, most_bytes: int) -> str:
    """Keeps both ends: a long turn opens with its topic and closes with its question."""
    data = text.encode()
    if len(data) <= most_bytes:
        return text
    half = max(1, (most_bytes - len(" … ".encode())) // 2)
    return f"{clip(text, half)} … {data[-half:].decode(errors='ignore')}"
