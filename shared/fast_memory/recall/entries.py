"""Which entries of the catalog go with a request, and what they say about the user's readings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from fast_memory.catalog.vectors import needs_vectors
from fast_memory.catalog.versions import Version
from fast_memory.knowledge.catalog import Catalog
from fast_memory.knowledge.entries import Said, as_close, fitting, keys_of
from fast_memory.knowledge.index import terms_of
from fast_memory.knowledge.names import named_in
from fast_memory.knowledge.profile import Profile
from fast_memory.knowledge.ranges import range_label
from fast_memory.knowledge.wording import Wording
from fast_memory.recall.candidates import Candidate, MemoryCandidate, facts_among
from fast_memory.replies import Entry
from fast_memory.service import Service

_MOST_UNKNOWN = 100
_MATCHES_READ = 6  # the reply that names a thing ranks below the facts and the question that led to it
_READ_CHARACTERS = 500  # of each
_MOST_LEADING = 3  # so that products with long descriptions can be compared


@dataclass
class Question:
    text: str = ""
    vector: Callable[[], bytes | None] | None = None  # it may have to call the embedder
    earlier: Sequence[Said] = ()
    keys: Sequence[str] = ()  # those of a briefing

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.text)


def label_readings(facts: list[MemoryCandidate], catalog: Catalog, profile: Profile) -> None:
    """Low, in range or high. Code decides this, because a model compares numbers badly."""
    readings = [(fact, keys_of(fact.row, profile)) for fact in facts if fact.row["value"] is not None]
    entries = catalog.keyed({key for _, keys in readings for key in keys})
    for fact, keys in readings:
        labels = (range_label(fact.row["value"], fact.row["unit"], entries[key]) for key in keys if key in entries)
        if label := next(filter(None, labels), None):
            fact.head = f"{fact.head.removesuffix(': ')} {label}: "
            fact.has_range_label = True


def choose_entries(
    service: Service, version: Version, keys: list[str], question: Question, items: list[Candidate]
) -> tuple[list[Entry], list[str]]:
    """The entries that fit, and the keys that the catalog does not have. `keys` are those that the request names."""
    of_facts = [key for fact in facts_among(items) for key in keys_of(fact.row, service.profile)]
    every_key = dict.fromkeys([*keys, *of_facts])
    keyed = version.catalog.keyed(every_key)
    asked_for = [keyed[key] for key in keys if key in keyed]
    found = _found_by(service, version, question, may_guess=not asked_for)
    wanted = [*asked_for, *found, *(keyed[key] for key in of_facts if key in keyed)]
    if service.profile.budgets.knowledge and all("close" in entry for entry in (*asked_for, *found)):
        wanted += _named_by_the_matches(version.catalog, question, items)
    wanted.sort(key=lambda entry: "close" in entry)
    leading = min(_MOST_LEADING, sum("close" not in entry for entry in found) or len(found))
    entries = fitting(wanted, service.profile.budgets.knowledge, 1 if asked_for else max(1, leading))
    return entries, [key for key in every_key if key not in keyed][:_MOST_UNKNOWN]


def looks_among_the_matches(catalog: Catalog, question: Question) -> bool:
    """Whether the entries that matching items name go with this question."""
    if not (len(catalog) and question.text):
        return False
    wording = question.wording
    return wording.is_shopping if wording.is_english else wording.is_question


def _found_by(service: Service, version: Version, question: Question, *, may_guess: bool) -> list[Entry]:
    catalog = version.catalog
    if not (len(catalog) and question.text and service.profile.budgets.knowledge):
        return []
    # These import numpy, which a cached answer does without.
    from fast_memory.knowledge.close_words import MOST_CLOSE, close_by_words
    from fast_memory.knowledge.follow_ups import kept_entries
    from fast_memory.recall.close_meaning import close_by_meaning

    wording = question.wording
    named, likely, doubted, ruled_out = named_in(catalog, question.text, wording)
    kept = kept_entries(catalog, wording, question.earlier, names_one=bool(named))
    if named or not (may_guess and wording.subject) or (kept and _answers_it(kept, wording)):
        return named + kept
    close = likely[:MOST_CLOSE] or close_by_words(catalog, wording, ruled_out)
    if not close and question.vector and not needs_vectors(service, version) and (vector := question.vector()):
        close = [n for n in close_by_meaning(service, version, vector, doubted) if n not in ruled_out]
    return kept + [as_close(entry) for entry in catalog.numbered(close).values()]


def _named_by_the_matches(catalog: Catalog, question: Question, items: list[Candidate]) -> list[Entry]:
    """ "How much is the one you suggested?" needs today's price, where the recalled reply has that of its day."""
    if not looks_among_the_matches(catalog, question):
        return []
    matches = [item for item in items if (item.relevant or item.supports) and not item.comes_first]
    texts = (item.text[:_READ_CHARACTERS] for item in matches[:_MATCHES_READ])
    named = (entry for text in texts for entry in named_in(catalog, text, Wording(text)).entries)
    return [as_close(entry) for entry in islice(named, _MOST_LEADING)]


def _answers_it(entries: list[Entry], wording: Wording) -> bool:
    return any(terms_of(entry).issuperset(wording.subject) for entry in entries)
