"""Where in a message a fact's quote stands."""

import re
from collections.abc import Iterable, Sequence

from fast_memory.mentions.responses import FILLERS
from fast_memory.mentions.wording import Wording
from fast_memory.records.rows import Message
from fast_memory.text.persons import is_grammar, person_at
from fast_memory.text.phrases import Phrases
from fast_memory.text.sentences import Span, clauses, merged, overlaps, sentences, trimmed, without
from fast_memory.text.terms import spans, terms

_TERMS_OF_NEWS = 3


def find_quote(quote: str, message: str) -> list[Span]:
    if found := Phrases([quote]).cuts(message):
        whole = message.find(quote.strip())
        return [*found, (whole, whole + len(quote.strip()))] if whole >= 0 else found
    return [match.span() for match in re.finditer(re.escape(quote.strip()), message)] if quote.strip() else []


def source_spans(wording: Wording, message: Message, other_quotes: Sequence[str]) -> list[Span]:
    """`other_quotes` are those of the other facts that were drawn from the message."""
    quotes = {source.quote for source in wording.fact.sources if source.message_name == message.full_id}
    found = merged(span for quote in quotes for span in find_quote(quote, message.content))
    if not found:
        return []
    others = (span for quote in set(other_quotes) - quotes for span in find_quote(quote, message.content))
    return _widened(wording, message.content, found, others)


def _widened(wording: Wording, text: str, quotes: list[Span], other_quotes: Iterable[Span]) -> list[Span]:
    """Each quote with the rest of its clauses, up to any words that tell something of their own."""
    whole = [clause for sentence in sentences(text) for clause in clauses(text, sentence)]
    touched = [clause for clause in whole if any(overlaps(clause, quote) for quote in quotes)]
    rest = without(touched, [*quotes, *other_quotes])
    pieces = merged([*quotes, *(span for span in rest if not _tells_more(wording, text[slice(*span)]))])
    return [trimmed(text, *piece) for piece in pieces if any(overlaps(piece, quote) for quote in quotes)]


def _tells_more(wording: Wording, rest: str) -> bool:
    """As "with my son who has a nut allergy" does: it has a person and words that the fact does not."""
    news = {term for term in terms(rest) if not is_grammar(term)} - wording.own_words - wording.names - FILLERS
    return len(news) >= _TERMS_OF_NEWS and any(person_at(rest, word) for word in spans(rest))
