"""Keeps the search index in step with memories and messages, within the transaction that changes them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from fast_memory.adapters.statements import SqlFile, Statement
from fast_memory.records.ids import digest
from fast_memory.records.rows import BLOCK_SIZE, Memory, Message
from fast_memory.store.index.passages import Passage, memory_passage, message_passages

_sql = SqlFile(__file__)


def searchable_text(memory: Memory) -> tuple[str, str]:
    extras = (memory.key, memory.value, memory.subject, *memory.aliases, memory.category)
    return memory.content, " ".join(str(extra) for extra in extras if extra is not None)


def _passage_of(memory: Memory) -> Passage:
    content, extra_text = searchable_text(memory)
    return memory_passage(
        memory.position,
        content=content,
        extra_text=extra_text,
        observed_at=memory.dated_at,
        importance=memory.importance,
        first=not memory.is_past and (memory.pinned or memory.kind == "instruction"),
        sensitive=memory.sensitive,
        series=digest(memory.key, memory.subject, memory.agent_id) if memory.series else None,
        has_key=memory.key is not None,
        is_preference=memory.kind == "preference",
    )


def _passages_of(message: Message, position: int) -> list[Passage]:
    return message_passages(
        position,
        content=message.content,
        role=message.role,
        name=message.name,
        session_id=message.session_id,
        created_at=message.created_at,
    )


def _is_indexed(memory: Memory) -> bool:
    is_corrected_reading = memory.series and memory.is_past
    return memory.status != "flagged" and not is_corrected_reading


def _reach(memory: Memory) -> tuple[str | None, datetime | None]:
    """Whose it is, and until when. A past version is in the index as one that has expired."""
    return memory.agent_id, memory.ended_at if memory.is_past else memory.expires_at


class IndexChanges:
    def __init__(self, next_position: int) -> None:
        self.next_position = next_position
        self.added: set[int] = set()  # the positions of new texts
        self.changed: set[int] = set()  # of all passages that are added, altered or removed
        self._passages: list[dict[str, Any]] = []
        self._rewritten: list[dict[str, Any]] = []
        self._postings: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._removed: dict[int, list[int]] = defaultdict(list)

    def take_positions(self, count: int) -> int:
        """Returns the first of them."""
        self.next_position += count
        return self.next_position - count

    def change_memory(self, before: Memory | None, after: Memory | None) -> None:
        before, after = (memory if memory and _is_indexed(memory) else None for memory in (before, after))
        if before and after and before.position == after.position:
            passage = _passage_of(after)
            if (passage, _reach(after)) != (_passage_of(before), _reach(before)):
                self._describe(passage, 0, *_reach(after))
            return
        if before:
            self.remove([before.position])
        if after:
            self._add(_passage_of(after), 0, *_reach(after))

    def add_message(self, message: Message, position: int, most_parts: int | None = None) -> int:
        """Returns how many positions it takes. A rewritten message must stay within those that it had."""
        passages = _passages_of(message, position)
        while most_parts and len(passages) > most_parts:
            extra = passages.pop()
            passages[-1] = replace(passages[-1], end=extra.end, terms=passages[-1].terms + extra.terms)
        for part, passage in enumerate(passages):
            self._add(passage, part, message.agent_id, None)
        return len(passages)

    def rewrite_traits(self, memories: list[Memory], messages: list[Message]) -> None:
        """Of items that are in the index already. Their terms and vectors stay."""
        of_items = [[_passage_of(one)] for one in memories] + [_passages_of(one, one.position) for one in messages]
        for passages in of_items:
            for part, passage in enumerate(passages):
                self.changed.add(passage.position)
                self._rewritten.append({"position": passage.position, "part": part, "traits": passage.traits.hex()})

    def remove(self, positions: Iterable[int]) -> None:
        for position in positions:
            self.changed.add(position)
            self._removed[position // BLOCK_SIZE].append(position)

    def statements(self, user_id: str) -> Iterator[Statement]:
        for block, positions in self._removed.items():
            yield _sql("remove_passages", user_id=user_id, positions=positions)
            first = block * BLOCK_SIZE
            bits = sum({1 << (position - first) for position in positions}).to_bytes(BLOCK_SIZE // 8, "little").hex()
            yield _sql("remove_postings", user_id=user_id, block=block, positions=positions, first=first, bits=bits)
        if self._rewritten:
            yield _sql("rewrite_traits", user_id=user_id, rows=to_json(self._rewritten))
        if self._passages:
            yield _sql("add_passages", user_id=user_id, rows=to_json(self._passages))
        for block, postings in self._postings.items():
            arrays = {term: "{" + ",".join(positions) + "}" for term, positions in postings.items()}
            yield _sql("add_postings", user_id=user_id, block=block, terms=to_json(arrays))

    def _add(self, passage: Passage, part: int, agent_id: str | None, expires_at: object) -> None:
        self._describe(passage, part, agent_id, expires_at)
        self.added.add(passage.position)
        postings, position = self._postings[passage.position // BLOCK_SIZE], str(passage.position)
        for term in passage.terms:
            postings[term].append(position)

    def _describe(self, passage: Passage, part: int, agent_id: str | None, expires_at: object) -> None:
        self.changed.add(passage.position)
        self._passages.append(
            {
                "position": passage.position,
                "part": part,
                "starts": passage.start,
                "ends": passage.end,
                "traits": passage.traits.hex(),
                "agent_id": agent_id,
                "expires_at": expires_at,
            }
        )
