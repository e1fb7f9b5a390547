"""The part of a long text to show when the whole does not fit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain

from fast_memory.limits import clip
from fast_memory.text.cues import sets_rule, states_liking
from fast_memory.text.sentences import sentences
from fast_memory.text.terms import spans, terms

GAP = " … "
_GAP_BYTES = len(GAP.encode())
_NAME_OR_NUMBER = re.compile(r"\d(?!\.$)|[a-z] [A-Z][a-z]")  # not the number of a list's next item
_SPECIFIC = 1.3
_STANDING = 2  # a rule or a preference is worth as much as a rare word of the query
_SHORTEST_SENTENCE = 20  # bytes
_MOST_SENTENCES = 8
_READ_FOR_A_RULE = 300  # characters. A longer sentence is mostly pasted code or data


def telling_sentences(text: str, query_terms: Iterable[str], most_bytes: int) -> str:
    """The sentences that hold most of the query, in order and with GAP between them. Failing that, an `excerpt`."""
    wanted = set(query_terms)
    said = [text[start:end] for start, end in sentences(text)]
    held = [wanted.intersection(terms(sentence)) for sentence in said]
    worth = {term: 1 + 1 / count for term, count in Counter(chain.from_iterable(held)).items()}
    standing = [_STANDING * _is_standing(sentence) for sentence in said]
    # Names and numbers are what is asked for. If nothing matches, the opening says what the text is about.
    specific = {
        index: _SPECIFIC if _NAME_OR_NUMBER.search(sentence) else 1
        for index, sentence in enumerate(said)
        if held[index] or standing[index]
    } or {0: 1}
    taken: list[int] = []
    room = most_bytes + _GAP_BYTES

    def merit(index: int) -> float:
        return (sum(worth[term] for term in held[index]) + standing[index]) * specific[index]

    left = list(specific)
    while left and room >= _SHORTEST_SENTENCE and len(taken) < _MOST_SENTENCES:
        left.remove(best := max(left, key=merit))
        size = len(said[best].encode()) + _GAP_BYTES
        if size <= room:
            taken.append(best)
            room -= size
            worth.update((term, worth[term] / 2) for term in held[best])
        elif not taken:
            return excerpt(said[best], held[best], most_bytes)
    # What follows a match often completes it: "About the deposit. It comes back in May."
    for index in [index + 1 for index in taken if index + 1 < len(said) and index + 1 not in taken]:
        if (size := len(said[index].encode()) + _GAP_BYTES) <= room:
            taken.append(index)
            room -= size
    joined = "".join((" " if index - 1 in taken else GAP) + said[index] for index in sorted(taken))
    return joined.removeprefix(GAP)


def _is_standing(sentence: str) -> bool:
    opening = sentence[:_READ_FOR_A_RULE]
    is_the_users = "I " in opening or opening.startswith(("Always", "Never"))  # and the others need not be read
    return is_the_users and (states_liking(opening.lower()) or sets_rule(opening.lower()))


def excerpt(text: str, query_terms: Iterable[str], most_bytes: int) -> str:
    """The stretch of at most `most_bytes` that matches best, or the opening if nothing matches. It adds no marks."""
    data = text.encode()
    if len(data) <= most_bytes:
        return text
    if most_bytes <= 0:
        return ""
    wanted = set(query_terms)
    first, last = _best_window(_matches(text, wanted) if wanted else [], most_bytes)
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
    matches: list[tuple[int, int, str]] = []
    chunks = text.split(" ")
    # Whether a chunk matches is much quicker to tell than where.
    matching = {chunk for chunk in set(chunks) if not wanted.isdisjoint(terms(chunk))}
    offsets = accumulate((len(chunk) + 1 for chunk in text.encode().split(b" ")), initial=0)
    for chunk, offset in zip(chunks, offsets, strict=False) if matching else ():
        if chunk in matching:
            matches += _matches_within(chunk, wanted, offset)
    return matches


def _matches_within(chunk: str, wanted: set[str], offset: int) -> Iterator[tuple[int, int, str]]:
    character = 0
    for start, end, term in spans(chunk):
        if term in wanted:
            begins = offset + len(chunk[character:start].encode())
            character, offset = end, begins + len(chunk[start:end].encode())
            yield begins, offset, term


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
