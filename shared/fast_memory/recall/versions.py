"""Which candidates are versions of one fact."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from fast_memory.recall.candidates import MemoryCandidate
from fast_memory.records.rows import fact_key
from fast_memory.text.comparing import usual_key


def versions_by_fact(facts: Iterable[MemoryCandidate], held: Collection[str] = ()) -> list[list[MemoryCandidate]]:
    """By owner, key and subject. A reading of a series, and a fact without a key, stands alone.

    The keys in `held` are in their usual form, and count in any spelling.
    """
    by_fact = defaultdict(list)
    for fact in facts:
        row = fact.row
        name = usual if held and (usual := usual_key(row["key"] or "")) in held else row["key"]
        key = name and not row["series"] and fact_key(name, row["subject"])
        by_fact[row.get("space_id"), key or row["id"]].append(fact)
    return list(by_fact.values())
