"""Lays several owners' passages end to end, in the form in which `Corpus` takes one owner's."""

import numpy as np

from fast_memory.recall.ranking.corpus import TRAITS

_GROUPS_APART = 0x0123_4567  # times an owner's number, it never reaches the bit that marks a conversation
_ELEMENT_BYTES = 8


def renumbered(traits: bytes, owner: int, start: int) -> bytes:
    """Two owners may each have a conversation or a series of the same name, which must not become one."""
    if not owner:
        return traits
    records = np.frombuffer(changed := bytearray(traits), TRAITS)
    records["position"] += start
    groups = records["group"]
    np.bitwise_xor(groups, owner * _GROUPS_APART, out=groups, where=groups > 0)
    return bytes(changed)


def join_postings(postings: list[list[bytes]], starts: list[int]) -> list[bytes]:
    """Takes each owner's list for each term, and gives one list for each term. See `Corpus.hits`."""
    by_term = list(zip(*postings, strict=True))
    pieces = [piece for lists in by_term for piece in lists]
    joined = bytearray().join(pieces)
    shifts = np.repeat(starts * len(by_term), [len(piece) // _ELEMENT_BYTES for piece in pieces])
    np.frombuffer(joined, ">i4")[1::2] += shifts.astype(np.int32)
    lists, first = [], 0
    for size in (sum(map(len, lists)) for lists in by_term):
        lists.append(bytes(joined[first : first + size]))
        first += size
    return lists
