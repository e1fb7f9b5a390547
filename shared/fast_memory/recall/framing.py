"""What a model is told about how to read the context."""

from fast_memory.knowledge.entries import describe
from fast_memory.llm.instructions import instructions, paragraphs
from fast_memory.replies import Entry


def memory_rules(entries: list[Entry], today: str | None) -> str:
    catalog = "\n".join(["Catalog:", *map(describe, entries)]) if entries else None
    return paragraphs(instructions(__file__, "framing"), catalog, today and f"Today is {today}.")
