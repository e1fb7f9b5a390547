"""Works out what a forget must change besides its targets: the messages, quotes and summaries that repeat them."""

from collections import defaultdict

from fast_memory.adapters.statements import Read, SqlFile
from fast_memory.forget.plan import Plan
from fast_memory.mentions.inheritance import read_messages_with
from fast_memory.mentions.telling import is_telling, telling_phrases
from fast_memory.records.rows import Memory, Message, MessageName, Record, Source
from fast_memory.store.messages import read_messages
from fast_memory.store.write import Write
from fast_memory.text.phrases import Cut, Phrases, blank, cut_quote

_sql = SqlFile(__file__)
_FEWEST_ECHOED_BYTES = 16  # a reply that holds a shorter message, such as "good morning", is not quoting it


class Summary(Record):
    session_id: str
    summary: str
    summary_through: int


def read_quoted(user_id: str) -> Read[list[Memory]]:
    return _sql("quoted", user_id=user_id).all(Memory)


def read_summaries(user_id: str) -> Read[list[Summary]]:
    return _sql("summaries", user_id=user_id).all(Summary)


class _Words:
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


def plan_redaction(
    write: Write, plan: Plan, quoted: list[Memory], summaries: list[Summary], session_id: str | None
) -> None:
    """Adds to the plan. `quoted` is every memory that has a quote, and `session_id` a conversation that goes whole."""
    words = _Words(plan)
    touched = _touched_messages(write, plan, words)
    plan.blanked = [(message, blank(message.content, cuts)) for message, cuts in touched.values()]
    if plan.memories:
        plan.requoted = _requoted(plan, quoted, words, touched)

    first_touched: dict[str, int] = {}
    for message in sorted(plan.messages + [message for message, _ in plan.blanked], key=lambda m: m.position):
        first_touched.setdefault(message.session_id, message.position)
    # Retention may have taken a message while its summary stayed.
    suspect = {session_id, *(source.session_id for source in words.sources)}
    for row in summaries:
        covers = first_touched.get(row.session_id, row.summary_through + 1) <= row.summary_through
        repeats = any(phrases.cuts(row.summary) for phrases in (words.values, words.echoes))
        if covers or repeats or row.session_id in suspect:
            plan.summaries.append(row.session_id)


def _touched_messages(write: Write, plan: Plan, words: _Words) -> dict[MessageName, tuple[Message, list[Cut]]]:
    if not (write.user.has_messages and (plan.memories or words.echoes)):
        return {}
    sources = read_messages(write.user_id, (source.message_name for source in words.sources))
    with_values, with_echoes = (
        read_messages_with(write.user, words.values),
        read_messages_with(write.user, words.echoes),
    )
    write.transaction.run(sources, with_values, with_echoes)
    found = sources.result + with_values.result + [m for m in with_echoes.result if m.role == "assistant"]
    by_position, touched = {message.position: message for message in found}, {}
    for position in sorted(by_position.keys() - {message.position for message in plan.messages}):
        message = by_position[position]
        echoes = words.echoes.cuts(message.content) if message.role == "assistant" else []
        if cuts := words.cuts(message.full_id, message.content) + echoes:
            touched[message.full_id] = message, cuts
    return touched


def _requoted(
    plan: Plan, quoted: list[Memory], words: _Words, touched: dict[MessageName, tuple[Message, list[Cut]]]
) -> list[Memory]:
    def cleaned(source: Source) -> Source:
        name, quote = (source.session_id, source.message_id), source.quote
        if name in touched:
            message, cuts = touched[name]
            quote = cut_quote(quote, message.content, cuts)
        quote = blank(quote, words.cuts(name, quote))
        return source if quote == source.quote else source.but(quote=quote)

    doomed = {memory.id for memory in plan.memories}
    requoted = {memory.id: memory for memory in plan.requoted}
    for memory in ({m.id: m for m in quoted if m.id not in doomed} | requoted).values():
        sources = list(map(cleaned, memory.sources))
        quote = memory.quote and blank(memory.quote, words.values.cuts(memory.quote))
        if sources != memory.sources or quote != memory.quote:
            requoted[memory.id] = memory.but(sources=sources, quote=sources[0].quote if sources else quote)
    return list(requoted.values())
