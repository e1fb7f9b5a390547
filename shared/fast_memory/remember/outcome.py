"""What a remember did, and the form without text in which an idempotency key keeps it."""

from dataclasses import dataclass, replace
from typing import Any, Self

from fast_memory.facts.resolution import Decision
from fast_memory.records.scope import Scope
from fast_memory.store.memories import read_memories
from fast_memory.store.write import Write

EXTRACT_NOW = "to_distil"  # the field's name in stored outcomes
_REMOVED = "it has since been removed"


@dataclass(frozen=True)
class Outcome:
    decisions: list[Decision]
    messages_stored: int = 0
    extract_now: bool = False
    work_is_due: bool = False
    notice: str | None = None

    def to_store(self) -> dict[str, Any]:
        results = [(item.outcome, item.memory and item.memory.id, item.reason) for item in self.decisions]
        return {
            "results": results,
            "stored": self.messages_stored,
            EXTRACT_NOW: self.extract_now,
            "notice": self.notice,
        }

    @classmethod
    def replayed(cls, write: Write, stored: dict[str, Any]) -> Self:
        """With the memories as they are now."""
        ids = [memory_id for _, memory_id, _ in stored["results"] if memory_id]
        found = write.transaction.get(read_memories(Scope.everything(write.user_id), ids))
        memories = {memory.id: memory for memory in found if not memory.has_expired(write.now)}
        decisions = [
            Decision(outcome, memories.get(id), reason if id is None or id in memories else _REMOVED)
            for outcome, id, reason in stored["results"]
        ]
        return cls(decisions, stored["stored"], stored[EXTRACT_NOW], notice=stored.get("notice"))

    def all_removed(self) -> Self:
        return replace(self, decisions=[Decision(decision.outcome, None, _REMOVED) for decision in self.decisions])
