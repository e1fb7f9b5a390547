"""How a new wording stands to the known one: the same, fuller, or another value."""

import re
from typing import Literal

from fast_memory.mentions.wording import Wording
from fast_memory.records.rows import Memory
from fast_memory.text.comparing import is_against, plain
from fast_memory.text.sentences import clauses
from fast_memory.text.terms import terms

Change = Literal["new", "same", "refines"]

_FORMER = re.compile(r"(?i)\b(?:ex|former)\b|前[妻夫男女]|\bбывш")
_NUMBER = re.compile(r"\d+")


def compare(known: Memory, new: Memory, declared: Change | None = None) -> Change:
    """`declared` is the word of a model that was shown the known fact. Without it, the words have to show."""
    has_its_value = new.value is None or same_value(known, new)
    if plain(known.content) == plain(new.content) and has_its_value:
        return "same"
    if _FORMER.search(new.content) and not _FORMER.search(known.content) and not new.is_event:
        return "new"  # "their ex-wife is a nurse": the old words no longer hold, whatever the value
    if declared == "new" or (
        not new.is_event and numbers_in(known.value) != numbers_in(new.value) and not has_its_value
    ):
        return "new"
    if declared:
        return declared if has_its_value or new.is_event else "refines"
    if new.value is None or not has_its_value or is_against(known.content) != is_against(new.content):
        return "new"
    if not numbers_in(new.content) <= numbers_in(f"{known.content} {known.value}"):
        return "new" if numbers_in(known.content) - numbers_in(new.content) else "refines"
    # A caller who sends other words means them to be kept. A model words a fact differently each time.
    return "refines" if new.source != "extracted" or _says_more(known, new) else "same"


def same_value(one: Memory, other: Memory) -> bool:
    def text(value: object) -> str:
        return plain(value).removesuffix(".0")

    return text(one.value) == text(other.value) and plain(one.unit) == plain(other.unit)


def tells_the_same(event: Memory, state: Memory) -> bool:
    """ "I moved to Lima" gives an event beside the state, and whoever knows the one knows the other."""
    if not (event.is_event and event.source == "extracted" and event.subject == state.subject):
        return False
    wording, stated_in = Wording(state), {source.message_name for source in state.sources}
    quotes = [source.quote for source in event.sources if source.message_name in stated_in]
    if state.is_only_its_sentences or event.id == state.id or not (quotes and wording.is_in(event.content)):
        return False
    shares_its_words = any(
        quote in source.quote or source.quote in quote for quote in quotes for source in state.sources
    )
    is_one_clause = len(clauses(quotes[0], (0, len(quotes[0])))) == 1
    return event.value is None or wording.is_in(str(event.value)) or (shares_its_words and is_one_clause)


def _says_more(known: Memory, new: Memory) -> bool:
    before, now = set(terms(known.content)), set(terms(new.content))
    added = now - before - set(terms(known.quote or ""))
    return len(now) >= len(before) and not added.isdisjoint(terms(new.quote or ""))


def numbers_in(text: object) -> set[str]:
    return set(_NUMBER.findall(str(text)))
