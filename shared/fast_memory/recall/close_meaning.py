"""The catalog entries that come close to a question in meaning.

From the first question that needs them, a process holds the signs of every entry's vector, 64 bytes or so each.
"""

import math
from functools import lru_cache

import numpy as np

from fast_memory.adapters.postgres import Database
from fast_memory.catalog.vectors import read_signs, read_vectors, vectors_name
from fast_memory.catalog.versions import Version
from fast_memory.knowledge.close_words import MOST_CLOSE
from fast_memory.recall.ranking.corpus import Array
from fast_memory.recall.ranking.meaning import SIGN_BIT_ERROR, Meaning
from fast_memory.service import Service
from fast_memory.store.index.vectors import sign_bytes

_CLOSE = 0.35  # in a catalog of up to a hundred entries
_FOR_TEN_TIMES_AS_MANY = 0.05  # the more entries, the nearer the nearest of them comes by chance
_SHARED_WORD = 0.15
_NEAR_THE_BEST = 0.85
_SHORTLIST = 16
_SAMPLE = 200  # entries that show how far the unrelated ones lie
_MOST_HELD_WHOLE = 1_000  # entries, whose vectors then cost no round trip
_WORD_BYTES = 8
_FLOAT_BYTES = 4


def close_by_meaning(service: Service, version: Version, vector: bytes, doubted: set[int]) -> list[int]:
    """The entries' numbers, best first. The `doubted` share a word with the question, perhaps in another sense."""
    try:
        held = _held(service.database, vectors_name(service, version), len(vector) // _FLOAT_BYTES)
        distances = held.distances_to(vector)
        rows, meaning, places = _shortlist(vector, distances)
        least = _CLOSE + _FOR_TEN_TIMES_AS_MANY * max(0, math.log10(len(distances) / 100))
        if meaning.estimates()[places].max() < least - SIGN_BIT_ERROR:
            return []
        closeness = meaning.exact(places, meaning.directions(held.vectors_at(rows)))
    except _Gone:
        return []
    numbers = held.numbers[rows].tolist()
    closeness -= [_SHARED_WORD * (number in doubted) for number in numbers]
    least = max(least, _NEAR_THE_BEST * closeness.max())
    return [numbers[at] for at in np.argsort(-closeness, kind="stable")[:MOST_CLOSE] if closeness[at] >= least]


def _shortlist(vector: bytes, distances: Array) -> tuple[Array, Meaning, Array]:
    """The nearest rows, in order; the scale to judge them on; and their places on it."""
    sample = distances[:: len(distances) // _SAMPLE + 1]
    rows = np.flatnonzero(distances <= np.sort(sample)[:_SHORTLIST][-1])
    rows = np.sort(rows[np.argsort(distances[rows], kind="stable")[:_SHORTLIST]])
    if len(sample) == len(distances):
        return rows, Meaning(vector, distances), rows
    return rows, Meaning(vector, np.concatenate([distances[rows], sample])), np.arange(len(rows))


class _Gone(Exception):
    """Another version's vectors have taken their place."""


class _Held:
    """A row for each entry that has a vector."""

    def __init__(self, database: Database, name: str, dimensions: int) -> None:
        self._database, self._name, self._dimensions = database, name, dimensions
        listed, signs = read_signs(database, name, size := math.ceil(dimensions / 8))
        if not listed:
            raise _Gone
        numbers = np.frombuffer(listed, ">i4")
        order = np.argsort(numbers)
        self.numbers = numbers[order]
        self._signs = _as_words(np.frombuffer(signs, np.uint8).reshape(-1, size)[order])
        self._whole = self._read(self.numbers) if len(numbers) <= _MOST_HELD_WHOLE else None

    def distances_to(self, vector: bytes) -> Array:
        asked = _as_words(np.frombuffer(sign_bytes(vector), np.uint8)[np.newaxis])
        distances = np.zeros(len(self.numbers), np.int16)
        for words, word in zip(self._signs, asked, strict=True):
            distances += np.bitwise_count(words ^ word)
        return distances

    def vectors_at(self, rows: Array) -> bytes:
        return bytes(self._read(self.numbers[rows]) if self._whole is None else self._whole[rows])

    def _read(self, numbers: Array) -> Array:
        vectors = self._database.get(read_vectors(self._name, numbers.tolist()))
        if len(vectors) != len(numbers) * self._dimensions:
            raise _Gone
        return np.frombuffer(vectors, np.int8).reshape(len(numbers), -1)


_held = lru_cache(maxsize=1)(_Held)


def _as_words(signs: Array) -> Array:
    """A row for each 64 bits and a column for each vector, which is the quickest to compare."""
    padded = np.zeros((len(signs), math.ceil(signs.shape[1] / _WORD_BYTES) * _WORD_BYTES), np.uint8)
    padded[:, : signs.shape[1]] = signs
    return np.ascontiguousarray(padded.view(np.uint64).T)
