"""Where the user said what a fact quotes. A fact that cannot be found in their words is not stored."""

from itertools import pairwise
from typing import Any

from fast_memory.mentions.sources import find_quote
from fast_memory.mentions.wording import Wording
from fast_memory.records.rows import Memory, Message
from fast_memory.text.inflection import same_word
from fast_memory.text.phrases import Phrases, words_of
from fast_memory.text.sentences import clauses, is_question, overlaps, sentences
from fast_memory.text.terms import terms

_SHORT_ANSWER_TERMS = 2


def find_statements(quote: str, fact_text: str, messages: list[Message]) -> list[tuple[Message, str]]:
    """The messages, each with the quote as it spells it. First is the one that says least else, then the latest."""
    phrase, about = Phrases([quote]), set(terms(fact_text))
    said, answering = [], []
    for before, message in pairwise([None, *messages]):
        if message and message.role == "user" and (found := next(phrase.find(message.content), None)):
            start, end, _ = found
            said.append((message, quote if quote in message.content else message.content[start:end]))
            if before and _answers(before, message.content[:start], about):
                answering.append(said[-1])
    # A lone "yes" is in many messages. It supports only what the question before it asked about.
    if len(terms(quote)) <= _SHORT_ANSWER_TERMS and (answering or about.isdisjoint(terms(quote))):
        said = answering or (said if len(words_of(quote)) > 1 else [])
    return sorted(said, key=lambda found: (len(words_of(found[0].content)), -found[0].position))


def _answers(question: Message, said_first: str, about: set[str]) -> bool:
    if question.role != "assistant" or len(terms(said_first)) > _SHORT_ANSWER_TERMS:
        return False
    has_a_question = any(is_question(question.content[start:end]) for start, end in sentences(question.content))
    return has_a_question and any(same_word(asked, word) for asked in set(terms(question.content)) for word in about)


def own_part(fact: Memory, others: list[Memory]) -> Memory:
    """Where its quote also holds another fact, only the clauses with its own value.

    A quote is shown with its fact, so it must not carry a second one that is later restricted or forgotten.
    """
    stated_in = {source.message_name for source in fact.sources}
    neighbours = [other for other in others if other is not fact and other.sources[0].message_name in stated_in]
    if not neighbours:
        return fact
    quote, wording = fact.quote or "", Wording(fact)
    foreign = [Wording(other) for other in neighbours if not wording.is_in(f"{other.content} {other.value}")]
    parts = [part for sentence in sentences(quote) for part in clauses(quote, sentence)]
    own = [part for part in parts if wording.is_in(quote[slice(*part)])]
    narrowed = quote[own[0][0] : own[-1][1]] if own else quote
    if not any(other.is_in(quote) and not other.is_in(narrowed) for other in foreign):
        return fact
    sources = [source.but(quote=narrowed) if source.quote == quote else source for source in fact.sources]
    return fact.but(quote=narrowed, sources=sources)


def restrictions_on(quote: str, message: Message) -> dict[str, Any]:
    """Of a memory that these same words state already. What is drawn from them again is no less restricted."""
    quoted = find_quote(quote, message.content) if message.ties else []
    stating = [tie for tie in message.ties if tie.kind == "source" and any(overlaps(tie.span, q) for q in quoted)]
    agent_id = next((tie.agent_id for tie in stating if tie.agent_id), None)
    found = {"agent_id": agent_id, "sensitive": any(tie.sensitive for tie in stating)}
    return {name: value for name, value in found.items() if value}
