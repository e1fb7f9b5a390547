"""Rank a user's passages for a query: a first pass over all of them, then a closer look at a shortlist.

A score is a weighted sum of signals. The first pass knows meaning only from sign bits; `refine` replaces that
estimate with the cosine of the shortlist's vectors and changes nothing else.
"""

from dataclasses import dataclass

import numpy as np

from fast_memory.search.history import Array, History, owners
from fast_memory.search.meaning import RELATED, Meaning
from fast_memory.search.passages import ASSISTANT, FIRST, SENSITIVE, SIZE_UNIT
from fast_memory.search.query import Query
from fast_memory.search.signals import Evidence, gather

__all__ = ["Query", "Ranking", "Scored"]

MEMORY_WEIGHTS = {"meaning": 0.5, "words": 0.35, "time": 0.15, "topic": 0.03, "importance": 0.1, "recency": 0.04}
MESSAGE_WEIGHTS = {
    "meaning": 0.35,
    "words": 0.03,
    "nearby": 0.25,
    "conversation": 0.18,
    "reply": 0.08,
    "time": 0.2,
    "speaker": 0.13,
    "assistant": 0.1,
    "tells_time": 0.08,
    "substance": 0.07,
    "statement": 0.05,
    "opening": 0.05,
    "personal": 0.02,
    "recency": 0.01,
}
ASSISTANT_DISCOUNT = 0.4  # the user's own words come first, unless the query asks for the assistant's
WORDS_FOR_MEANING = 0.35  # where there is no vector, words take this much of meaning's weight
CONTEXT_SHARE = 0.5  # of the best message's score, that one which does not match by itself must reach
SIGN_BIT_ERROR = 0.12  # how far an estimate of closeness may fall short
SPARE = 1.3  # for near-duplicates and for items that will not fit
CLOSER_LOOK = 32  # memories rank mostly by meaning, so sign bits are trusted less with them
_LABEL_BYTES = 14  # beside an item's size, which is rounded down


@dataclass(slots=True)
class Scored:
    position: int
    owner: int
    is_memory: bool
    score: float
    relevant: bool
    signals: dict[str, float] | None


class Ranking:
    """`distances` are big-endian int16 in the order of `traits`, -1 where a passage has no vector. `postings` name
    a position once for each occurrence. `allowed` lists the first positions of the only items to consider."""

    def __init__(
        self,
        query: Query,
        traits: bytes,
        distances: bytes | None,
        postings: dict[str, list[int]],
        *,
        allowed: list[int] | None = None,
        series_readings: int,
    ) -> None:
        history = History(traits, distances, allowed, series_readings)
        self._traits, self._split = history.traits, history.memories
        count = len(self._traits)
        self._meaning = None
        self._closeness = np.zeros(count, np.float32)
        if query.vector and history.distances is not None:
            self._meaning = Meaning(query.vector, history.distances)
            self._closeness = self._meaning.estimates()

        self._base = np.zeros(count, np.float32)  # the score without meaning, before any discount
        self._meaning_weight = np.zeros(count, np.float32)
        self._direct, self._indirect = np.zeros((2, count), bool)
        self._contributions: list[dict[str, Array]] = [{}, {}]  # the memories', the messages'
        memories, messages = gather(query, history, postings)
        if memories:
            self._contributions[0] = self._weigh(memories, MEMORY_WEIGHTS, slice(self._split))
        self._kept = np.ones(count, np.float32)
        if messages:
            self._contributions[1] = self._weigh(messages, MESSAGE_WEIGHTS, slice(self._split, None))
            if not query.asks_assistant:
                discounted = self._traits["flags"][self._split :] & ASSISTANT > 0
                if "speaker" in messages.signals:
                    discounted &= ~messages.signals["speaker"]
                self._kept[self._split :] -= discounted * np.float32(ASSISTANT_DISCOUNT)

        self._pinned = (self._traits["flags"][: self._split] & FIRST).nonzero()[0]
        self.pinned_count = len(self._pinned)
        self._chosen = self._pinned

    def shortlist(self, budget_tokens: int, limit: int | None) -> list[int]:
        """The positions worth fetching: every pinned memory, and enough of the best memories and of the best
        messages for either kind to fill the budget alone. A message is named once, by its best passage."""
        scores = (self._base + self._meaning_weight * self._closeness) * self._kept
        possible = self._direct | self._indirect | (self._closeness >= RELATED - SIGN_BIT_ERROR)
        # A sensitive memory that cannot prove relevant will not be shown, and must not take another's place.
        flags = self._traits["flags"][: self._split]
        possible[: self._split] = (possible[: self._split] | (flags & SENSITIVE == 0)) & (flags & FIRST == 0)
        rows = possible.nonzero()[0]
        memories = int(rows.searchsorted(self._split))
        best = [
            self._best(kind, scores, 4 * budget_tokens, limit)
            for kind in (rows[:memories], rows[memories:])
            if len(kind)
        ]
        self._chosen = np.concatenate((self._pinned, *best))
        positions: list[int] = self._traits["position"][self._chosen].tolist()
        return positions

    def refine(self, vectors: dict[int, bytes], explain: bool) -> list[Scored]:
        """The shortlist, best first, given the int8 vectors of those of its passages that have one."""
        rows = self._chosen
        traits = self._traits.take(rows)
        positions = traits["position"].tolist()
        closeness = self._closeness[rows]
        if self._meaning:
            known = self._meaning.known[rows].tolist()
            if fetched := [index for index, position in enumerate(positions) if known[index] and vectors.get(position)]:
                closeness[fetched] = self._meaning.exact(rows[fetched], [vectors[positions[i]] for i in fetched])
        meaning = self._meaning_weight[rows] * closeness
        scores = ((self._base[rows] + meaning) * self._kept[rows]).astype(float).round(4)

        is_memory = rows < self._split
        relevant = self._direct[rows] | (closeness >= RELATED)
        if best := scores[relevant & ~is_memory].max(initial=0):
            relevant |= ~is_memory & (scores >= CONTEXT_SHARE * best)

        order = _best_first(traits, scores)
        columns = (traits["position"], owners(traits), is_memory, scores, relevant)
        signals = list(map(self._explain, rows[order], meaning[order])) if explain else [None] * len(rows)
        return list(map(Scored, *(column[order].tolist() for column in columns), signals))

    def _weigh(self, evidence: Evidence, weights: dict[str, float], rows: slice) -> dict[str, Array]:
        parts = {name: signal * np.float32(weights[name]) for name, signal in evidence.signals.items()}
        if "words" in parts:
            stand_in = evidence.signals["words"] * np.float32(WORDS_FOR_MEANING * weights["meaning"])
            parts["words"] += stand_in * ~self._meaning.known[rows] if self._meaning else stand_in
        base = self._base[rows]
        for part in parts.values():
            base += part
        self._meaning_weight[rows] = weights["meaning"]
        self._direct[rows], self._indirect[rows] = evidence.direct, evidence.indirect
        return parts

    def _best(self, rows: Array, scores: Array, budget_bytes: int, limit: int | None) -> Array:
        """Of these rows, all of one kind, those that have a chance of being shown."""
        most = 3 * min(limit or budget_bytes, budget_bytes // _LABEL_BYTES) + 10
        if len(rows) > 2 * most:  # twice, as one message may have several passages here
            rows = rows[scores[rows] >= np.partition(scores[rows], -2 * most)[-2 * most]]
        traits = self._traits.take(rows)
        order = _best_first(traits, scores[rows])
        if rows[0] >= self._split and traits["part"].any():
            order = order[np.sort(np.unique(owners(traits)[order], return_index=True)[1])]
        rows = rows[order[:most]]
        # An item too long for the budget is skipped or cut short, so it must not end the list.
        sizes = np.minimum(traits["size"][order[:most]].astype(int) * SIZE_UNIT + _LABEL_BYTES, budget_bytes // 4)
        enough = min(int(sizes.cumsum().searchsorted(SPARE * budget_bytes)) + 1, int(SPARE * (limit or most)) + 2)
        if self._meaning and enough < len(rows):
            within_reach = scores[rows[enough - 1]] - SIGN_BIT_ERROR * self._meaning_weight[rows[0]]
            floor = CLOSER_LOOK if rows[0] < self._split else 0
            enough = min(int(np.count_nonzero(scores[rows] >= within_reach)), max(enough + 8, floor))
        return rows[:enough]

    def _explain(self, row: int, meaning: float) -> dict[str, float]:
        is_message = int(row >= self._split)
        parts = {
            name: float(part[row - is_message * self._split]) for name, part in self._contributions[is_message].items()
        }
        parts["meaning"] = float(meaning)
        if self._kept[row] < 1:
            parts["assistant"] = -ASSISTANT_DISCOUNT * sum(parts.values())
        return {name: rounded for name, part in parts.items() if (rounded := round(part, 4))}


def _best_first(traits: Array, scores: Array) -> Array:
    """On a tie the later comes first."""
    return np.lexsort((traits["position"], traits["minute"], scores))[::-1]
