"""The model's instructions, a file each, and the requests that are built from them.

Users' text never goes into a system message. It stands in tagged blocks that it cannot close.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from fast_memory.domain.context import as_line, block
from fast_memory.domain.conversation import ASSISTANT_BYTES, shorten
from fast_memory.domain.entries import describe
from fast_memory.domain.records import Message, digest
from fast_memory.knowledge.profile import Profile
from fast_memory.replies import Entry

Chat = list[dict[str, Any]]


@cache
def _texts() -> dict[str, str]:
    return {file.stem: file.read_text(encoding="utf-8").strip() for file in Path(__file__).parent.glob("*.md")}


def text(name: str) -> str:
    return _texts()[name]


def version() -> str:
    return digest(sorted(_texts().items()))


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def memory_rules(entries: list[Entry], today: str | None) -> str:
    catalog = "\n".join(["Catalog:", *map(describe, entries)]) if entries else None
    return paragraphs(text("memory"), catalog, today and f"Today is {today}.")


def said(message: Message) -> str:
    """As much of a message as background work reads."""
    return shorten(message.content, ASSISTANT_BYTES) if message.role == "assistant" else message.content


def transcript(messages: list[Message], zone: ZoneInfo) -> str:
    lines, day = [], None
    for message in messages:
        local = message.created_at.astimezone(zone)
        if local.date() != day:
            day = local.date()
            lines.append(f"[{day.isoformat()}, {local:%A}]")
        speaker = f"{message.role} ({message.name})" if message.name else message.role
        lines.append(as_line(f"{speaker}: {said(message)}"))
    return block("messages", "\n".join(lines))


def extraction(messages: list[Message], known: list[dict[str, Any]], profile: Profile, zone: ZoneInfo) -> Chat:
    keys = (
        f"{key}{' (series)' if rule.series else ''}{f': {rule.description}' if rule.description else ''}"
        for key, rule in profile.keys.items()
    )
    lists = {"Keep": profile.extraction.remember, "Leave out": profile.extraction.ignore, "Known keys": list(keys)}
    domain = (f"{title}: {'; '.join(items)}" for title, items in lists.items() if items)
    facts = (
        json.dumps(
            {n: row[n] for n in ("key", "subject", "value", "content") if row[n] is not None}, ensure_ascii=False
        )
        for row in known
    )
    return [
        {"role": "system", "content": paragraphs(text("extraction"), *domain)},
        {
            "role": "user",
            "content": paragraphs(block("memory", "\n".join(facts)) if known else None, transcript(messages, zone)),
        },
    ]


def summary(so_far: str | None, messages: list[Message], tokens: int, zone: ZoneInfo) -> Chat:
    return [
        {"role": "system", "content": text("summary").format(words=tokens * 3 // 5)},
        {"role": "user", "content": paragraphs(so_far and block("summary", so_far), transcript(messages, zone))},
    ]
