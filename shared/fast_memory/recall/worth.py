"""Leaves out the messages that would cost tokens and tell a model nothing new."""

import re
from itertools import pairwise

from fast_memory.mentions.view import GAP
from fast_memory.recall.candidates import Candidate, MemoryCandidate, MessageCandidate, facts_among, messages_among
from fast_memory.text.english import SMALL_TALK, TIME_WORDS, VAGUE_WORDS
from fast_memory.text.terms import terms

_SMALL_TALK = frozenset(terms(SMALL_TALK))
_FILLER = _SMALL_TALK.union(terms(VAGUE_WORDS), terms(TIME_WORDS))
_LONGEST_SMALL_TALK = 60  # characters
_SCRAP = re.compile(r"\W*[A-Za-zÀ-ÿ]{1,9}(?:\W+[a-zà-ÿ]{1,9})?\W*")
_PAST_WORDS_SHARE = 0.2  # of its score. An outdated message shows when a thing was said, so it may have spare room
_REWORDED_SHARE = 0.25  # of a message's words, which its facts may have put differently


def worth_showing(candidates: list[Candidate], query_terms: list[str]) -> list[Candidate]:
    """Best first. A fact takes the rank of a message that says no more, since the question may be in its words."""
    facts = {fact.row["id"]: fact for fact in facts_among(candidates)}
    replies = _after_a_match(messages_among(candidates))
    kept: list[Candidate] = []
    for item in candidates:
        if isinstance(item, MessageCandidate):
            if _is_small_talk(item.text, query_terms) or (item.position not in replies and _is_a_scrap(item)):
                continue
            stated = [facts[fact_id] for fact_id in item.states if fact_id in facts]
            if stated and not item.unextracted and _says_no_more(item, stated):
                for fact in stated:
                    _stand_in(fact, item)
                if not item.row["outdated_at"]:
                    continue
                item.rescore(item.score * _PAST_WORDS_SHARE, "source")
        kept.append(item)
    return sorted(kept, key=lambda item: -item.score)


def _is_small_talk(text: str, query_terms: list[str]) -> bool:
    """A bare "Yes" or "No" is not: it may be the answer."""
    said = set(terms(text)) if len(text) <= _LONGEST_SMALL_TALK else set()
    return not said.isdisjoint(_SMALL_TALK) and said <= _FILLER - {"yes"} and said.isdisjoint(query_terms)


def _is_a_scrap(message: MessageCandidate) -> bool:
    """A word or two that do not match, such as "Will do." or what is left of "ta. …", say nothing alone."""
    is_the_users_whole_message = message.row["role"] == "user" and GAP not in message.text
    return (
        not (message.relevant or message.unextracted or is_the_users_whole_message)
        and _SCRAP.fullmatch(message.text) is not None
    )


def _after_a_match(messages: list[MessageCandidate]) -> set[int]:
    """The positions of those that may answer a matching message, however briefly."""
    in_order = sorted(messages, key=lambda message: (message.row["session_id"], message.position))
    return {
        reply.position
        for asked, reply in pairwise(in_order)
        if asked.relevant and asked.row["session_id"] == reply.row["session_id"] and asked.head != reply.head
    }


def _says_no_more(message: MessageCandidate, facts: list[MemoryCandidate]) -> bool:
    known = {term for fact in facts for term in terms(f"{fact.text} {fact.row['key'] or ''}")}
    said = set(terms(message.row["content"])) - _FILLER
    new = said - known
    if not new:
        return True
    names_and_numbers = " ".join(word for word in message.row["content"].split()[1:] if not word.islower())
    return len(new) <= _REWORDED_SHARE * len(said) and new.isdisjoint(terms(names_and_numbers))


def _stand_in(fact: MemoryCandidate, message: MessageCandidate) -> None:
    if message.supports and message.score > fact.score:
        fact.rescore(message.score, "source")
    # A sensitive fact needs a match of its own, unless the sensitive words themselves were asked for.
    if message.relevant and (message.row["sensitive"] or not fact.row["sensitive"]):
        fact.relevant = True
