"""What each way of forgetting puts in the erasure log: enough to find the same things in any earlier backup."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from fast_memory import deadline, observability
from fast_memory.adapters.statements import SqlFile
from fast_memory.conversations.forgotten_keys import bars_against
from fast_memory.errors import ErasureLogUnavailable
from fast_memory.facts.review import read_to_be_erased
from fast_memory.forget.plan import Plan
from fast_memory.mentions.reads import read_tied
from fast_memory.records.erasures import Erasure, Hashes, Piece
from fast_memory.records.rows import Memory, Message
from fast_memory.records.ties import DOUBTFUL
from fast_memory.service import Service
from fast_memory.store.erasures import log_erasure, move_to_log, read_is_waiting
from fast_memory.store.write import Write
from fast_memory.text.sentences import Span

_across_users = SqlFile(__file__, "across_users")
_BATCH = 100
_SECONDS_FOR_AN_ENTRY = 3


def log_forget(write: Write, plan: Plan) -> None:
    if write.service.erasure_log is None or not (plan.changes_anything or _could_change_a_backup(write, plan)):
        return
    hashes = Hashes(write.user_id)
    names = [*_names(hashes, plan.memories), *map(hashes.id, plan.other_ids), *map(hashes.key, plan.fact_keys)]
    if plan.session_id:
        names.append(hashes.conversation(plan.session_id))
    names += [hashes.message(message.full_id) for message in plan.messages if message.session_id != plan.session_id]
    pieces = [piece for message, _ in plan.blanked for piece in _pieces(hashes, message, plan.cuts[message.full_id])]
    stored = {*plan.cuts, *(message.full_id for message in plan.messages)}
    sources = (source for memory in plan.memories for source in memory.sources)
    pieces += [hashes.piece(s.message_name, s.quote) for s in sources if s.quote and s.message_name not in stored]
    log_erasure(
        write,
        kind="forget",
        at=max([write.now, *(memory.last_observed_at for memory in plan.memories)]),  # another clock may be ahead
        names=names,
        pieces=pieces,
        bars=bars_against(plan.fact_keys, plan.facts) if write.user.has_messages else [],
        settles=[hashes.id(memory.id) for memory in plan.memories if memory.erase_at and not memory.is_past],
    )


def log_hidden(write: Write, erase_at: datetime) -> Write:
    """An entry for each item of the review list, since each can be restored alone. Returns the write to go on with."""
    if write.service.erasure_log is None:
        return write
    write, hashes = write.flushed(), Hashes(write.user_id)
    hidden = write.transaction.get(read_to_be_erased(write.user_id, erase_at))
    messages = write.transaction.get(read_tied(write.user_id, [memory.id for memory in hidden]))
    current = [memory for memory in hidden if not memory.is_past]
    holders = {memory.fact_key: memory.id for memory in current if memory.key}
    items = defaultdict(list)
    for memory in hidden:
        items[holders.get(memory.fact_key, current[0].id) if memory.is_past else memory.id].append(memory)
    for versions in items.values():
        ids, pieces = {memory.id for memory in versions}, []
        for message in messages:
            spans = {tie.span for tie in message.ties if tie.memory_id in ids and tie.kind not in DOUBTFUL}
            pieces += _pieces(hashes, message, spans)
        log_erasure(write, kind="hide", names=_names(hashes, versions), pieces=pieces, erase_at=erase_at)
    return write


def catch_up_log(service: Service) -> bool:
    """Sends the entries that the log has missed. False if some are left."""
    if service.erasure_log is None:
        return True
    try:
        while waiting := service.database.get(_across_users("unlogged", limit=_BATCH).all(Erasure)):
            for entry in waiting:
                if deadline.remaining() < _SECONDS_FOR_AN_ENTRY:
                    return False
                move_to_log(service, entry)
        service.erasure_log.drop_expired()
    except ErasureLogUnavailable as error:
        observability.note(erasure_log_error=str(error))
        observability.count("Degraded")
        return False
    return True


def _could_change_a_backup(write: Write, plan: Plan) -> bool:
    """For a forget that found nothing: retention may have taken it first, or a waiting message may state its key."""
    if any(vars(write.service.profile.retention).values()):
        return True
    return bool(plan.fact_keys and write.user.has_messages and write.transaction.get(read_is_waiting(write.user_id)))


def _names(hashes: Hashes, memories: Iterable[Memory]) -> list[str]:
    return [name for memory in memories for name in hashes.memory(memory)]


def _pieces(hashes: Hashes, message: Message, spans: Iterable[Span]) -> list[Piece]:
    return [hashes.piece(message.full_id, message.content[start:end], start) for start, end in spans]
