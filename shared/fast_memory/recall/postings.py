"""Reads where a query's terms occur, counting the other forms of each word as the word itself."""

from collections.abc import Iterable
from typing import NamedTuple

from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.recall.ranking.query import Query
from fast_memory.records.rows import BLOCK_SIZE
from fast_memory.text.forms import SHORTEST_COMPOUND
from fast_memory.text.grammars import COMPOUNDING_MARKERS
from fast_memory.text.inflection import english_relatives

_sql = SqlFile(__file__)
_LAST_CHARACTER = "\U0010ffff"


class Postings(NamedTuple):
    lists: list[bytes]  # one for each of the query's terms; see `Corpus.hits`
    forms: list[str]  # the user's terms that stood in for the query's


def read_postings(user_id: str, query: Query) -> Read[Postings]:
    relatives = {term: english_relatives(term) for term in query.terms}
    exact = [*query.terms, *(relative for found in relatives.values() for relative in found)]

    def merge(stored: dict[str, bytes]) -> Postings:
        forms = {term: {other for other in relatives[term] if other in stored} for term in query.terms}
        for word in query.words:
            forms[word.term].update(word.forms_among(stored))
        lists = [b"".join(stored.get(form, b"") for form in (term, *forms[term])) for term in query.terms]
        return Postings(lists, sorted(set().union(*forms.values())))

    if query.words:
        return _read_alike(user_id, query, exact).reading(lambda cells: merge(_by_term(cells)))
    statement = _sql("postings", user_id=user_id, block_size=BLOCK_SIZE, terms=exact)
    return statement.reading(lambda cells: merge({term: cell for term, cell in zip(exact, cells, strict=True) if cell}))


def _read_alike(user_id: str, query: Query, exact: list[str]) -> Statement:
    starts = _outermost(start for word in query.words for start in word.starts)
    others = sorted({term for term in exact if not term.startswith(starts)})
    return _sql(
        "postings_alike",
        user_id=user_id,
        block_size=BLOCK_SIZE,
        firsts=[*starts, *others],
        lasts=[*(start + _LAST_CHARACTER for start in starts), *others],
        patterns=[f"___%{core}%" for core in _outermost(core for word in query.words for core in word.cores)],
        markers=COMPOUNDING_MARKERS,
        shortest=SHORTEST_COMPOUND,
    )


def _outermost(starts: Iterable[str]) -> tuple[str, ...]:
    """Without those that only lengthen another."""
    kept: list[str] = []
    for start in sorted(starts):
        if not (kept and start.startswith(kept[-1])):
            kept.append(start)
    return tuple(kept)


def _by_term(cells: Rows) -> dict[str, bytes]:
    return {term.decode(): positions for term, positions in zip(cells[::2], cells[1::2], strict=True)}
