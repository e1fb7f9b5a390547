"""From what a caller or a model proposes to what may be stored: the profile's defaults, then the guards.

Every way in (remember, edit, extraction, tools, import) ends in `screen` or `screen_message`.
"""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from fast_memory.domain.context import without_context
from fast_memory.domain.poisoning import find_poisoning
from fast_memory.domain.records import Memory, Message, Source, in_zone
from fast_memory.domain.requests import MemoryFields
from fast_memory.domain.resolution import ADJUSTABLE, Decision, Observation, rejected
from fast_memory.domain.secrets import label_for, mask_secrets
from fast_memory.knowledge.profile import Profile

HOLDS_A_SECRET = "it holds a secret, such as a password, an API key or a card number"


def given_fields(proposal: MemoryFields, zone: ZoneInfo, now: datetime) -> dict[str, Any]:
    """The fields that were named, with their times settled."""
    fields = {name: getattr(proposal, name) for name in proposal.model_fields_set}
    if fields.pop("observed_at", None) and proposal.observed_at:
        fields["observed_at"] = fields["last_observed_at"] = min(now, in_zone(proposal.observed_at, zone))
    if proposal.expires_at:
        fields["expires_at"] = in_zone(proposal.expires_at, zone)
    if seconds := fields.pop("ttl_seconds", None):
        fields["expires_at"] = now + timedelta(seconds=seconds)
    return fields


def observe(fields: dict[str, Any], profile: Profile, now: datetime) -> Observation:
    """Fills in what the profile says about the key."""
    observed_at = fields.get("observed_at", now)
    defaults: dict[str, Any] = {"observed_at": now, "last_observed_at": now, "created_at": now, "updated_at": now}
    if rule := profile.rule_for(fields.get("key")):
        defaults |= rule.model_dump(exclude={"description", "ttl_seconds"}, exclude_none=True)
        if rule.ttl_seconds:
            defaults["expires_at"] = observed_at + timedelta(seconds=rule.ttl_seconds)
    renewed = {"expires_at"} if "expires_at" in defaults else set()
    return Observation(
        Memory.model_validate(defaults | fields),
        adjusts=ADJUSTABLE & (fields.keys() | renewed),
        dated="observed_at" in fields,
    )


def screen(memory: Memory, profile: Profile) -> Memory | Decision:
    """The memory as it may be stored, flagged if need be, or the decision to reject it."""
    labelled = f"{label_for(memory.key or '')}{memory.value}" if memory.value else ""
    names = (memory.key, memory.subject, memory.category, memory.unit)
    text = "\n".join(filter(None, (memory.content, labelled, *names)))
    if mask_secrets(text) != text:
        return rejected(HOLDS_A_SECRET)
    memory = memory.but(
        quote=memory.quote and mask_secrets(memory.quote),
        sources=[source.but(quote=mask_secrets(source.quote)) for source in memory.sources],
    )
    if memory.source != "system" and memory.sensitive and profile.sensitive == "drop":
        return Decision("rejected", None, "the profile does not keep sensitive memories", proposed=memory)
    if memory.source != "system" and memory.status == "active" and memory.flag_reason is None:
        if suspicion := find_poisoning(text, profile.protected_topics):
            memory = memory.but(status="flagged", flag_reason=suspicion.reason)
        elif memory.sensitive and profile.sensitive == "review":
            memory = memory.but(status="flagged", flag_reason="the profile holds sensitive memories for review")
    return memory.slotted()


def screen_message(message: Message, profile: Profile, now: datetime) -> tuple[Message, Memory | None]:
    """The message as it may be stored. If it is suspect, also the flagged memory through which it is reviewed."""
    content = mask_secrets(without_context(message.content))
    if content != message.content:
        message = message.but(content=content)
    if message.name and not message.name.isalpha():  # it is shown beside the text, so it could carry the same things
        message = message.but(name=mask_secrets(message.name))
        content = f"{message.name}\n{content}"
    if message.role != "user" or message.approved or message.flagged:
        return message, None
    suspicion = find_poisoning(content, profile.protected_topics)
    if suspicion is None:
        return message, None
    held = Memory(
        status="flagged",
        flag_reason=suspicion.reason,
        content=suspicion.sentence,
        source="extracted",
        agent_id=message.agent_id,
        metadata=message.metadata,
        quote=suspicion.sentence,
        sources=[Source(session_id=message.session_id, message_id=message.id, quote=suspicion.sentence)],
        observed_at=message.created_at,
        last_observed_at=message.created_at,
        created_at=now,
        updated_at=now,
    )
    # It is kept from the extracting model too, which would read its instructions.
    return message.but(flagged=True, extraction="never"), held.slotted()
