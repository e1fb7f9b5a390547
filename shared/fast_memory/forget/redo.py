"""Does one entry of the erasure log again. Nothing that was stored after the entry is touched."""

from collections.abc import Iterable
from contextlib import suppress

from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.conversations.forgotten_keys import add_bars
from fast_memory.errors import NoSuchUser
from fast_memory.facts.review import read_to_be_erased, restore
from fast_memory.forget.erase import erase, next_generation
from fast_memory.forget.forget import carry_out
from fast_memory.forget.in_conversation import hide_fact, stand_in
from fast_memory.forget.lookup import Found, is_from_after
from fast_memory.forget.plan import Plan
from fast_memory.forget.redaction import plan_redaction
from fast_memory.forget.targets import add_facts_drawn_from_messages
from fast_memory.mentions.finding import as_tie
from fast_memory.mentions.view import blanked
from fast_memory.records.caller import Caller
from fast_memory.records.erasures import Erasure, Hashes
from fast_memory.records.rows import Memory, Message
from fast_memory.service import Service
from fast_memory.store.responses import drop_response_texts
from fast_memory.store.write import Write, changing
from fast_memory.text.phrases import cut_quote
from fast_memory.text.sentences import merged

_sql = SqlFile(__file__)
_BATCH = 1_000


def forget_again(write: Write, entry: Erasure, found: Found) -> None:
    plan = Plan(memories=found.memories, messages=found.messages, session_id=found.session_id)
    if plan.messages or plan.session_id:
        add_facts_drawn_from_messages(write, plan)
    plan_redaction(write, plan)
    # The facts may be younger than the backup, and then only the log knows their sentences.
    cuts = {m.full_id: (m, plan.cuts[m.full_id]) for m, _ in plan.blanked if m.created_at <= entry.at}
    for message, spans in found.pieces:
        _, planned = cuts.get(message.full_id, (message, []))
        cuts[message.full_id] = message, merged([*planned, *spans])
    plan.blanked = [(message, blanked(message, spans)) for message, spans in cuts.values()]
    plan.summaries = list({*plan.summaries, *_summarised(write, (message for message, _ in found.pieces))})
    for memory in found.sharing:
        if memory.id not in plan.memory_ids:
            plan.requoted[memory.id] = _without_pieces(plan.requoted.get(memory.id, memory), found)

    write.now = entry.at  # so that the bars stop no later message
    write.add(drop_response_texts(write.user_id))  # in this backup, a tool's result may be all that holds it
    if entry.bars:
        write.add(add_bars(write.user_id, entry.bars, entry.at))
    carry_out(write, plan)


def hide_again(write: Write, entry: Erasure, found: Found) -> None:
    assert entry.erase_at
    hidden = [hide_fact(write, fact, entry.erase_at) for fact in found.memories]
    if found.pieces:
        first, spans = found.pieces[0]
        holder = next((fact for fact in hidden if not fact.is_past), None)
        holder = holder or stand_in(write, first, spans[0], entry.erase_at, id=entry.id)
        for message, spans in found.pieces:
            for span in spans:
                write.ties.add(message, as_tie(holder, "request", span))
    write.commit()


def restore_again(service: Service, user_id: str, entry: Erasure) -> bool:
    """Whether the backup had it hidden still."""
    assert entry.erase_at
    hidden = read_to_be_erased(user_id, entry.erase_at)
    with suppress(NoSuchUser), changing(service, user_id, hidden) as write:
        for memory in write.memories.track(hidden.result):
            if not memory.is_past and Hashes(user_id).id(memory.id) in entry.settles:
                restore(write, memory, {})
                write.commit()
                return True
    return False


def erase_again(service: Service, user_id: str, entry: Erasure) -> None:
    which = {"user_id": user_id, "at": entry.at, "keeps_system": entry.keeps_system}
    if not service.database.get(_sql("has_come_back", **which).reading(Rows.value)):
        erase(service, Caller(user_id, "user" if entry.keeps_system else "service"), dry_run=False, is_replay=True)
        return
    after = -1
    while True:
        memories = _sql("memories", **which, after=after, limit=_BATCH).all(Memory)
        messages = _sql("messages", **which, limit=_BATCH).all(Message)
        with changing(service, user_id, memories, messages) as write:
            if not (memories.result or messages.result):
                write.add(_sql("drop_summaries", user_id=user_id), next_generation(write.user), visible=True)
                write.commit()
                return
            after = max((memory.position for memory in memories.result), default=after)
            older = [memory for memory in write.memories.track(memories.result) if not is_from_after(memory, entry.at)]
            plan = Plan(memories=older, messages=messages.result)
            add_facts_drawn_from_messages(write, plan)
            write.now = entry.at
            carry_out(write, plan)


def _summarised(write: Write, messages: Iterable[Message]) -> list[str]:
    sessions = list({message.session_id for message in messages})
    return write.transaction.get(_sql("summarised", user_id=write.user_id, session_ids=sessions).reading(Rows.values))


def _without_pieces(memory: Memory, found: Found) -> Memory:
    cuts = {message.full_id: (message.content, spans) for message, spans in found.pieces}
    sources = [
        source.but(quote=cut_quote(source.quote, *cuts[source.message_name])) if source.message_name in cuts else source
        for source in memory.sources
    ]
    return memory.but(sources=sources, quote=sources[0].quote if sources else memory.quote)
