"""All that one forget will change. A dry run stops here."""

from dataclasses import dataclass, field

from fast_memory import replies
from fast_memory.records.rows import Memory, Message


@dataclass
class Plan:
    memories: list[Memory] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    blanked: list[tuple[Message, str]] = field(default_factory=list)
    requoted: list[Memory] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)

    def receipt(self) -> replies.Receipt:
        versions = sum(memory.is_past for memory in self.memories)
        return {
            "memories": len(self.memories) - versions,
            "versions": versions,
            "messages": len(self.messages) + len(self.blanked),
            "summaries": len(self.summaries),
        }
