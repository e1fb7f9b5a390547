"""Works out what a forget must change besides its targets: the messages, quotes and summaries that repeat them."""

from collections import defaultdict
from dataclasses import dataclass, field

from pydantic_core import to_json

from fast_memory import replies
from fast_memory.domain.mentions import Cut, Phrases, blank, cut_quote, is_telling, telling_phrases
from fast_memory.domain.records import Memory, Message, Source
from fast_memory.operations.inheritance import messages_with
from fast_memory.operations.writer import Writer
from fast_memory.sql import Rows, sql

_FEWEST_ECHOED_BYTES = 16  # a reply that holds a shorter message, such as "good morning", is not quoting it

MessageName = tuple[str, str]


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


def name_of(message: Message) -> MessageName:
    return message.session_id, message.id


class _Traces:
    """The words to blank. A fact's value goes everywhere, its quote in its source, a message in the replies."""

    def __init__(self, plan: Plan) -> None:
        self.sources = [source for memory in plan.memories for source in memory.sources]
        self.values = Phrases(phrase for memory in plan.memories for phrase in telling_phrases(memory))
        said = (message.content for message in plan.messages if message.role == "user")
        self.echoes = Phrases(t for t in said if len(t.encode()) >= _FEWEST_ECHOED_BYTES and is_telling(t))
        quotes = defaultdict(list)
        for source in self.sources:
            quotes[source.session_id, source.message_id].append(source.quote)
        self._quotes = {name: Phrases(texts) for name, texts in quotes.items()}

    def cuts(self, name: MessageName, text: str) -> list[Cut]:
        return self.values.cuts(text) + (self._quotes[name].cuts(text) if name in self._quotes else [])


def follow_traces(writer: Writer, plan: Plan, quoted: list[Memory], summaries: Rows, session_id: str | None) -> None:
    """Adds to the plan. `quoted` is every memory that has a quote, and `session_id` a conversation that goes whole."""
    traces = _Traces(plan)
    touched = _touched_messages(writer, plan, traces)
    plan.blanked = [(message, blank(message.content, cuts)) for message, cuts in touched.values()]
    if plan.memories:
        plan.requoted = _requoted(plan, quoted, traces, touched)

    first_touched: dict[str, int] = {}
    for message in sorted(plan.messages + [message for message, _ in plan.blanked], key=lambda m: m.position):
        first_touched.setdefault(message.session_id, message.position)
    # Retention may have taken a message while its summary stayed.
    suspect = {session_id, *(source.session_id for source in traces.sources)}
    for row in summaries.values():
        covers = first_touched.get(row["session_id"], row["summary_through"] + 1) <= row["summary_through"]
        repeats = any(phrases.cuts(row["summary"]) for phrases in (traces.values, traces.echoes))
        if covers or repeats or row["session_id"] in suspect:
            plan.summaries.append(row["session_id"])


def _touched_messages(writer: Writer, plan: Plan, traces: _Traces) -> dict[MessageName, tuple[Message, list[Cut]]]:
    if not (writer.user.has_messages and (plan.memories or traces.echoes)):
        return {}
    sources, with_values, with_echoes = writer.read(
        sql("messages.by_ids", user_id=writer.user_id, rows=to_json(traces.sources)),
        messages_with(writer.user, traces.values),
        messages_with(writer.user, traces.echoes),
    )
    found = Rows(sources + with_values).all(Message) + [m for m in with_echoes.all(Message) if m.role == "assistant"]
    by_position, touched = {message.position: message for message in found}, {}
    for position in sorted(by_position.keys() - {message.position for message in plan.messages}):
        message = by_position[position]
        echoes = traces.echoes.cuts(message.content) if message.role == "assistant" else []
        if cuts := traces.cuts(name_of(message), message.content) + echoes:
            touched[name_of(message)] = message, cuts
    return touched


def _requoted(
    plan: Plan, quoted: list[Memory], traces: _Traces, touched: dict[MessageName, tuple[Message, list[Cut]]]
) -> list[Memory]:
    def cleaned(source: Source) -> Source:
        name, quote = (source.session_id, source.message_id), source.quote
        if name in touched:
            message, cuts = touched[name]
            quote = cut_quote(quote, message.content, cuts)
        quote = blank(quote, traces.cuts(name, quote))
        return source if quote == source.quote else source.but(quote=quote)

    doomed = {memory.id for memory in plan.memories}
    requoted = {memory.id: memory for memory in plan.requoted}
    for memory in ({m.id: m for m in quoted if m.id not in doomed} | requoted).values():
        sources = list(map(cleaned, memory.sources))
        quote = memory.quote and blank(memory.quote, traces.values.cuts(memory.quote))
        if sources != memory.sources or quote != memory.quote:
            requoted[memory.id] = memory.but(sources=sources, quote=sources[0].quote if sources else quote)
    return list(requoted.values())
