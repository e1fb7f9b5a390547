"""A user's passages as arrays: the memories first, then each conversation's messages in order."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast_memory.recall.scan import Passages
from fast_memory.store.index.passages import CONVERSATION, TRAIT_FIELDS
from fast_memory.store.index.vectors import sign_bytes

Array = NDArray[Any]

TRAITS = np.dtype([(name, "<" + code) for name, code in TRAIT_FIELDS])

# Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise a large user's arrays would go
# back to the kernel after each recall, and faulting them in again would take a sixth of the next.
np.empty(16 * 2**20, np.uint8)


class Corpus:
    """The passages that may be recalled. A row is an index into `traits`; rows below `memories` are memories."""

    def __init__(
        self,
        passages: list[Passages],
        series_readings: int,
        allowed: list[int] | None = None,
        left_out: Collection[int] = (),
    ) -> None:
        """`allowed` and `left_out` name items by their first positions."""
        records = np.frombuffer(b"".join(alike.traits for alike in passages), TRAITS)
        keys = records["group"].astype(np.int64) << 31 | records["position"]
        order = keys.argsort()
        if allowed is not None:
            order = order[np.isin(owners(records)[order], allowed)]
        in_series, in_conversations = keys[order].searchsorted((1 << 31, CONVERSATION << 31))
        if in_conversations - in_series > series_readings:
            readings = _latest(records, order[in_series:in_conversations], series_readings)
            order = np.concatenate((order[:in_series], readings, order[in_conversations:]))
        if left_out:
            order = order[np.isin(owners(records)[order], list(left_out), invert=True)]
        self.traits = records.take(order)
        self._passages, self._order = passages, order
        self.memories = int(np.count_nonzero(self.traits["group"] < CONVERSATION))

    def distances(self, vector: bytes, fresh: dict[int, bytes]) -> Array:
        """In how many signs each row's vector differs from this one; -1 where it has none that can be compared.

        `fresh` has the vectors that were made after the passages were read, by position.
        """
        signs = sign_bytes(vector)
        found = []
        for traits, theirs in self._passages:
            count = len(traits) // TRAITS.itemsize
            found.append(differences(signs, theirs) if len(theirs) == count * len(signs) else np.full(count, -1, "i2"))
        distances: Array = np.concatenate(found).take(self._order)
        if fresh:
            positions = self.traits["position"]
            rows = np.isin(positions, list(fresh)).nonzero()[0]
            distances[rows] = differences(signs, b"".join(sign_bytes(fresh[at]) for at in positions[rows].tolist()))
        return distances

    def hits(self, postings: list[bytes]) -> tuple[Array, Array]:
        """For each occurrence in a passage that is here: which of the lists holds it, and the passage's row.

        A list is the elements of an integer array as Postgres sends them: each a big-endian length and a position.
        """
        counts = [len(elements) // 8 for elements in postings]
        positions = np.frombuffer(b"".join(postings), ">i4")[1::2]
        rows_from_one = np.zeros(int(self.traits["position"].max(initial=0)) + 2, np.int32)
        rows_from_one[self.traits["position"]] = np.arange(1, len(self.traits) + 1, dtype=np.int32)
        rows = rows_from_one.take(positions, mode="clip")
        here = rows > 0
        return np.arange(len(counts)).repeat(counts)[here], rows[here].astype(np.intp) - 1


def differences(signs: bytes, others: bytes) -> Array:
    """Hamming distances, to others of the same length that are laid end to end."""
    word = np.uint8 if len(signs) % 8 else np.uint64
    asked = np.frombuffer(signs, word)
    by_word = np.frombuffer(others, word).reshape(-1, len(asked)).T
    # Laid out word by word, the sum is of a few long rows, which is several times as quick.
    distances: Array = np.bitwise_count(np.bitwise_xor(by_word, asked[:, np.newaxis], order="C")).sum(0, np.int16)
    return distances


def owners(traits: Array) -> Array:
    """The first position of each passage's memory or message."""
    first_positions: Array = traits["position"] - traits["part"] * (traits["group"] >= CONVERSATION)
    return first_positions


def _latest(records: Array, readings: Array, most: int) -> Array:
    """Of these indexes into `records`, the last `most` of each series by when they were observed."""
    found = records.take(readings)
    order = np.lexsort((found["position"], found["part"], found["minute"], found["group"]))
    series = found["group"][order]
    from_end = series.searchsorted(series, "right") - np.arange(len(series))
    return readings[order[from_end <= most]]
