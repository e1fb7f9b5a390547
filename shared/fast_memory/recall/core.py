"""What a question that has nothing to do with the user is shown of them: a few of the facts that matter most."""

import re

from fast_memory.limits import TOKEN_BYTES
from fast_memory.recall.candidates import Candidate, MemoryCandidate
from fast_memory.recall.context import LABEL_LENGTH
from fast_memory.recall.ranking.query import Query

CORE_TOKENS = 150
_CONTACT_DETAIL = re.compile(r"\w@\w|\d(?:[ ()./-]{0,2}\d){8}|\d{6}")  # more digits than a date has


def within_the_core(candidates: list[Candidate], query: Query) -> list[Candidate]:
    """Takes candidates best first. If the query may have to do with the user, they all stay."""
    if any(item.relevant or item.supports for item in candidates) or not (candidates and query.is_impersonal):
        return candidates
    kept, room = [], CORE_TOKENS * TOKEN_BYTES
    # A statement that is not extracted yet may correct a fact, so those go first, the latest before the others.
    for item in sorted(candidates, key=lambda item: -item.position if item.unextracted else 0):
        size = LABEL_LENGTH + len(f"# {item.head}{item.text}\n".encode())
        may_use = room - (CORE_TOKENS * TOKEN_BYTES // 2 if item.unextracted else 0)
        is_showable = (isinstance(item, MemoryCandidate) or item.unextracted) and not item.row["sensitive"]
        if item.comes_first:
            kept.append(item)
        elif is_showable and size <= may_use and not _CONTACT_DETAIL.search(item.text):
            kept.append(item)
            room -= size
    return sorted(kept, key=lambda item: -item.score)
