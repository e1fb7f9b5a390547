"""All that one forget will change. A dry run stops here."""

from dataclasses import dataclass, field
from itertools import accumulate

from fast_memory import replies
from fast_memory.mentions.progress import Progress
from fast_memory.records.rows import Memory, Message, MessageName
from fast_memory.text.forgetting import wishes_to_forget
from fast_memory.text.sentences import Span

MOST_LISTED = 100  # in each list of a receipt
STEP = 8_000  # passages, the most that one transaction blanks


@dataclass
class Plan:
    memories: list[Memory] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    session_id: str | None = None  # a conversation that goes whole
    # These lead to the sentences of a fact that has expired and been deleted.
    other_ids: list[str] = field(default_factory=list)
    fact_keys: list[str] = field(default_factory=list)

    blanked: list[tuple[Message, Message]] = field(default_factory=list)  # before and after
    cuts: dict[MessageName, list[Span]] = field(default_factory=dict)  # what is blanked in each
    requoted: dict[str, Memory] = field(default_factory=dict)
    summaries: list[str] = field(default_factory=list)
    left: list[Message] = field(default_factory=list)
    left_memories: list[Memory] = field(default_factory=list)
    progress: Progress | None = None  # of the search that found what is blanked
    read_together: set[int] = field(default_factory=set)  # positions at which each message's ties depend on the others

    @property
    def changes_anything(self) -> bool:
        return bool(self.memories or self.messages or self.blanked or self.requoted or self.summaries)

    @property
    def facts(self) -> list[Memory]:
        return [memory for memory in self.memories if not memory.is_only_its_sentences]

    @property
    def memory_ids(self) -> set[str]:
        return {memory.id for memory in self.memories}.union(self.other_ids)

    @property
    def session_ids(self) -> list[str]:
        """The conversations that lose messages, or go whole."""
        return list({message.session_id for message in self.messages}.union(filter(None, [self.session_id])))

    def first_step(self) -> "Plan | None":
        """If it has too much to blank at once: a part whose removal hides nothing of the rest from the next plan."""
        if sum(message.parts for message, _ in self.blanked) <= STEP:
            return None
        apart = (change for change in self.blanked if change[0].position not in self.read_together)
        leaves = [(before, after) for before, after in apart if not _leads_to_others(before)]
        sizes = accumulate(message.parts for message, _ in leaves)
        blanked = [change for change, size in zip(leaves, sizes, strict=True) if size <= STEP]
        requoted = {id: memory for id, memory in self.requoted.items() if memory.untied}
        return Plan(blanked=blanked, cuts=self.cuts, requoted=requoted, summaries=self.summaries) if blanked else None

    def receipt(self) -> replies.Receipt:
        versions = sum(memory.is_past for memory in self.memories)
        return {
            "memories": len(self.memories) - versions,
            "versions": versions,
            "messages": len(self.messages) + len(self.blanked),
            "summaries": len(self.summaries),
        }


def _leads_to_others(message: Message) -> bool:
    """A source leads to the quotes that were drawn from it, and a request to its replies."""
    is_a_request = message.role == "user" and bool(wishes_to_forget(message.content))
    return is_a_request or any(tie.kind == "source" for tie in message.ties)
