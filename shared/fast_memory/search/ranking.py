"""Rank a user's passages for a query: a first pass over all of them, then a closer look at a shortlist."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from fast_memory.search import passages as p
from fast_memory.search.terms import terms

_TRAITS = np.dtype([(name, "<" + code) for name, code in p.TRAIT_FIELDS])


class Query:
    def __init__(self, text: str, at: datetime, vector: bytes | None = None) -> None:
        self.text, self.at, self.vector = text, at, vector
        self.terms = list(dict.fromkeys(terms(text)))[:64]


@dataclass(frozen=True, slots=True)
class Scored:
    position: int
    owner: int
    is_memory: bool
    score: float
    relevant: bool
    signals: dict[str, float] | None


class Ranking:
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
        self._query = query
        rows = sorted(np.frombuffer(traits, _TRAITS).tolist(), key=lambda row: (row[1], row[3], row[0]), reverse=True)
        self._rows = {}
        readings: dict[int, int] = {}
        for row in rows:
            if allowed is not None and row[0] - row[4] not in allowed:
                continue
            if row[8] & p.SERIES:
                readings[row[2]] = readings.get(row[2], 0) + 1
                if readings[row[2]] > series_readings:
                    continue
            self._rows[row[0]] = row
        self._words = dict.fromkeys(self._rows, 0.0)
        for positions in postings.values():
            for position in set(positions) & self._rows.keys():
                self._words[position] += 1 / len(query.terms)
        self.pinned_count = sum(1 for row in self._rows.values() if row[8] & p.FIRST)
        self._chosen: list[int] = []

    def shortlist(self, budget_tokens: int, limit: int | None) -> list[int]:
        best: dict[int, int] = {}
        for position in sorted(self._rows, key=lambda at: (not self._rows[at][8] & p.FIRST, -self._words[at])):
            best.setdefault(position - self._rows[position][4], position)
        self._chosen = list(best.values())[: self.pinned_count + 40 + budget_tokens // 10]
        return self._chosen

    def refine(self, vectors: dict[int, bytes], explain: bool) -> list[Scored]:
        scored = []
        for position in self._chosen:
            row, words, meaning = self._rows[position], self._words[position], 0.0
            if self._query.vector and vectors.get(position):
                a, b = np.frombuffer(self._query.vector, "<f4"), np.frombuffer(vectors[position], np.int8) * 1.0
                meaning = max(0.0, float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-9)))
            signals = {"words": 0.45 * words, "meaning": 0.45 * meaning, "importance": row[7] / 1000}
            score = round(sum(signals.values()), 4)
            is_memory, relevant = bool(row[8] & p.MEMORY), words > 0 or meaning > 0.3
            scored.append(Scored(position, position - row[4], is_memory, score, relevant, signals if explain else None))
        return sorted(scored, key=lambda item: (-item.score, -item.position))
