"""Where the user said what a fact quotes. A fact that cannot be found in their words is not stored."""

from itertools import pairwise

from fast_memory.records.rows import Message
from fast_memory.text.inflection import same_word
from fast_memory.text.phrases import Phrases, words_of
from fast_memory.text.sentences import is_question, sentences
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
