"""Ranks a user's passages for a query: a first pass over all of them, then a closer look at a shortlist.

A score is a weighted sum of signals. The first pass knows meaning only from sign bits; `refine` replaces that
estimate with the cosine of the shortlist's vectors and changes nothing else.
"""

from dataclasses import dataclass

import numpy as np

from fast_memory.recall.ranking.corpus import Array, Corpus, owners
from fast_memory.recall.ranking.meaning import RELATED, SIGN_BIT_ERROR, Meaning
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.ranking.shortlist import Demand, best_first, contenders
from fast_memory.recall.ranking.signals import Evidence, collect_evidence
from fast_memory.store.index.passages import FIRST, SENSITIVE

MEMORY_WEIGHTS = {"meaning": 0.55, "words": 0.4, "time": 0.15, "importance": 0.1, "recency": 0.04, "topic": 0.03}
MESSAGE_WEIGHTS = {
    "meaning": 0.35,
    "nearby": 0.25,
    "time": 0.2,
    "conversation": 0.18,
    "speaker": 0.13,
    "assistant": 0.1,
    "reply": 0.08,
    "tells_time": 0.08,
    "substance": 0.07,
    "statement": 0.05,
    "opening": 0.05,
    "words": 0.03,  # little, as `nearby` counts a message's own words too
    "personal": 0.02,
    "recency": 0.01,
}
# These say what kind of message tends to be worth recalling. They shrink with the best match, so as not to drown it.
MANNER = ("assistant", "tells_time", "substance", "statement", "opening", "personal", "recency")
STRONG_MATCH = 0.6
ASSISTANT_DISCOUNT = 0.4  # the user's own words come first, unless the query asks for the assistant's
WORDS_FOR_MEANING = 0.35  # where there is no vector, words take this much of meaning's weight
SUPPORTING_SHARE = 0.5  # of the best match's score, which a message must reach to be shown with no match of its own


@dataclass(slots=True)
class Scored:
    owner: int  # the item's first position
    is_memory: bool
    score: float
    relevant: bool  # it matches the query itself
    supports: bool  # a message that is worth showing, be it only for its place or its date
    signals: dict[str, float] | None


@dataclass(slots=True)
class Shortlist:
    passages: list[int]  # positions; a message is there once, with its best passage
    memories: list[int]  # the first positions of the same items
    messages: list[int]
    leading_memories: list[int]  # those that may match, best first
    is_complete: bool  # nothing that could be shown was left off


class Ranking:
    def __init__(self, query: Query, corpus: Corpus, postings: list[bytes]) -> None:
        """`postings` has one entry for each of the query's terms; see `Corpus.hits`."""
        self._traits, self._split = corpus.traits, corpus.memories
        count = len(self._traits)
        self._meaning = None
        if query.vector and corpus.distances is not None:
            self._meaning = Meaning(query.vector, corpus.distances)
        self._closeness = self._meaning.estimates() if self._meaning else np.zeros(count, np.float32)

        # score = (base + meaning_weight * closeness) * kept
        self._base, self._meaning_weight = np.zeros((2, count), np.float32)
        self._kept = np.ones(count, np.float32)
        self._matches, self._dated, self._hopeful = np.zeros((3, count), bool)
        memories, messages = collect_evidence(query, corpus, postings)
        self._memory_parts = self._weigh(memories, MEMORY_WEIGHTS, slice(self._split)) if memories else {}
        self._message_parts = {}
        if messages:
            best = max(self._closeness[self._split :].max(), np.max(messages.signals.get("nearby", 0)), 0.1)
            shrunk = {name: MESSAGE_WEIGHTS[name] * min(1, best / STRONG_MATCH) for name in MANNER}
            self._message_parts = self._weigh(messages, MESSAGE_WEIGHTS | shrunk, slice(self._split, None))

        self._pinned = (self._traits["flags"][: self._split] & FIRST).nonzero()[0]
        self.pinned_count = len(self._pinned)
        self._chosen = self._pinned

    def shortlist(self, demand: Demand) -> Shortlist:
        """Every pinned memory, and enough of the best memories and messages for either kind to meet the demand."""
        scores = (self._base + self._meaning_weight * self._closeness) * self._kept
        possible = self._hopeful | (self._closeness >= RELATED - SIGN_BIT_ERROR)
        # Any memory may be shown, but a sensitive one only if it proves relevant.
        flags = self._traits["flags"][: self._split]
        memories = ((possible[: self._split] | (flags & SENSITIVE == 0)) & (flags & FIRST == 0)).nonzero()[0]
        messages = possible[self._split :].nonzero()[0] + self._split

        chosen, is_complete = [self._pinned], True
        for rows in (memories, messages):
            if len(rows):
                doubt = SIGN_BIT_ERROR * self._meaning_weight[rows[0]] if self._meaning else 0
                best, is_all = contenders(self._traits, rows, scores, doubt, demand)
                chosen.append(best)
                is_complete &= is_all
        self._chosen = np.concatenate(chosen)
        traits = self._traits.take(self._chosen)
        items, split = owners(traits).tolist(), np.count_nonzero(self._chosen < self._split)
        hopeful = self._chosen[:split][possible[self._chosen[:split]]]
        leading = self._traits["position"][hopeful[np.argsort(-scores[hopeful], kind="stable")]].tolist()
        return Shortlist(traits["position"].tolist(), items[:split], items[split:], leading, is_complete)

    def refine(self, vectors: list[bytes], explain: bool) -> list[Scored]:
        """The shortlist, best first. `vectors` are its passages' int8 vectors in order, empty where there is none."""
        rows = self._chosen
        closeness = self._closeness[rows]
        if self._meaning and (found := [index for index, vector in enumerate(vectors) if vector]):
            closeness[found] = self._meaning.exact(rows[found], b"".join(vectors))
        meaning = self._meaning_weight[rows] * closeness
        scores = ((self._base[rows] + meaning) * self._kept[rows]).astype(float).round(4)

        is_message = rows >= self._split
        relevant = self._matches[rows] | (closeness >= RELATED)
        supports = (relevant | self._dated[rows]) & is_message
        if best := scores[supports].max(initial=0):
            supports |= (scores >= SUPPORTING_SHARE * best) & is_message

        traits = self._traits.take(rows)
        order = best_first(traits, scores)
        columns = (owners(traits), ~is_message, scores, relevant, supports)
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
        self._kept[rows] -= evidence.second_hand * np.float32(ASSISTANT_DISCOUNT)
        self._matches[rows], self._dated[rows] = evidence.matches, evidence.dated
        self._hopeful[rows] = evidence.matches | evidence.dated | evidence.beside_a_match
        return parts

    def _explain(self, row: int, meaning: float) -> dict[str, float]:
        weighed, index = (self._memory_parts, row) if row < self._split else (self._message_parts, row - self._split)
        parts = {"meaning": float(meaning)} | {name: float(part[index]) for name, part in weighed.items()}
        if self._kept[row] < 1:
            parts["assistant"] = -ASSISTANT_DISCOUNT * sum(parts.values())
        return {name: rounded for name, part in parts.items() if (rounded := round(part, 4))}
