"""What a change to a memory means for the messages that state it: they share its restrictions, and its end."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime

from pydantic_core import to_json

from fast_memory.domain.mentions import Phrases, is_telling
from fast_memory.domain.records import Memory, Message, User, plain
from fast_memory.operations.indexing import BLOCK_SIZE
from fast_memory.sql import Rows, Statement, sql


def messages_with(user: User, phrases: Phrases) -> Statement:
    """Reads, through the index, every message that may mention one of the phrases."""
    last_block = user.next_position // BLOCK_SIZE
    return sql("messages.containing", user_id=user.user_id, last_block=last_block, terms=sorted(phrases.anchors))


def inherited_restrictions(
    read: Callable[[Statement], list[Rows]],
    user: User,
    changes: Sequence[tuple[Memory | None, Memory | None]],
    held: Iterable[Memory | None],
    now: datetime,
) -> Iterator[Statement]:
    """`held` is what the slots that were looked at now hold, changed or not."""
    current = {m.slot: m for m in (*held, *(after for _, after in changes)) if m and m.status == "active"}
    restrictions = []
    successors_sources: set[tuple[str, str]] = set()
    ending: dict[str, list[tuple[datetime, datetime]]] = defaultdict(list)  # value: said before, outdated from
    for before, after in changes:
        if after is None:
            if before and before.has_expired(now) and before.value is not None:
                ending[str(before.value)].append((before.expires_at or now, now))
            continue
        successor = current.get(after.slot) if after.is_past else None
        reworded = successor and after.value is not None and plain(successor.value) == plain(after.value)
        outdated_at = now if after.is_past else after.expires_at
        flagged = after.status == "flagged"
        newly = before is None or (before.is_past, before.expires_at) != (after.is_past, after.expires_at)
        # A message that also states the successor is not out of date. One that was judged before is not judged again.
        spared = _cited(successor) | _cited(None if newly else before)
        if flagged or after.sensitive or after.agent_id or outdated_at:
            rule = {"flagged": flagged, "sensitive": after.sensitive, "agent_id": after.agent_id}
            restrictions += [
                vars(s) | rule | {"outdated_at": None if (s.session_id, s.message_id) in spared else outdated_at}
                for s in after.sources
            ]
        if outdated_at and newly and after.value is not None and not (reworded or flagged):
            ended = (successor.observed_at if successor else after.last_observed_at) if after.is_past else outdated_at
            ending[str(after.value)].append((ended, outdated_at))
            successors_sources |= _cited(successor)

    if restrictions:
        yield sql("messages.restrict", user_id=user.user_id, rows=to_json(restrictions))
    if user.has_messages and (phrases := Phrases(filter(is_telling, ending))):
        outdated = defaultdict(list)
        for message in read(messages_with(user, phrases))[0].all(Message):
            mentioned = {value for _, _, value in phrases.find(message.content)}
            times = [since for value in mentioned for ended, since in ending[value] if message.created_at < ended]
            if times and (message.session_id, message.id) not in successors_sources:
                outdated[min(times)].append(message.position)
        for since, positions in outdated.items():
            yield sql("messages.outdate", user_id=user.user_id, at=since, positions=positions)


def _cited(memory: Memory | None) -> set[tuple[str, str]]:
    return {(source.session_id, source.message_id) for source in memory.sources} if memory else set()
