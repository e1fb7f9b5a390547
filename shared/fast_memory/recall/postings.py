"""Reads where a query's terms occur, counting the other forms of each word as the word itself."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.recall.ranking.query import Query
from fast_memory.records.rows import BLOCK_SIZE
from fast_memory.text.forms import SHORTEST_COMPOUND
from fast_memory.text.grammars import COMPOUNDING_MARKERS
from fast_memory.text.inflection import english_relatives
from fast_memory.text.related import related_terms

_sql = SqlFile(__file__)
_MOST_WIDENED = 8  # terms of a query
_MOST_RELATED = 96  # terms for them all
_LOOKUPS = 400  # of those, in all blocks together, so that a long history gets only the closest
_LAST_CHARACTER = "\U0010ffff"


class Postings(NamedTuple):
    lists: list[bytes]  # one for each of the query's terms; see `Corpus.hits`
    forms: list[str]  # the user's terms that stood in for the query's
    firm: list[bytes] | None  # the lists without the forms that may be other words, if there are any


class Neighbour(NamedTuple):
    """A term that is close in meaning to one of the query's."""

    place: int  # among that term's neighbours, from 0
    asked: int  # which of the query's terms
    term: str


def read_postings(user_id: str, query: Query) -> Read[Postings]:
    relatives = {term: english_relatives(term) for term in query.terms}
    exact = [*query.terms, *(relative for found in relatives.values() for relative in found)]

    def merge(stored: dict[str, bytes]) -> Postings:
        forms = {term: {other for other in relatives[term] if other in stored} for term in query.terms}
        loose: set[str] = set()
        for word in query.words:
            forms[word.term].update(found := word.forms_among(stored))
            loose.update(form for form in found if not word.is_surely(form))

        def lists(without: Collection[str]) -> list[bytes]:
            kept = ([term, *forms[term].difference(without)] for term in query.terms)
            return [b"".join(stored.get(form, b"") for form in alike) for alike in kept]

        return Postings(lists(()), sorted(set().union(*forms.values())), lists(loose) if loose else None)

    if query.words:
        return _read_alike(user_id, query, exact).reading(lambda cells: merge(_by_term(cells)))
    statement = _sql("postings", user_id=user_id, block_size=BLOCK_SIZE, terms=exact)
    return statement.reading(lambda cells: merge({term: cell for term, cell in zip(exact, cells, strict=True) if cell}))


def neighbours_of(query: Query) -> list[Neighbour]:
    """Closest first, for a question whose answer is not in its words: "violin" for "instruments"."""
    # A request meets its preferences by meaning, if that is known.
    is_worth_it = not query.by_meaning if query.asks_advice else query.asks_instances
    if not is_worth_it:
        return []
    telling = [index for index, term in enumerate(query.terms) if term not in query.vague][-_MOST_WIDENED:]
    most = _MOST_RELATED // max(1, len(telling))
    found = [
        (place, index, term)
        for index in telling
        for place, term in enumerate(related_terms(query.terms[index], most))
        if term not in query.terms
    ]
    return list(map(Neighbour._make, sorted(found)))


def read_related(user_id: str, neighbours: list[Neighbour]) -> Read[list[bytes]]:
    terms = [neighbour.term for neighbour in neighbours]

    def in_order(cells: Rows) -> list[bytes]:
        stored = _by_term(cells)
        return [stored.get(term, b"") for term in terms]

    return _sql("related", user_id=user_id, block_size=BLOCK_SIZE, terms=" ".join(terms), lookups=_LOOKUPS).reading(
        in_order
    )


def read_exact_postings(user_id: str, terms: list[str]) -> Read[list[bytes]]:
    statement = _sql("postings", user_id=user_id, block_size=BLOCK_SIZE, terms=terms)
    return statement.reading(lambda cells: [cell or b"" for cell in cells])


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
