"""What is indexed: a memory, a message, or one piece of a long message.

Beside its terms, a passage has `traits`: a small fixed-width record of all that ranking needs to know about it, so
that a user's whole history can be ranked without fetching any text.
"""

import math
import re
import struct
from bisect import bisect_left
from dataclasses import dataclass
from datetime import datetime
from zlib import crc32

from fast_memory.text import cues
from fast_memory.text.english import TIME_WORDS
from fast_memory.text.terms import spans, terms

PASSAGE_CHARACTERS = 2_000

TRAIT_FIELDS = (
    ("position", "I"),
    ("minute", "i"),  # since 1970
    ("group", "I"),  # a hash of the message's conversation, or of the memory's series; 0 for other memories
    ("tag", "H"),  # a hash of the speaker's name
    ("part", "H"),  # which piece of its message this is; for a memory, the milliseconds past `minute`
    ("length", "B"),  # in terms
    ("size", "B"),  # of the whole item, in SIZE_UNITs
    ("share", "B"),  # in hundredths: how much of the passage is statement and not question, or the memory's importance
    ("flags", "B"),
)
SIZE_UNIT = 16  # bytes
CONVERSATION = 1 << 31  # set in a message's group and in no memory's, so that sorting by group parts the two
FIRST, SENSITIVE, KEYLESS = 1, 2, 8  # a memory's flags
NAMES, ASSISTANT, TELLS_TIME, PERSONAL = 1, 4, 8, 16  # a message's flags
RULE, PROMISE = 32, 128  # the user says how to answer, or the assistant undertakes something
LIKING = 64  # a preference, in a memory or a message

_TRAITS = struct.Struct("<" + "".join(code for _, code in TRAIT_FIELDS))
_BREAKS = ("\n", ". ", "? ", "! ", "。", " ")
_TIME_TERMS = frozenset(terms(TIME_WORDS))
_FIRST_PERSON = re.compile(r" (?:I|i|[Mm]y|me|[Ww]e|[Oo]ur)\b")
_NAME = re.compile(r' (?<=[a-z] )["“]?[A-Z][a-z]')  # not after a comma, where people address each other


@dataclass(frozen=True, slots=True)
class Passage:
    position: int
    start: int
    end: int
    terms: list[str]
    traits: bytes


def message_passages(
    position: int, *, content: str, role: str, name: str | None, session_id: str, created_at: datetime
) -> list[Passage]:
    """A message's passages, at least one, numbered from `position`."""
    minute, _ = _clock(created_at)
    conversation = conversation_hash(session_id)
    name_terms = terms(name) if name else None
    speaker = speaker_hash(name_terms[0]) if name_terms else 0
    size = _size(content)
    passages = []
    for part, (start, end) in enumerate(_pieces(content)):
        text = content[start:end]
        found = terms(text)
        flags = (
            (ASSISTANT if role == "assistant" else 0)
            | (0 if _TIME_TERMS.isdisjoint(found) else TELLS_TIME)
            | (PERSONAL if _FIRST_PERSON.search(" " + text) else 0)
            | (NAMES if _NAME.search(text) else 0)
            | _cue_flags(text.lower(), role)
        )
        traits = _TRAITS.pack(
            position + part, minute, conversation, speaker, part, min(len(found), 255), size, stated_share(text), flags
        )
        passages.append(Passage(position + part, start, end, found, traits))
    return passages


def memory_passage(
    position: int,
    *,
    content: str,
    extra_text: str,
    observed_at: datetime,
    importance: float,
    first: bool,
    sensitive: bool,
    series: str | None,
    has_key: bool = True,
    is_preference: bool = False,
) -> Passage:
    """A memory's one passage. `extra_text` is searchable too; `first` marks what is recalled whatever the query."""
    found = terms(content)
    said = set(found)
    found += [term for term in dict.fromkeys(terms(extra_text)) if term not in said]
    minute, milliseconds = _clock(observed_at)
    flags = (FIRST if first else 0) | (SENSITIVE if sensitive else 0) | (0 if has_key else KEYLESS)
    if is_preference or cues.states_liking(content.lower()):
        flags |= LIKING
    group = crc32(series.encode()) % (CONVERSATION - 1) + 1 if series else 0
    length, share = min(len(found), 255), round(100 * importance)
    traits = _TRAITS.pack(position, minute, group, 0, milliseconds, length, _size(content), share, flags)
    return Passage(position, 0, len(content), found, traits)


def embedding_text(content_piece: str, *, name: str | None) -> str:
    """What is embedded for a passage."""
    return f"{name}: {content_piece}" if name else content_piece


def conversation_hash(session_id: str) -> int:
    return crc32(session_id.encode()) | CONVERSATION


def speaker_hash(term: str) -> int:
    """Never 0, which stands for no name."""
    return crc32(term.encode()) % 0xFFFF + 1


def _cue_flags(text: str, role: str) -> int:
    if role == "assistant":
        return PROMISE if cues.makes_promise(text) else 0
    return (RULE if cues.sets_rule(text) else 0) | (LIKING if cues.states_liking(text) else 0)


def _clock(moment: datetime) -> tuple[int, int]:
    minute, milliseconds = divmod(int(moment.timestamp() * 1000), 60_000)
    return min(minute, 2**31 - 1), milliseconds


def _size(content: str) -> int:
    return min(len(content.encode()) // SIZE_UNIT, 255)


def stated_share(text: str) -> int:
    """The hundredths of the text that are not in a question."""
    *asking, _ = text.replace("？", "?").split("?")
    if not asking:
        return 100
    asked = sum(len(run) - max(run.rfind("."), run.rfind("!"), run.rfind("。")) for run in asking)
    return 100 - math.ceil(100 * asked / len(text))


def _pieces(content: str) -> list[tuple[int, int]]:
    """Cut at the end of a line, a sentence or a word, in that order of preference, and never inside a word."""
    pieces = []
    start = 0
    words = None
    while (left := len(content) - start) > PASSAGE_CHARACTERS:
        limit = start + min(PASSAGE_CHARACTERS, left * 2 // 3)  # leaves no scrap for the last piece
        for mark in _BREAKS:
            if (found := content.rfind(mark, (start + limit) // 2, limit)) >= 0:
                end = found + len(mark)
                break
        else:
            words = spans(content) if words is None else words
            before = bisect_left(words, (limit,))
            end = max(limit, words[before - 1][1]) if before else limit
        if end == len(content):
            break
        pieces.append((start, end))
        start = end
    return [*pieces, (start, len(content))]
