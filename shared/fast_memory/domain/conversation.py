"""The rules of a conversation: what its window holds, and when it is time to distil or to summarise it."""

import re
from datetime import datetime, timedelta

from fast_memory.domain.context import Candidate
from fast_memory.domain.fields import clip
from fast_memory.domain.records import Message
from fast_memory.knowledge.profile import Profile
from fast_memory.search.terms import terms

WINDOW_MESSAGES = 100
BATCH_MESSAGES = 40  # the most that one extraction reads
BATCH_BYTES = 24_000
ASSISTANT_BYTES = 300  # of a reply, background work reads only enough to follow: its words are never a source
MOST_ATTEMPTS = 4  # then background work counts as failed
MESSAGE_OVERHEAD_BYTES = 16  # its role, and the chat format's own tokens
_FEWEST_TO_SUMMARISE = 8  # or every long reply would cost a summary

_ASKS_TO_REMEMBER = re.compile(
    r"(?:^|[.!?,;\n] ?)(?:(?:please|also|and|oh|just|can you|could you) ){0,3}"
    r"(?:remember|(?:don['’]?t|do not) forget|keep in mind|make a note|note that|recuerda|souviens-toi|retiens"
    r"|merke? dir|ricorda|lembre-se|запомни)\b(?! (?:when|how|what|where|who|why|if|me|that time|the time)\b)"
    r"|记住|記住|覚えておいて|기억해",
    re.IGNORECASE,
)
_CUES = ("remember", "forget", "in mind", "note", "recuerda", "souviens", "retiens", "merk", "ricorda", "lembre")


def asks_to_remember(message: Message) -> bool:
    if message.role != "user":
        return False
    text = message.content.lower()
    if text.isascii() and not any(cue in text for cue in _CUES):  # twenty times as fast as the pattern
        return False
    return _ASKS_TO_REMEMBER.search(text.lstrip()) is not None


def window(newest_first: list[Message], tokens: int) -> list[Message]:
    """The last messages that fit, oldest first. The one that does not fit is cut, if that leaves enough to read."""
    room = tokens * 4
    kept = []
    for message in newest_first:
        room -= MESSAGE_OVERHEAD_BYTES
        if (size := len(message.content.encode())) > room:
            if room > tokens:
                kept.append(message.but(content=shorten(message.content, room)))
            break
        kept.append(message)
        room -= size
    return kept[::-1]


def shorten(text: str, most_bytes: int) -> str:
    """Keeps both ends: a long turn opens with its topic and closes with its question."""
    data = text.encode()
    if len(data) <= most_bytes:
        return text
    half = max(1, (most_bytes - len(" … ".encode())) // 2)
    return f"{clip(text, half)} … {data[-half:].decode(errors='ignore')}"


def draws_on_sensitive(reply: str, shown: list[Candidate]) -> bool:
    """Whether a reply must be as restricted as something that the model was shown."""
    sensitive = [item for item in shown if item.row["sensitive"]]
    said = set(terms(reply)) if sensitive else set()
    return any(item.relevant or said.intersection(terms(str(item.row.get("value") or item.text))) for item in sensitive)


def needs_summary(messages: int, content_bytes: int, profile: Profile) -> bool:
    """Whether what no summary covers has outgrown the window."""
    outgrown = content_bytes + messages * MESSAGE_OVERHEAD_BYTES > profile.budgets.window * 4
    return profile.budgets.summary > 0 and messages >= _FEWEST_TO_SUMMARISE and outgrown


def extraction_time(pending: int, at_once: bool, profile: Profile, now: datetime) -> datetime | None:
    rules = profile.extraction
    if not pending:
        return None
    if at_once or rules.policy in ("every_turn", "explicit") or (rules.policy == "every_n" and pending >= rules.every):
        return now
    return now + timedelta(minutes=rules.idle_minutes)


def retry_time(attempts: int, now: datetime) -> datetime:
    return now + timedelta(seconds=min(2**attempts, 3_600))
