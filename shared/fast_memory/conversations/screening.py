"""What the guards make of a message before it is stored."""

from datetime import datetime

from fast_memory.guards.poisoning import find_poisoning
from fast_memory.guards.secrets import mask_secrets
from fast_memory.knowledge.profile import Profile
from fast_memory.records.rows import Memory, Message, Source
from fast_memory.text.blocks import without_context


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


def as_reply_to(question: Message, reply: Message) -> Message:
    """A reply often repeats what it answers, or goes on from the reply before it, so it is as restricted."""
    if question.flagged and not reply.approved:
        return reply.but(flagged=True, extraction="never")
    return reply.but(sensitive=True) if question.sensitive else reply
