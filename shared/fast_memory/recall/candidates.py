"""A memory or a message that may be shown, and how its line reads."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NotRequired
from zoneinfo import ZoneInfo

from fast_memory import replies
from fast_memory.knowledge.entries import label_of
from fast_memory.knowledge.folder import Knowledge
from fast_memory.text.blocks import as_line
from fast_memory.text.terms import terms

_NOT_JUST_A_NAME = re.compile(r"system|assistant|developer|:", re.I)  # would read as someone with more authority


class MemoryRow(replies.Memory):
    position: NotRequired[int]


class MessageRow(replies.Message):
    position: NotRequired[int]


@dataclass(slots=True)
class _Line:
    position: int
    day: str
    head: str  # our own words about it, which its text cannot imitate since they come first
    text: str
    comes_first: bool = False  # it is shown whatever the query
    score: float = 0.0
    relevant: bool = True  # it matches the query itself
    supports: bool = False  # a message that is worth showing, be it only for its place or its date
    signals: dict[str, float] | None = None
    unextracted: bool = False  # a message that no fact reflects yet
    excerpt: bool = False
    label: str = ""

    def rescore(self, score: float, reason: str) -> None:
        if self.signals is not None:
            self.signals[reason] = round(score - self.score, 4)
        self.score = round(score, 4)


@dataclass(slots=True, kw_only=True)
class MemoryCandidate(_Line):
    row: replies.Memory


@dataclass(slots=True, kw_only=True)
class MessageCandidate(_Line):
    row: replies.Message
    outdated: bool


Candidate = MemoryCandidate | MessageCandidate


def facts_among(items: Iterable[Candidate]) -> list[MemoryCandidate]:
    return [item for item in items if isinstance(item, MemoryCandidate)]


def messages_among(items: Iterable[Candidate]) -> list[MessageCandidate]:
    return [item for item in items if isinstance(item, MessageCandidate)]


def _local_day(time: str, zone: ZoneInfo) -> str:
    return time[:10] if zone.key == "UTC" else datetime.fromisoformat(time).astimezone(zone).date().isoformat()


def memory_candidate(row: MemoryRow, zone: ZoneInfo, knowledge: Knowledge) -> MemoryCandidate:
    day = _local_day(row["observed_at"], zone)
    head = day
    if row["source"] == "system":
        head += " system"
    if row["kind"] == "instruction":
        head += " instruction"
    if row["expires_at"]:
        last_moment = datetime.fromisoformat(row["expires_at"]) - timedelta(microseconds=1)
        head += f" until {last_moment.astimezone(zone).date()}"
    if range_label := label_of(row, knowledge):
        head += f" {range_label}"
    text, folded = row["content"], row["content"].casefold()
    if row["value"] is not None and str(row["value"]).casefold() not in folded:
        text += f" ({row['value']} {row['unit']})" if row["unit"] else f" ({row['value']})"
    if row["key"] and text.count(" ") < 2:
        text = f"{row['key']}: {text}"
    if row["subject"] and row["subject"].casefold() not in folded:
        text = f"About {row['subject']}: {text}"
    comes_first = row["pinned"] or row["kind"] == "instruction"
    return MemoryCandidate(row.pop("position"), day, f"{head}: ", as_line(text), comes_first, row=row)


def message_candidate(row: MessageRow, zone: ZoneInfo, now: datetime) -> MessageCandidate:
    speaker = _speaker(row["role"], row["name"])
    outdated = row["outdated_at"] is not None and datetime.fromisoformat(row["outdated_at"]) <= now
    head = f"(outdated) {speaker}: " if outdated else f"{speaker}: "
    day = _local_day(row["created_at"], zone)
    return MessageCandidate(row.pop("position"), day, head, as_line(row["content"]), row=row, outdated=outdated)


def _speaker(role: str, name: str | None) -> str:
    if name is None or role == "assistant":
        return role
    name = as_line(name)
    return f"user ({name})" if _NOT_JUST_A_NAME.search(unicodedata.normalize("NFKC", name)) else name


def draws_on_sensitive(reply: str, shown: list[Candidate]) -> bool:
    """Whether a reply must be as restricted as something that the model was shown."""
    sensitive = [item for item in shown if item.row["sensitive"]]
    said = set(terms(reply)) if sensitive else set()
    return any(item.relevant or said.intersection(terms(str(item.row.get("value") or item.text))) for item in sensitive)
