"""The block of memories that goes into a prompt: how each item reads, and the order that they stand in.

The order does not depend on scores, so the same choice of items always gives the same text, and the same snapshot.
"""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

OPEN, CLOSE = "<memory>\n", "</memory>"
LABEL_LENGTH = 6

_OUR_TAGS = re.compile(r"[<＜](?=[\s/\\\u200b-\u200f\u2060\ufeff]{0,20}(?:memory|summary|live_data|messages))", re.I)
_NOT_JUST_A_NAME = re.compile(r"system|assistant|developer|:", re.I)  # would read as someone with more authority


@dataclass(slots=True)
class Candidate:
    """A memory or a message that may be shown. `row` has the fields that the API returns."""

    row: dict[str, Any]
    position: int
    is_memory: bool
    day: str
    head: str  # our own words about it, which its text cannot imitate since they come first
    text: str
    score: float = 0.0
    relevant: bool = True  # it matches the query itself
    supports: bool = False  # a message that is worth showing, be it only for its place or its date
    signals: dict[str, float] | None = None
    undistilled: bool = False
    outdated: bool = False
    excerpt: bool = False
    label: str = ""

    @property
    def comes_first(self) -> bool:
        return self.is_memory and (self.row["pinned"] or self.row["kind"] == "instruction")

    def rescore(self, score: float, reason: str) -> None:
        if self.signals is not None:
            self.signals[reason] = round(score - self.score, 4)
        self.score = round(score, 4)


def as_data(text: str) -> str:
    """Text that can neither close the block that it stands in nor open another."""
    return _OUR_TAGS.sub("‹", text)


def as_line(text: str) -> str:
    return as_data(" ".join(text.split()))


def block(tag: str, text: str) -> str:
    return f"<{tag}>\n{as_data(text)}\n</{tag}>"


def without_context(text: str) -> str:
    """Takes out a block that we made and a caller passed back, so that memories do not feed on themselves."""
    before, opening, rest = text.partition(OPEN)
    inside, closing, after = rest.partition("\n" + CLOSE)
    ours = opening and closing and all(line[:1] == "#" or line[:4].isdecimal() for line in inside.split("\n"))
    return (before + after).strip() if ours else text


def local_day(time: str, zone: ZoneInfo) -> str:
    return time[:10] if zone.key == "UTC" else datetime.fromisoformat(time).astimezone(zone).date().isoformat()


def memory_candidate(row: dict[str, Any], zone: ZoneInfo, range_label: str | None) -> Candidate:
    day = local_day(row["observed_at"], zone)
    head = day
    if row["source"] == "system":
        head += " system"
    if row["kind"] == "instruction":
        head += " instruction"
    if row["expires_at"]:
        last_moment = datetime.fromisoformat(row["expires_at"]) - timedelta(microseconds=1)
        head += f" until {last_moment.astimezone(zone).date()}"
    if range_label:
        head += f" {range_label}"
    text, folded = row["content"], row["content"].casefold()
    if row["value"] is not None and str(row["value"]).casefold() not in folded:
        text += f" ({row['value']} {row['unit']})" if row["unit"] else f" ({row['value']})"
    if row["key"] and text.count(" ") < 2:
        text = f"{row['key']}: {text}"
    if row["subject"] and row["subject"].casefold() not in folded:
        text = f"About {row['subject']}: {text}"
    return Candidate(row, row.pop("position"), True, day, f"{head}: ", as_line(text))


def message_candidate(row: dict[str, Any], zone: ZoneInfo, now: datetime) -> Candidate:
    speaker = _speaker(row["role"], row["name"])
    outdated = row["outdated_at"] is not None and datetime.fromisoformat(row["outdated_at"]) <= now
    head = f"(outdated) {speaker}: " if outdated else f"{speaker}: "
    day = local_day(row["created_at"], zone)
    return Candidate(row, row.pop("position"), False, day, head, as_line(row["content"]), outdated=outdated)


def _speaker(role: str, name: str | None) -> str:
    if name is None or role == "assistant":
        return role
    name = as_line(name)
    return f"user ({name})" if _NOT_JUST_A_NAME.search(unicodedata.normalize("NFKC", name)) else name


def render(chosen: list[Candidate]) -> str:
    """Gives each item its label. Memories come first; messages follow under their dates."""
    lines = []
    memories = (item for item in chosen if item.is_memory)
    for item in sorted(memories, key=lambda item: (not item.comes_first, item.row["observed_at"], item.position)):
        item.label = item.row["id"][:LABEL_LENGTH]
        lines.append(f"#{item.label} {item.head}{item.text}\n")
    day = None
    messages = sorted((item for item in chosen if not item.is_memory), key=lambda m: (m.row["created_at"], m.position))
    for number, item in enumerate(messages, 1):
        if item.day != day:
            day = item.day
            lines.append(f"{day}\n")
        item.label = str(number)
        lines.append(f"#{item.label} {item.head}{item.text}\n")
    return "".join([OPEN, *lines, CLOSE]) if lines else ""
