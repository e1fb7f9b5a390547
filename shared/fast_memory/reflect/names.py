"""Two names for one subject that a fact's own words show, where the model has not said so."""

import re
from collections.abc import Iterator
from typing import Any

from fast_memory.facts.subjects import Subjects
from fast_memory.records.fields import is_name

_ANOTHER = re.compile(r"(?i)\b(?:(?:an)?other|second|third|new|\w+(?:der|ger|est))\b")


def names_side_by_side(subjects: Subjects, proposals: list[Any]) -> Iterator[list[str]]:
    """As in "my son Theo", "王芳 (Fang)", or the relation "son" of Theo. Not for "my younger son Theo"."""
    for fact in (proposal for proposal in proposals if isinstance(proposal, dict)):
        name, said = fact.get("subject"), f"{fact.get('quote')}\n{fact.get('content')}"
        if not (isinstance(name, str) and is_name(name)) or name in subjects.names or _ANOTHER.search(said):
            continue
        new = re.escape(name)
        for known in subjects.names:
            old = re.escape(known)
            is_its_relation = fact.get("key") == "relation" and str(fact.get("value")).lower() == known.lower()
            together = rf"(?<!\w){old},? {new}(?![\w'’])|{old} ?[(（]{new}[)）]|{new} ?[(（]{old}[)）]"
            is_apposed = re.search(together, said) and (known.islower() or "(" in said or "（" in said)
            if is_its_relation or is_apposed:
                yield [name, known]
