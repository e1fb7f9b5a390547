"""Makes one ranking of the results of several searches, so that they can share a budget.

Scores of different searches do not compare, so places count: the best result of each goes before the second of any.
"""

from collections import defaultdict
from dataclasses import replace

from fast_memory.recall.candidates import Candidate
from fast_memory.recall.search import Found

_LATER_SEARCH = 0.95  # what a search counts beside the one before it: the surest come first
_AGREEMENT = 0.2  # what an item gains from the searches other than the one that ranks it best


def merge(asked: Found, others: list[Found]) -> Found:
    """`asked` is what the question itself found."""
    if not others:
        return asked
    versions: dict[int, list[tuple[float, Candidate]]] = defaultdict(list)
    for number, found in enumerate([*others, asked]):
        matches = [item for item in found.candidates if item.relevant or item.supports]
        for place, item in enumerate(matches, 1):
            versions[item.position].append((_LATER_SEARCH**number / place, item))
    merged = {item.position: item for item in asked.candidates if item.position not in versions}
    best_score = max((item.score for found in (asked, *others) for item in found.candidates), default=0)
    floor = max((item.score for item in merged.values()), default=0)
    for position, ranked in versions.items():
        best, item = max(ranked, key=lambda version: version[0])
        merit = best + _AGREEMENT * (sum(worth for worth, _ in ranked) - best)
        item.relevant = any(version.relevant for _, version in ranked)
        item.rescore(floor + merit * (best_score - floor), "deep")
        merged[position] = item
    candidates = sorted(merged.values(), key=lambda item: -item.score)
    return replace(asked, candidates=candidates, lacks_vectors=any(found.lacks_vectors for found in (asked, *others)))
