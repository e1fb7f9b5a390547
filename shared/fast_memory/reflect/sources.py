"""What an extraction means for the messages that it read, beyond the ties of the facts that it stored."""

from collections import defaultdict
from itertools import product

from fast_memory.adapters.statements import SqlFile
from fast_memory.facts.resolution import FORGOTTEN, Decision
from fast_memory.facts.slots import Proposed
from fast_memory.mentions.finding import as_tie
from fast_memory.mentions.reads import read_around
from fast_memory.mentions.searching import ties_near_sources
from fast_memory.mentions.view import blanked
from fast_memory.records.ids import new_id
from fast_memory.records.rows import Memory, Message
from fast_memory.records.scope import Scope
from fast_memory.records.ties import DOUBTFUL
from fast_memory.reflect.echoes import Echoes
from fast_memory.store.memories import read_memories
from fast_memory.store.write import Write
from fast_memory.text.terms import terms

_sql = SqlFile(__file__)


def tidy_sources(
    write: Write, batch: list[Message], echoes: Echoes, checked: Proposed, decisions: list[Decision]
) -> Write:
    """Returns the write to go on with."""
    if positions := [message.position for message in only_restating(batch, decisions)]:
        write.add(_sql("hide_passages", user_id=write.user_id, positions=positions, now=write.now))
        write.index.changed.update(positions)
    unwanted, drops_sensitive = [], write.service.profile.sensitive == "drop"
    for item, decision in zip(checked, decisions, strict=True):
        proposed = item.proposed if isinstance(item, Decision) else item.memory
        if not isinstance(proposed, Memory):
            continue
        if decision.reason == FORGOTTEN or (proposed.sensitive and drops_sensitive):
            unwanted.append(proposed)
            continue
        holders = [write.memories.changed.get(decision.memory.id, decision.memory)] if decision.memory else []
        if proposed.sensitive and not (decision.memory and decision.memory.sensitive):
            holders.append(unstored := proposed.but(id=new_id()))
            write.ties.find_afresh(unstored)  # it is sensitive whether or not a fact came of it
        for holder, (message, kind, span) in product(filter(None, holders), echoes.of_new(proposed)):
            write.ties.add(message, as_tie(holder, kind, span))
    _tie_to_known_facts(write, echoes)
    return _without(write.flushed(), unwanted, echoes) if unwanted else write


def _tie_to_known_facts(write: Write, echoes: Echoes) -> None:
    """They are read again, since one may have been restricted or replaced during the model's call."""
    if not (pointed_out := list(echoes.of_known())):
        return
    stored = write.transaction.get(read_memories(Scope.everything(write.user_id), [fact.id for fact, _ in pointed_out]))
    current = {fact.id: fact for fact in stored} | write.memories.changed
    for shown, (message, kind, span) in pointed_out:
        if fact := current.get(shown.id):
            write.ties.add(message, as_tie(fact, kind, span))


def _without(write: Write, facts: list[Memory], echoes: Echoes) -> Write:
    """Blanks the sentences that state or echo these facts, which are not kept."""
    names = {source.message_name for fact in facts for source in fact.sources}
    pointed_out = [echo for fact in facts for echo in echoes.of_new(fact)]
    names |= {message.full_id for message, *_ in pointed_out}
    cuts = defaultdict(list)
    messages = write.transaction.get(read_around(write.user_id, names))
    for message, tie in ties_near_sources(facts, messages):
        if tie.kind not in DOUBTFUL:
            cuts[message.position].append(tie.span)
    for message, _, span in pointed_out:
        cuts[message.position].append(span)
    for message in messages:
        if message.position in cuts:
            write.messages.rewrite(blanked(message, cuts[message.position]))
    return write


def only_restating(messages: list[Message], decisions: list[Decision]) -> list[Message]:
    """The messages that say nothing but what was known. As episodes they would change the context and add nothing."""
    known = [decision.memory for decision in decisions if decision.outcome == "unchanged" and decision.memory]
    news = {
        source.message_id
        for decision in decisions
        if decision.outcome != "unchanged" and decision.memory
        for source in decision.memory.sources
    }
    said: dict[str, set[str]] = defaultdict(set)
    for memory in known:
        # Its first quote vouches for a later message, but not for its own.
        stored = set(terms(f"{memory.content} {memory.key} {memory.value}"))
        for place, source in enumerate(memory.sources):
            said[source.message_id] |= stored.union(terms(memory.sources[0].quote) if place else ())
    return [m for m in messages if m.id in said and m.id not in news and said[m.id].issuperset(terms(m.content))]
