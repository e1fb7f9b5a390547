"""Keeps the entries that a conversation is about, for as long as its questions follow on from one another."""

from collections.abc import Sequence

from fast_memory.knowledge.catalog import Catalog
from fast_memory.knowledge.close_words import close_by_words
from fast_memory.knowledge.entries import Said, as_close
from fast_memory.knowledge.index import terms_of
from fast_memory.knowledge.names import named_in
from fast_memory.knowledge.wording import Wording
from fast_memory.replies import Entry

_MOST_TURNS = 6
_MOST_FOREIGN_TURNS = 2  # in a language whose wording does not show us a change of subject
_MOST_KEPT = 4
_READ_CHARACTERS = 2_000


def kept_entries(catalog: Catalog, question: Wording, earlier: Sequence[Said], *, names_one: bool) -> list[Entry]:
    """Those of the last turn that had any. `earlier` is oldest first, and `names_one` is about the question."""
    if names_one and not question.refers_back:
        return []
    since = [question]
    offered: list[Entry] = []
    for said in reversed(earlier):
        text = said.text[:_READ_CHARACTERS]
        wording = Wording(text)
        if said.role != "user":
            offered = named_in(catalog, text, wording).entries or offered
            continue
        named, likely, _, ruled_out = named_in(catalog, text, wording)
        numbers = [] if named else likely or close_by_words(catalog, wording, ruled_out)
        close = [as_close(entry) for entry in catalog.numbered(numbers).values()]
        # "What if it is stolen?" came close to an entry, and was still about the one before.
        if named or offered or (close and not wording.refers_back):
            entries = [*named, *close, *offered][:_MOST_KEPT]
            return entries if all(_follows_on(later, entries) for later in since) else []
        if len(since) >= (_MOST_TURNS if question.is_english else _MOST_FOREIGN_TURNS):
            return []
        since.append(wording)
    return offered[:_MOST_KEPT] if all(_follows_on(later, offered) for later in since) else []


def _follows_on(wording: Wording, entries: list[Entry]) -> bool:
    """In doubt it does: a spare entry costs some tokens, and a missing one costs the answer."""
    subject = wording.subject
    if not subject or not wording.is_english or wording.refers_back or wording.continues:
        return True
    if wording.is_question and len(subject) <= (2 if wording.is_shopping else 1):
        return True
    return any(not terms_of(entry).isdisjoint(subject) for entry in entries)
