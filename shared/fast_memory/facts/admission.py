"""From what a caller or a model proposes to what may be stored: the profile's defaults, then the guards.

Every way in (remember, edit, extraction, tools, import) ends in `screen`.
"""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from fast_memory.facts.resolution import ADJUSTABLE, Decision, Observation, rejected
from fast_memory.guards.poisoning import find_poisoning
from fast_memory.guards.secrets import label_for, mask_secrets
from fast_memory.knowledge.profile import Profile
from fast_memory.records.requests import MemoryFields
from fast_memory.records.rows import Memory
from fast_memory.records.times import in_zone

HOLDS_A_SECRET = "it holds a secret, such as a password, an API key or a card number"


def given_fields(proposal: MemoryFields, zone: ZoneInfo, now: datetime) -> dict[str, Any]:
    """The fields that were named, with their times settled."""
    fields = {name: getattr(proposal, name) for name in proposal.model_fields_set}
    if fields.pop("observed_at", None) and proposal.observed_at:
        fields["observed_at"] = fields["last_observed_at"] = min(now, in_zone(proposal.observed_at, zone))
    for name in ("expires_at", "happened_at"):
        if time := fields.get(name):
            fields[name] = in_zone(time, zone)
    if proposal.happened_at:
        fields.setdefault("kind", "event")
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
    names = (memory.key, memory.subject, memory.category, memory.unit, *memory.aliases)
    text = "\n".join(filter(None, (memory.content, labelled, *names)))
    if mask_secrets(text) != text:
        return rejected(HOLDS_A_SECRET, memory)
    memory = memory.but(
        quote=memory.quote and mask_secrets(memory.quote),
        sources=[source.but(quote=mask_secrets(source.quote)) for source in memory.sources],
    )
    if memory.source != "system" and memory.sensitive and profile.sensitive == "drop":
        return rejected("the profile does not keep sensitive memories", memory)
    if memory.source != "system" and memory.status != "flagged" and memory.flag_reason is None:
        status = memory.status if memory.is_past else "flagged"  # history with a reason is never shown
        if suspicion := find_poisoning(text, profile.protected_topics):
            memory = memory.but(status=status, flag_reason=suspicion.reason)
        elif memory.sensitive and profile.sensitive == "review":
            memory = memory.but(status=status, flag_reason="the profile holds sensitive memories for review")
    return memory.slotted()


def is_harmless(name: str, profile: Profile) -> bool:
    return mask_secrets(name) == name and not find_poisoning(name, profile.protected_topics)
