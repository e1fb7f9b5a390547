"""The English terms that are close to one in meaning: "violin" to "instrument", "vegetarian" to "dinner".

scripts/make_related_words.py writes the table. It has a record for each term, in order: the term, and the numbers of
its neighbours' records, closest first.
"""

import struct
from bisect import bisect_left
from functools import cache
from pathlib import Path

FILE = Path(__file__).with_name("related_words.bin")
TERM_BYTES = 12
NEIGHBOURS = 96
RECORD = struct.Struct(f"<{TERM_BYTES}s{NEIGHBOURS}H")


def related_terms(term: str, most: int) -> list[str]:
    """Closest first."""
    count = len(_table()) // RECORD.size
    number = bisect_left(range(count), term, key=_term_of)
    if number == count or _term_of(number) != term:
        return []
    return list(map(_term_of, RECORD.unpack_from(_table(), number * RECORD.size)[1 : most + 1]))


@cache
def _term_of(number: int) -> str:
    start = number * RECORD.size
    return _table()[start : start + TERM_BYTES].rstrip(b"\0").decode()


@cache
def _table() -> bytes:
    return FILE.read_bytes()
