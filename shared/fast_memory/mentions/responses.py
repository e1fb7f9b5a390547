"""The sentences by which a reply responds to a fact that it was just told, without naming its value."""

from collections.abc import Iterator

from fast_memory.mentions.wording import Wording
from fast_memory.records.rows import Message
from fast_memory.records.ties import Tie
from fast_memory.text.inflection import same_word
from fast_memory.text.persons import is_grammar, is_possessive, person_at
from fast_memory.text.sentences import Span, is_question, overlaps, sentences, without
from fast_memory.text.terms import spans, terms

FILLERS = frozenset(terms("now still currently actually yes ok okay noted got sure right"))
_COURTESIES = frozenset(terms("help question course glad happy hello hi thanks welcome"))
_FEELINGS = frozenset(terms("sorry congratulations congrats siento enhorabuena leid glückwunsch désolé жаль"))
_FEWEST_TERMS = 2


def responses(wording: Wording, told: Message, ties: list[Tie], reply: Message, tied: list[Span]) -> Iterator[Span]:
    """`ties` are the fact's in the user's message, and `tied` what is already known of the reply."""
    source = [tie.span for tie in ties]
    facts_words = _words(told.content, source) | wording.names
    other_words = _words(told.content, without([(0, len(told.content))], source))
    whole, unrelated = sentences(reply.content), other_words - wording.names
    for span in whole:
        said = reply.content[slice(*span)]
        words = _words(reply.content, [span])
        if is_question(said):  # it may well turn to something new
            continue
        if any(overlaps(span, known) for known in tied) or words & unrelated or _shared(words, unrelated):
            continue
        taken_up = _shared(words, facts_words)
        names_it = any(map(wording.is_like_a_value_word, words)) or not wording.names.isdisjoint(taken_up - other_words)
        # A reply opens by responding to the news, often in other words: "I'm sorry your marriage is ending".
        opens = span == whole[0] and not tied and len(words) >= _FEWEST_TERMS
        # If the user also said something else, another sentence has to be left to answer that.
        reacts = opens and len(whole) > 1 and (_is_personal(wording, said) or _shows_feeling(said, told))
        if names_it or len(taken_up) >= _FEWEST_TERMS or (opens and not other_words) or reacts:
            yield span


def _is_personal(wording: Wording, opening: str) -> bool:
    persons = [(person_at(opening, word), opening[word[0] : word[1]]) for word in spans(opening)]
    if wording.fact.subject:
        return any(person == "third" or word.lower() in wording.names for person, word in persons)
    return any(person == "listener" and is_possessive(word) for person, word in persons)  # "you" opens many an answer


def _shows_feeling(opening: str, told: Message) -> bool:
    words = set(terms(opening))
    has_asked = any(is_question(told.content[slice(*span)]) for span in sentences(told.content))
    has_feeling = (opening.endswith(("!", "！")) and not has_asked) or not words.isdisjoint(_FEELINGS)
    return has_feeling and words.isdisjoint(_COURTESIES)


def _words(text: str, stretches: list[Span]) -> set[str]:
    found = (term for start, end in stretches for term in terms(text[start:end]))
    return {term for term in found if not is_grammar(term)} - FILLERS


def _shared(words: set[str], others: set[str]) -> set[str]:
    return {word for word in words if any(same_word(word, other) for other in others)}
