"""Which passages hold a query's words, or words that are close to them, and how much each word counts."""

from collections.abc import Mapping

import numpy as np

from fast_memory.recall.postings import Neighbour
from fast_memory.recall.ranking.corpus import Array, Corpus
from fast_memory.recall.ranking.query import Query
from fast_memory.text.terms import is_unspaced

FULL_MATCH_TERMS = 8
_HALF_AS_CLOSE = 30  # the place among a word's neighbours


class Words:
    """Each array has an entry, or a row, for each of the query's terms. For the lists, see `Postings`."""

    def __init__(
        self,
        query: Query,
        corpus: Corpus,
        lists: list[bytes],
        firm: list[bytes] | None,
        related: Mapping[Neighbour, bytes] | None,
    ) -> None:
        self._corpus, self._related = corpus, related
        count = len(corpus.traits)
        self.hits = corpus.hits(lists)
        self.holds = np.zeros((len(query.terms), count), np.uint8)
        self.holds[self.hits] = 1
        self.holders = np.array([np.count_nonzero(passages) for passages in self.holds])
        self.worth = np.array(list(map(query.worth, query.terms)))
        self.rarity = inverse_frequency(self.holders, count) * self.worth
        if not query.is_ascii:  # most pairs of characters in a query straddle two words, and nobody has said them
            self.rarity *= (self.holders > 0) | ~np.array(list(map(is_unspaced, query.terms)), bool)
        self.matches = self._matching(query, self.hits)
        self.firm_matches = self._matching(query, corpus.hits(firm)) if firm else self.matches

    def related(self, rarity: Array) -> Array | None:
        """How much of what each passage lacks of the query it has a close word for. A rare one counts for more."""
        if not self._related:
            return None
        places, asked, _ = zip(*self._related, strict=True)
        which, rows = self._corpus.hits([*self._related.values()])
        count = len(self._corpus.traits)
        rareness = inverse_frequency(np.bincount(which, minlength=len(places)), count) / np.log(count + 1)
        worth = (rareness * _HALF_AS_CLOSE / (np.array(places) + _HALF_AS_CLOSE)).astype(np.float32)
        terms = np.array(asked)[which]
        closest = np.zeros(self.holds.size, np.float32)
        np.maximum.at(closest, terms * count + rows, worth[which] * (self.holds[terms, rows] == 0))
        return weighted(shares(rarity), closest.reshape(-1, count))

    def _matching(self, query: Query, hits: tuple[Array, Array]) -> Array:
        """Vague words make a match only when there is nothing else to go by: "What do I like?"."""
        terms, rows = hits
        if query.vague and (query.has_subject or query.periods):
            rows = rows[np.array([term not in query.vague for term in query.terms])[terms]]
        matches = np.zeros(len(self._corpus.traits), bool)
        matches[rows] = True
        return matches


def inverse_frequency(holders: Array, among: int) -> Array:
    """BM25's inverse document frequency."""
    rarity: Array = np.log((among + 1) / (holders + 0.5))
    return rarity


def shares(rarity: Array) -> Array:
    """Each term's part of a full match. Nothing matches all of a long query, so its rarest few terms make one."""
    whole = sum(sorted(rarity.tolist())[-FULL_MATCH_TERMS:])
    return (rarity / (whole or 1)).astype(np.float32)


def weighted(weights: Array, by_term: Array) -> Array:
    # Not `@`: BLAS would wake threads for it, and may round equal columns differently.
    total: Array = np.einsum("t,tp->p", weights, by_term, dtype=np.float32, casting="same_kind")
    return total
