"""A memory or a message that may be shown, and how its line reads."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, NotRequired, TypeVar
from zoneinfo import ZoneInfo

from fast_memory import replies
from fast_memory.limits import MAX_SPACES
from fast_memory.mentions.view import OUTDATED
from fast_memory.records.ids import digest
from fast_memory.records.spaces import space_hash
from fast_memory.records.ties import STATING, Loan, Tie
from fast_memory.records.times import utc_now
from fast_memory.text.blocks import as_line
from fast_memory.text.phrases import words_of
from fast_memory.text.terms import terms

_NOT_JUST_A_NAME = re.compile(r"system|assistant|developer|shared|:", re.I)  # would read as more authority
_NOT_IN_A_LABEL = re.compile(r"[^\w.@/-]+")
_UTC = ZoneInfo("UTC")
_LONGEST_SPACE_LABEL = 40


class Origin(NamedTuple):
    """Where in a space an item is, and what it was before anything was cut from it."""

    space_id: str
    position: int
    as_read: dict[str, Any]

    @property
    def loan(self) -> Loan:
        return Loan(space_hash(self.space_id), self.position, version_of(self.as_read))


class MemoryRow(replies.Memory):
    space_id: NotRequired[str]
    origin: NotRequired[Origin]
    position: NotRequired[int]


class MessageRow(replies.Message):
    space_id: NotRequired[str]
    origin: NotRequired[Origin]
    ties: NotRequired[list[dict[str, Any]]]
    position: NotRequired[int]


Row = TypeVar("Row", MemoryRow, MessageRow)


@dataclass(slots=True)
class _Line:
    position: int
    day: str
    head: str  # our own words about it, which its text cannot imitate since they come first
    text: str
    comes_first: bool = False  # it is shown whatever the query
    score: float = 0.0
    relevant: bool = True  # it matches the query itself
    supports: bool = False  # it is worth showing, be it only for its place, its date or its key
    signals: dict[str, float] | None = None
    unextracted: bool = False  # a message that no fact reflects yet
    excerpt: bool = False
    label: str = ""
    origin: Origin | None = None  # it is from a space

    def rescore(self, score: float, reason: str) -> None:
        if self.signals is not None:
            self.signals[reason] = round(self.signals.get(reason, 0) + score - self.score, 4)
        self.score = round(score, 4)


@dataclass(slots=True, kw_only=True)
class MemoryCandidate(_Line):
    row: MemoryRow
    date: str  # in ISO 8601; see `Memory.dated_at`
    is_past: bool
    is_another_version: bool = False  # it does not match, but a version of the same fact does
    has_range_label: bool = False

    @property
    def is_pinned(self) -> bool:
        return not self.is_past and (self.row["pinned"] or self.row["kind"] == "instruction")


@dataclass(slots=True, kw_only=True)
class MessageCandidate(_Line):
    row: MessageRow
    ties: list[Tie]  # empty unless one of them changes how it is shown
    states: set[str]  # the ids of the facts that it is a source or an echo of


Candidate = MemoryCandidate | MessageCandidate


def facts_among(items: Iterable[Candidate]) -> list[MemoryCandidate]:
    return [item for item in items if isinstance(item, MemoryCandidate)]


def messages_among(items: Iterable[Candidate]) -> list[MessageCandidate]:
    return [item for item in items if isinstance(item, MessageCandidate)]


def mark_as_shared(row: Row, space_id: str) -> Row:
    """For a row of a space, as it was read."""
    row["space_id"] = space_id
    row["origin"] = Origin(space_id, row["position"], dict(row))
    return row


def version_of(row: dict[str, Any]) -> str:
    """Of a memory, or of a message, which also changes when a part of it is outdated or withheld."""
    if "ties" not in row:
        return digest(row["id"], row["content"], row["value"], row["status"])
    ties = map(Tie.model_validate, row["ties"])
    return digest(row["id"], row["content"], [tie.span for tie in ties if tie.withheld or tie.has_ended(utc_now())])


@lru_cache(maxsize=MAX_SPACES)
def shared_in(space_id: str) -> str:
    return f"(shared in {_NOT_IN_A_LABEL.sub('-', space_id)[:_LONGEST_SPACE_LABEL]})"


def _local_day(time: str, zone: ZoneInfo) -> str:
    return time[:10] if zone.key == "UTC" else datetime.fromisoformat(time).astimezone(zone).date().isoformat()


def _zone_for(time: str, zone: ZoneInfo) -> ZoneInfo:
    """A date that was stored before the user had a zone is midnight in UTC. It means that date in any zone."""
    return _UTC if time.endswith("T00:00:00+00:00") else zone


def day_of(time: str, zone: ZoneInfo) -> str:
    """Of a memory, as the user would date it."""
    return _local_day(time, _zone_for(time, zone))


def _adds_to(content: str, value: str) -> bool:
    """A value such as "supervisor at Salthill" often only repeats words of the content. One word may be a code."""
    if value.casefold() in content.casefold():
        return False
    words = set(words_of(value))
    return len(words) < 2 or not words.issubset(words_of(content))


def memory_candidate(row: MemoryRow, zone: ZoneInfo, at: datetime) -> MemoryCandidate:
    """`at` is the moment for which it is shown."""
    ended_at, is_event = row["ended_at"], row["kind"] == "event" and not row["series"]
    is_past = ended_at is not None and datetime.fromisoformat(ended_at) <= at
    date = (row["happened_at"] if is_event else None) or row["observed_at"]
    if not (row["key"] or is_event or ended_at) and row["last_observed_at"] != date:
        date = min(datetime.fromisoformat(row["last_observed_at"]), at).isoformat()
    head = day = day_of(date, zone)
    if "space_id" in row:
        head += f" {shared_in(row['space_id'])}"
    if is_event:
        head += " event"
    if row["source"] == "system":
        head += " system"
    if row["kind"] == "instruction":
        head += " instruction"
    if ended_at and is_past:
        head += f" until {day_of(ended_at, zone)} {OUTDATED}"
    elif row["expires_at"]:
        last_moment = datetime.fromisoformat(row["expires_at"]) - timedelta(microseconds=1)
        head += f" until {last_moment.astimezone(_zone_for(row['expires_at'], zone)).date()}"
    text, folded = row["content"], row["content"].casefold()
    if row["value"] is not None and _adds_to(text, str(row["value"])):
        text += f" ({row['value']} {row['unit']})" if row["unit"] else f" ({row['value']})"
    if row["key"] and text.count(" ") < 2:
        text = f"{row['key']}: {text}"
    if row["subject"] and not any(name.casefold() in folded for name in (row["subject"], *row["aliases"])):
        text = f"About {row['subject']}: {text}"
    comes_first = not is_past and (row["pinned"] or row["kind"] == "instruction")
    return MemoryCandidate(
        row.pop("position"),
        day,
        f"{head}: ",
        as_line(text),
        comes_first,
        row=row,
        date=date,
        is_past=is_past,
        origin=row.pop("origin", None),
    )


def message_candidate(row: MessageRow, zone: ZoneInfo) -> MessageCandidate:
    """Pass it through `respect_ties` before it is shown."""
    ties = [Tie.model_validate(tie) for tie in row.pop("ties")]
    states = {tie.memory_id for tie in ties if tie.kind in STATING}
    marks = ties if any(tie.is_a_mark for tie in ties) else []
    head, day = f"{_speaker(row['role'], row['name'])}: ", _local_day(row["created_at"], zone)
    if "space_id" in row:
        head = f"{shared_in(row['space_id'])} {head}"
    position, origin = row.pop("position"), row.pop("origin", None)
    return MessageCandidate(
        position, day, head, as_line(row["content"]), origin=origin, row=row, ties=marks, states=states
    )


def _speaker(role: str, name: str | None) -> str:
    if name is None or role == "assistant":
        return role
    name = as_line(name)
    return f"user ({name})" if _NOT_JUST_A_NAME.search(unicodedata.normalize("NFKC", name)) else name


def draws_on_sensitive(reply: str, shown: Sequence[Candidate]) -> bool:
    """Whether a reply must be as restricted as something that the model was shown."""
    sensitive = [item for item in shown if item.row["sensitive"]]
    said = set(terms(reply)) if sensitive else set()
    return any(item.relevant or said.intersection(terms(str(item.row.get("value") or item.text))) for item in sensitive)
