"""What a model is told about how to read the context."""

from fast_memory.knowledge.entries import describe
from fast_memory.llm.instructions import instructions, paragraphs
from fast_memory.replies import Entry


def memory_rules(entries: list[Entry], today: str | None, shared: bool = False) -> str:
    catalog = "\n".join(["Catalog:", *map(describe, entries)]) if entries else None
    of_spaces = instructions(__file__, "shared") if shared else None
    return paragraphs(instructions(__file__, "framing"), of_spaces, catalog, today and f"Today is {today}.")


def forget_notice(found: bool | None) -> str:
    """What is done about a request to forget, so that the model claims no more. None: it is not known yet."""
    if found is False:
        return "The user asks to have something forgotten. Nothing in memory matches, so nothing was deleted. Say so."
    subject = "What matches in memory" if found else "If memory holds it, it"
    return (
        f"The user asks to have something forgotten. {subject} is hidden from now on, and will be erased in a day. "
        "Say that, and do not say that it has been deleted already."
    )
