"""A search that finds room for everything does not call the embedder. These are the cases where it must after all."""

from fast_memory.catalog.versions import Version
from fast_memory.llm.calls import check_not_forgotten
from fast_memory.recall.candidates import Candidate
from fast_memory.recall.embedding import Embedding
from fast_memory.recall.entries import Question, looks_among_the_matches
from fast_memory.recall.search import Found
from fast_memory.records.requests import AnswerRequest, RecallOptions, RecallRequest
from fast_memory.records.scope import Scope
from fast_memory.service import Service
from fast_memory.store.users import with_spaces


def uses_the_scores(service: Service, scope: Scope, options: RecallOptions) -> bool:
    """Whether the caller needs more than which items are shown."""
    quotes_the_matches = isinstance(options, AnswerRequest) and not service.model
    lends_the_best = bool(scope.spaces) and not isinstance(options, RecallRequest)  # see lending.py
    return options.explain or options.min_score is not None or quotes_the_matches or lends_the_best


def a_vector_may_change(
    found: Found, chosen: list[Candidate], in_the_prompt: int, version: Version | None, question: Question
) -> bool:
    """It may change what is left out, if anything is, or make a match of an item that names an entry of the catalog."""
    if not found.must_show:
        return False
    if sum(not item.excerpt for item in chosen) + in_the_prompt < found.must_show:
        return True
    if version is None or all(item.relevant for item in chosen):
        return False
    return looks_among_the_matches(version.catalog, question)


def vector_for_the_catalog(service: Service, embedding: Embedding, text: str, found: Found) -> bytes | None:
    """If this is the embedder's first call, it comes after the search, and raises Interrupted if a forget lands."""
    is_first_call = not embedding.was_called
    vector = embedding.vector_of(text)
    if is_first_call and found.owners and (owners := with_spaces([*found.owners])):
        check_not_forgotten(service, owners)
    return vector
