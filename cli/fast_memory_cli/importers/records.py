"""What every format is read into, and the steps that formats share."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from fast_memory.limits import MAX_MESSAGE_BYTES, clip
from fast_memory.records.fields import Time
from fast_memory.replies import Role


@dataclass(frozen=True)
class Record:
    """`fields` go to the service. `user_id` is the owner that the file names. `label` finds it in the file."""

    label: str
    fields: dict[str, Any]
    user_id: str | None = None
    from_chat: bool = False  # another tool's message, from which no facts have been extracted


@dataclass(frozen=True)
class Refused:
    label: str
    reason: str


@dataclass(frozen=True)
class LeftOut:
    """Something valid that is not imported, such as a conversation that its user marked as not to be remembered."""

    reason: str


Read = Record | Refused | LeftOut


def refusal(label: str, error: ValueError) -> Refused:
    if not isinstance(error, ValidationError):
        return Refused(label, str(error))
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    return Refused(label, f"{field}: {problem['msg']}" if field else problem["msg"])


def digest(*facts: object) -> str:
    """An id for what has none, the same on every run."""
    return hashlib.sha256("\0".join(map(str, facts)).encode()).hexdigest()[:32]


class Foreign(BaseModel):
    """Part of another tool's export. Unknown fields are ignored, and an id may be a number."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


def _in_utc(time: datetime | None) -> datetime | None:
    return time.replace(tzinfo=UTC) if time and time.tzinfo is None else time


MaybeTime = Annotated[Time | None, BeforeValidator(lambda value: value or None), AfterValidator(_in_utc)]


@dataclass(frozen=True)
class Said:
    id: str
    role: Role
    text: str
    time: datetime | None


def branch_to(leaf: str | None, parents: Mapping[str, str | None]) -> list[str]:
    """The ids from a conversation's first message down to `leaf`."""
    path: list[str] = []
    while leaf is not None and leaf in parents:
        if len(path) == len(parents):
            raise ValueError("its messages' parents form a loop")
        path.append(leaf)
        leaf = parents[leaf]
    return path[::-1]


def conversation(
    label: str, session_id: str | None, began: datetime | None, messages: list[Said], account: str | None = None
) -> Iterator[Record]:
    """A record for each message with text. One without a time takes that of the message before it."""
    time = began or next((message.time for message in messages if message.time), None)
    session_id = session_id or digest(time, *(message.text for message in messages[:1]))
    for message in messages:
        time = message.time or time
        fields = {"type": "message", "session_id": session_id, "role": message.role}
        dated = {"created_at": time.isoformat()} if time else {}
        for part_id, part in parts(message.id, message.text, MAX_MESSAGE_BYTES):
            whole = {**fields, **dated, "id": part_id, "content": part}
            yield Record(f"{label}, message {message.id}", whole, account, from_chat=True)


def parts(whole_id: str, text: str, most_bytes: int) -> Iterator[tuple[str, str]]:
    """Ids and text of pieces that fit, cut between words where possible. Joined, they give the text back."""
    start, number = 0, 1
    while start < len(text):
        part = clip(text[start : start + most_bytes], most_bytes)
        if start + len(part) < len(text):
            part = part[: max(part.rfind(" "), part.rfind("\n")) + 1] or part
        if part.strip():
            yield whole_id if number == 1 else f"{whole_id}#{number}", part
            number += 1
        start += len(part)
