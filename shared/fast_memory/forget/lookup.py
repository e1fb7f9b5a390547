"""Finds in a restored database what an entry of the erasure log names by hashes."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.conversations.forgotten_keys import bars_of
from fast_memory.forget.targets import with_earlier_versions
from fast_memory.mentions.reads import read_at
from fast_memory.records.erasures import Erasure, Hashes, Piece
from fast_memory.records.rows import Memory, Message
from fast_memory.service import Service
from fast_memory.store.memories import read_versions
from fast_memory.store.write import Write
from fast_memory.text.sentences import Span, merged, overlaps

_sql = SqlFile(__file__)
_PAGE = 2_000


class Found(NamedTuple):
    memories: list[Memory]
    messages: list[Message]  # named whole
    pieces: list[tuple[Message, list[Span]]]
    session_id: str | None  # of a conversation that goes whole
    sharing: list[Memory]  # they stay, and were drawn from a message that has one of the pieces


class Lookup:
    """Hashes one user's rows once, for all of their entries."""

    def __init__(self, service: Service, user_id: str) -> None:
        self.hashes = hashes = Hashes(user_id)
        self._memories: dict[str, set[str]] = defaultdict(set)
        self._messages: dict[str, set[int]] = defaultdict(set)
        self._sessions: dict[str, str] = {}
        for memory in (row for page in _pages(service, user_id, "memories") for row in page.all(Memory)):
            names = hashes.memory(memory)
            if memory.source != "system":  # only the owner can forget those, and then they are named
                names += [*bars_of(memory), *([hashes.key(memory.fact_key)] if memory.fact_key else ())]
            for name in names:
                self._memories[name].add(memory.id)
            self._sessions |= {hashes.conversation(s.session_id): s.session_id for s in memory.sources}
        for message in (row for page in _pages(service, user_id, "messages") for row in page.all(Message)):
            conversation = hashes.conversation(message.session_id)
            for name in (hashes.message(message.full_id), hashes.id(message.id), conversation):
                self._messages[name].add(message.position)
        sessions = service.database.get(_sql("sessions", user_id=user_id).reading(Rows.values))
        self._sessions |= {hashes.conversation(session_id): session_id for session_id in sessions}

    def find(self, write: Write, entry: Erasure) -> Found:
        """Without what was stored after the entry."""
        whole = {position for name in entry.names for position in self._messages.get(name, ())}
        pieces = defaultdict(list)
        for piece in entry.pieces:
            for position in self._messages.get(piece.message, ()):
                pieces[position].append(piece)
        stored = write.transaction.get(read_at(write.user_id, whole.union(pieces)))
        messages = [message for message in stored if message.created_at <= entry.at]
        located = ((m, self._locate(m, pieces[m.position])) for m in messages if m.position not in whole)
        cuts = [(message, spans) for message, spans in located if spans]

        named = {id for name in (*entry.names, *entry.bars) for id in self._memories.get(name, ())}
        sources = [(tie, spans) for message, spans in cuts for tie in message.ties if tie.kind == "source"]
        drawn = {tie.memory_id for tie, _ in sources}
        versions = write.memories.track(write.transaction.get(read_versions(write.user_id, list(named | drawn))))
        # The worker may have read a restored message before the replay came to it.
        from_pieces = {tie.memory_id for tie, spans in sources if any(overlaps(tie.span, span) for span in spans)}
        named |= {memory.id for memory in versions if memory.id in from_pieces and memory.created_at > entry.at}
        named -= {memory.id for memory in versions if is_from_after(memory, entry.at)}
        slots = {memory.slot for memory in versions if memory.id in named}
        earlier = with_earlier_versions([memory for memory in versions if memory.slot in slots], named)
        memories = {memory.id: memory for memory in earlier if not is_from_after(memory, entry.at)}

        session_id = next(filter(None, map(self._sessions.get, entry.names)), None)
        has_gone_on = any(m.session_id == session_id and m.created_at > entry.at for m in stored)
        return Found(
            memories=list(memories.values()),
            messages=[message for message in messages if message.position in whole],
            pieces=cuts,
            session_id=None if has_gone_on else session_id,
            sharing=[memory for memory in versions if memory.id in drawn and memory.id not in memories],
        )

    def _locate(self, message: Message, pieces: list[Piece]) -> list[Span]:
        def is_at(start: int, piece: Piece) -> bool:
            return self.hashes.text(message.full_id, message.content[start : start + piece.length]) == piece.text

        spans = []
        for piece in pieces:
            starts = [piece.start] if is_at(piece.start, piece) else range(len(message.content) - piece.length + 1)
            spans += [(start, start + piece.length) for start in starts if is_at(start, piece)]
        return merged(spans)


def is_from_after(memory: Memory, moment: datetime) -> bool:
    """Whether it was stored, or said again, since then. An extracted fact is as old as its message."""
    is_said_again = not memory.is_past and memory.last_observed_at > moment
    return is_said_again or (memory.observed_at if memory.source == "extracted" else memory.created_at) > moment


def _pages(service: Service, user_id: str, table: str) -> Iterator[Rows]:
    after = -1
    while page := service.database.get(_sql(table, user_id=user_id, after=after, limit=_PAGE).reading(Rows)):
        yield page
        after = Rows(page[-1:]).value()["position"]
