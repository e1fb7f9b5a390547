"""What a change to a memory means for the messages that state it: they share its restrictions, and its end."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from pydantic_core import to_json

from fast_memory.adapters.postgres import Transaction
from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.mentions.telling import is_telling
from fast_memory.records.rows import BLOCK_SIZE, Memory, Message, Source, User
from fast_memory.records.times import utc_now
from fast_memory.text.comparing import plain
from fast_memory.text.phrases import Phrases

MemoryChange = tuple[Memory | None, Memory | None]  # before and after

_sql = SqlFile(__file__)
_JUST_NOW = timedelta(seconds=1)


def read_messages_with(user: User, phrases: Phrases) -> Read[list[Message]]:
    """Through the index, every message that may mention one of the phrases."""
    last_block = user.next_position // BLOCK_SIZE
    return _sql("containing", user_id=user.user_id, last_block=last_block, terms=sorted(phrases.anchors)).all(Message)


def restrict_messages(
    user_id: str, sources: list[Source], *, sensitive: bool, agent_id: str | None = None
) -> Statement:
    """For messages other than a saved memory's own sources, which inherit from it by themselves."""
    rows = [vars(source) | {"sensitive": sensitive, "flagged": False, "agent_id": agent_id} for source in sources]
    return _sql("restrict", user_id=user_id, rows=to_json(rows))


def release_message(user_id: str, source: Source) -> Statement:
    return _sql("release", user_id=user_id, session_id=source.session_id, message_id=source.message_id)


def inherited_restrictions(
    transaction: Transaction,
    user: User,
    changes: Sequence[MemoryChange],
    held: Iterable[Memory],
    now: datetime,
) -> Iterator[Statement]:
    """`held` is every memory that the write has looked at, as it now stands."""
    current = {memory.slot: memory for memory in held if memory.status == "active"}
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
        yield _sql("restrict", user_id=user.user_id, rows=to_json(restrictions))
    if user.has_messages and (phrases := Phrases(filter(is_telling, ending))):
        outdated = defaultdict(list)
        for message in transaction.get(read_messages_with(user, phrases)):
            mentioned = {value for _, _, value in phrases.find(message.content)}
            times = [since for value in mentioned for ended, since in ending[value] if message.created_at < ended]
            if times and (message.session_id, message.id) not in successors_sources:
                outdated[min(times)].append(message.position)
        for since, positions in outdated.items():
            yield _sql("outdate", user_id=user.user_id, at=since, positions=positions)


def _cited(memory: Memory | None) -> set[tuple[str, str]]:
    return {(source.session_id, source.message_id) for source in memory.sources} if memory else set()


class EndingValues:
    def __init__(self, rows: Rows) -> None:
        self._ends_at = {value: datetime.fromisoformat(at) for value, at in rows.values()}
        self._phrases = Phrases(filter(is_telling, self._ends_at))

    def mark(self, message: Message) -> Message:
        """A message is outdated from when the first value that it states ends."""
        if message.outdated_at or not self._phrases:
            return message
        ends = (self._ends_at[value] for *_, value in self._phrases.find(message.content))
        first = min((end for end in ends if message.created_at < end), default=None)
        return message.but(outdated_at=first) if first else message


def read_ending_values(user_id: str, messages: list[Message]) -> Read[EndingValues]:
    """The values that will expire and, if these messages are old, those that have been replaced since."""
    now = utc_now()
    earliest = min((message.created_at for message in messages), default=now)
    return _sql("ending", user_id=user_id, since=earliest if earliest < now - _JUST_NOW else None).reading(EndingValues)
