"""The prompts of extraction and of a summary."""

from zoneinfo import ZoneInfo

from fast_memory.adapters.chat_model import Prompt, ReplySchema, Said
from fast_memory.knowledge.profile import KeyRule, Profile
from fast_memory.llm.instructions import instructions, paragraphs
from fast_memory.records.rows import Message
from fast_memory.reflect.batches import as_read
from fast_memory.reflect.known import Known
from fast_memory.reflect.reply import SCHEMA
from fast_memory.text.blocks import as_line, block


def _transcript(messages: list[Message], zone: ZoneInfo) -> str:
    lines, day = [], None
    for message in messages:
        local = message.created_at.astimezone(zone)
        if local.date() != day:
            day = local.date()
            lines.append(f"[{day.isoformat()}, {local:%A}]")
        speaker = f"{message.role} ({message.name})" if message.name else message.role
        lines.append(as_line(f"{speaker}: {as_read(message.role, message.content)}"))
    return block("messages", "\n".join(lines))


def extraction_prompt(messages: list[Message], known: Known, profile: Profile, zone: ZoneInfo) -> Prompt:
    keys = [_describe_key(key, rule) for key, rule in profile.keys.items()]
    lists = {"Keep": profile.extraction.remember, "Leave out": profile.extraction.ignore, "Known keys": keys}
    domain = (f"{title}: {'; '.join(items)}" for title, items in lists.items() if items)
    facts = block("memory", known.text) if known.text else None
    return Prompt(
        [
            Said("system", paragraphs(instructions(__file__, "extraction"), *domain)),
            Said("user", paragraphs(facts, _transcript(messages, zone))),
        ],
        ReplySchema("extraction", SCHEMA, strict=True),
    )


def summary_prompt(so_far: str | None, messages: list[Message], tokens: int, zone: ZoneInfo) -> Prompt:
    return Prompt(
        [
            Said("system", instructions(__file__, "summary").format(words=tokens * 3 // 5)),
            Said("user", paragraphs(so_far and block("summary", so_far), _transcript(messages, zone))),
        ]
    )


def _describe_key(key: str, rule: KeyRule) -> str:
    name = f"{key} (series)" if rule.series else key
    return f"{name}: {rule.description}" if rule.description else name
