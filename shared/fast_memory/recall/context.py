"""The block of memories that goes into a prompt.

Its order does not depend on scores, so the same choice of items always gives the same text, and the same snapshot.
"""

from fast_memory.recall.candidates import Candidate, MemoryCandidate, facts_among, messages_among
from fast_memory.text.blocks import CLOSE, OPEN

LABEL_LENGTH = 6


def render(chosen: list[Candidate]) -> str:
    """Gives each item its label. Memories come first; messages follow under their dates."""
    lines = []
    facts = sorted(facts_among(chosen), key=_place)
    for fact in facts:
        fact.label = fact.row["id"][:LABEL_LENGTH]
        lines.append(f"#{fact.label} {fact.head}{fact.text}\n")
    day = None
    messages = sorted(messages_among(chosen), key=lambda message: (message.row["created_at"], message.position))
    for number, message in enumerate(messages, 1):
        if message.day != day:
            day = message.day
            lines.append(f"{day}\n")
        message.label = str(number)
        lines.append(f"#{message.label} {message.head}{message.text}\n")
    return "".join([OPEN, *lines, CLOSE]) if lines else ""


def _place(fact: MemoryCandidate) -> tuple[bool, bool, bool, str, int]:
    is_system = fact.row["source"] == "system"
    return not is_system, not (is_system and fact.origin), not fact.comes_first, fact.date, fact.position
