"""What a model is told about how to read the context."""

from collections.abc import Iterable
from typing import Literal

from fast_memory.knowledge.entries import describe
from fast_memory.llm.instructions import instructions, paragraphs
from fast_memory.replies import Entry

Mark = Literal["shared", "ranges", "gaps"]  # each has a file that explains it

_CLOSE = "Catalog, close matches only. The user did not name these, so use one only if it is what they mean:"


def memory_rules(entries: list[Entry], today: str | None, marks: Iterable[Mark]) -> str:
    """Only the `marks` that the model will see are explained."""
    catalog = listed(entries, "Catalog:", _CLOSE)
    explained = (instructions(__file__, mark) for mark in marks)
    return paragraphs(instructions(__file__, "framing"), *explained, *catalog, today and f"Today is {today}.")


def listed(entries: list[Entry], heading: str, heading_of_close: str, bullet: str = "") -> list[str]:
    """A paragraph for the entries that were named, and one for those that only come close."""
    sections: dict[str, list[str]] = {}
    for entry in entries:
        sections.setdefault(heading_of_close if "close" in entry else heading, []).append(bullet + describe(entry))
    return ["\n".join([title, *lines]) for title, lines in sections.items()]


def forget_notice(found: bool | None) -> str:
    """What is done about a request to forget, so that the model claims no more. None: it is not known yet."""
    if found is False:
        return "The user asks to have something forgotten. Nothing in memory matches, so nothing was deleted. Say so."
    subject = "What matches in memory" if found else "If memory holds it, it"
    return (
        f"The user asks to have something forgotten. {subject} is hidden from now on, and will be erased in a day. "
        "Say that, and do not say that it has been deleted already."
    )
