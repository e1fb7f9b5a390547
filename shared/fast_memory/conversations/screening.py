"""What the guards make of a message before it is stored."""

from datetime import datetime

from fast_memory.adapters.thoughts import without_thoughts
from fast_memory.guards.poisoning import Suspicion, find_all_poisoning
from fast_memory.guards.secrets import mask_secrets
from fast_memory.knowledge.profile import Profile
from fast_memory.records.rows import Memory, Message, Source
from fast_memory.text.blocks import without_context
from fast_memory.text.sentences import without

_MOST_HELD = 10  # sentences of one message; with more, it is held as a whole


def screen_message(message: Message, profile: Profile, now: datetime) -> tuple[Message, list[Memory]]:
    """The message as it may be stored, and a flagged memory for each suspect sentence.

    The sentence is withheld through its tie to that memory, until the owner has reviewed it.
    """
    spoken = without_thoughts(message.content) if message.role == "assistant" else message.content
    content = mask_secrets(without_context(spoken))
    if content != message.content:
        message = message.but(content=content, ties=[])
    name = message.name if message.name and not message.name.isalpha() else None
    if name:  # it is shown beside the text, so it could carry the same things
        message = message.but(name=(name := mask_secrets(name)))
    if message.role != "user" or message.approved or message.flagged:
        return message, []
    held = [tie.span for tie in message.ties if tie.flagged]  # in an import
    found = [
        suspicion
        for suspicion in find_all_poisoning(content, profile.protected_topics)
        if without([(suspicion.start, suspicion.end)], held)
    ]
    in_name = find_all_poisoning(name, profile.protected_topics) if name else []
    if in_name or len(found) > _MOST_HELD:
        message, found = message.but(flagged=True, extraction="never"), (in_name + found)[:1]
    return message, [_held(message, suspicion, now) for suspicion in found]


def as_reply_to(question: Message, reply: Message) -> Message:
    """A reply often repeats what it answers, or goes on from the reply before it, so it is as restricted."""
    if question.flagged and not reply.approved:
        return reply.but(flagged=True, extraction="never")
    return reply.but(sensitive=True) if question.sensitive else reply


def _held(message: Message, suspicion: Suspicion, now: datetime) -> Memory:
    return Memory(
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
    ).slotted()
