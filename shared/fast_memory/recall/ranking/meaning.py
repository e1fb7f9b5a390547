"""How close passages are to the query in meaning, on one scale for every embedding model.

Models disagree on the cosine of unrelated texts: about 0 for some, 0.7 for others. Most of a user's passages are
unrelated to any one query, so they show where that floor lies, and closeness runs from it (0) to the same text (1).
"""

import numpy as np

from fast_memory.recall.ranking.corpus import Array

RELATED = 0.3  # the closeness from which meaning alone makes a passage relevant
SIGN_BIT_ERROR = 0.12  # how far an estimate of closeness commonly falls short
_ENOUGH_PASSAGES = 30  # fewer may all be about the query
_NO_COINCIDENCE = 0.6  # a floor this high is the model's, however few passages show it
_ENOUGH_TO_COMPARE = 12
_BEST_FEW = 5
_SHARED_DISCOUNT = 0.8


class Meaning:
    def __init__(self, vector: bytes, distances: Array) -> None:
        self._vector = _unit(np.frombuffer(vector, "<f4"))
        self.dimensions = len(self._vector)
        self.known = distances >= 0
        # The share of sign bits that differ estimates the angle between two vectors.
        self._gaps = 1 - np.cos(distances * np.float32(np.pi / len(self._vector)))
        gaps = self._gaps[self.known]
        self._count = len(gaps)
        far = 3 * self._count // 4
        self._unrelated_gap = float(np.partition(gaps, far)[far]) if self._count else 1.0

    def estimates(self) -> Array:
        """For every row, from the sign bits."""
        closeness: Array = self._closeness(self._gaps, self._unrelated_gap) * self.known
        return closeness

    def directions(self, vectors: bytes) -> Array:
        """Unit vectors, from int8 vectors laid end to end."""
        return _unit(np.frombuffer(vectors, np.int8).reshape(-1, len(self._vector)).astype(np.float32))

    def exact(self, rows: Array, matrix: Array) -> Array:
        """For these rows, from their directions."""
        gaps = 1 - np.vecdot(matrix, self._vector)
        # Sign bits overstate the gaps of a model with a few dominant dimensions. These rows, measured both ways, show
        # by how much. They cannot show the opposite, since they were chosen for their small estimates.
        measured, estimated = float(gaps.sum()), float(self._gaps[rows].sum())
        return self._closeness(
            gaps, self._unrelated_gap * (measured / estimated if estimated > max(measured, 0) else 1)
        )

    def apart_from_what_they_share(self, matrix: Array) -> Array:
        """How each one's cosine changes if what all have in common counts for little. The changes add up to 0.

        A speaker's name is in the query and in every one of their vectors, where it drowns the subject.
        """
        if len(matrix) < _ENOUGH_TO_COMPARE:
            return np.zeros(len(matrix), np.float32)
        query, common = self._vector, _unit(matrix.sum(axis=0))
        subject = _unit(query - _SHARED_DISCOUNT * np.vecdot(common, query) * common)
        changes = np.vecdot(matrix, subject - query)
        centred: Array = changes - changes.sum() / len(changes)
        return centred

    def _closeness(self, gaps: Array, unrelated_gap: float) -> Array:
        trusted = self._count >= _ENOUGH_PASSAGES or (self._count > 1 and unrelated_gap < 1 - _NO_COINCIDENCE)
        closeness: Array = np.maximum(1 - gaps / (min(unrelated_gap, 1) if trusted and unrelated_gap > 0.05 else 1), 0)
        return closeness


def likeness_to_the_best(matrix: Array, scores: Array) -> Array:
    """About 0 on average. Instances of a kind are more like each other than like the kind's name."""
    if len(matrix) < _ENOUGH_TO_COMPARE:
        return np.zeros(len(matrix), np.float32)
    apart = _unit(matrix - matrix.sum(axis=0) / len(matrix))
    likeness: Array = np.vecdot(apart, _unit(apart[scores.argsort()[-_BEST_FEW:]].sum(axis=0)))
    return likeness


def _unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-9)[..., np.newaxis]
    return scaled
