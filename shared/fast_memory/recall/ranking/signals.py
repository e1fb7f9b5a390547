"""The evidence that a passage is worth recalling. Each signal runs from 0 to about 1; scoring.py weighs them."""

from dataclasses import dataclass

import numpy as np

from fast_memory.recall.ranking.corpus import Array, Corpus
from fast_memory.recall.ranking.dialogue import MOSTLY_A_QUESTION, Dialogue
from fast_memory.recall.ranking.query import DAY, Query
from fast_memory.recall.ranking.words import Words, inverse_frequency, shares, weighted
from fast_memory.store.index.passages import (
    ASSISTANT,
    LIKING,
    NAMES,
    PERSONAL,
    PROMISE,
    RULE,
    SENSITIVE,
    SIZE_UNIT,
    TELLS_TIME,
    speaker_hash,
)

HALF_LIFE_DAYS = 30
_WORDS_IN_REPLY = 0.7  # beside the meaning of its question
_OWN_IN_A_MONOLOGUE = np.float32(0.8)  # how far a note's own words replace those around it
_RULE_UNASKED = 0.8  # a rule on how to answer applies to any question, if less surely than to a request
_LAST_TIME_BESIDE_A_SUBJECT = 0.2  # people say "last time" of any earlier one
_DATED_NEWS = 0.2  # beside a date where the query asks when
_INSTANCE = 0.1  # in closeness: an instance is further from the name of its kind than a match usually is
_KIND_WORTH = 0.5  # of "hobbies" in "What are my hobbies?", which the answer need not hold
_FULL_LENGTH = 25  # terms
_UNSPACED_BYTES, _SPACED_BYTES = 3, 4.5  # for a term: at most, and at least
_WORDS_AN_UNSPACED_TERM = 0.2
_FEW_TERMS = 6  # a short memory has so many with those of its key, which its size leaves out


@dataclass(slots=True)
class Evidence:
    """For each memory, or for each passage of the messages."""

    signals: dict[str, Array]
    matches: Array  # related to the query by its own words
    called_for: Array | bool = False  # of a period or a kind that the query asks about
    beside_a_match: Array | bool = False  # in a conversation that has one
    second_hand: Array | bool = False  # the assistant's words, where the query is not after them

    def add_time(self, query: Query, traits: Array) -> None:
        self.signals["recency"] = _recency(query, traits)
        if query.periods:
            self.signals["time"], self.called_for = _time(query, traits)
            if not query.has_subject:  # "What did I say yesterday?" asks for all of that day
                self.matches = self.matches | self.called_for


def memory_evidence(query: Query, corpus: Corpus, words: Words) -> Evidence:
    split = corpus.memories
    traits, matches = corpus.traits[:split], words.matches[:split]
    signals = {
        "words": weighted(shares(words.rarity), words.holds[:, :split]) * _brevity(_lengths_in_words(traits)),
        "importance": traits["share"] * np.float32(0.01),
    }
    if (related := words.related(words.rarity)) is not None:
        signals["related"] = related[:split]
    if query.asks_advice and not query.by_meaning:  # with no word in common, a preference is the best guess
        signals["standing"] = traits["flags"] & LIKING > 0
    if not query.has_subject and len(query.terms) > 1:  # small talk, such as "good morning"
        matches = matches & (traits["flags"] & SENSITIVE == 0)
    evidence = Evidence(signals, matches)
    evidence.add_time(query, traits)
    return evidence


def message_evidence(query: Query, corpus: Corpus, words: Words, closeness: Array | None) -> Evidence:
    """`closeness` is the messages' in meaning, if that is known."""
    traits, matches = corpus.traits[corpus.memories :], words.matches[corpus.memories :]
    dialogue, flags, lengths = Dialogue(traits), traits["flags"].copy(), _lengths_in_words(traits)
    signals = {
        "substance": np.minimum(lengths, _FULL_LENGTH) * np.float32(1 / _FULL_LENGTH),
        "statement": traits["share"] * np.float32(0.01),
        "personal": flags & PERSONAL > 0,
        "opening": dialogue.opens,
    }
    evidence = Evidence(signals, matches)
    evidence.add_time(query, traits)
    evidence.beside_a_match = np.logical_or.reduceat(matches, dialogue.starts)[dialogue.conversation]
    _add_what_is_asked_for(evidence, query, flags, dialogue)

    rarity = words.rarity.copy()
    if named := _speakers_named(query, traits):
        signals["speaker"] = np.logical_or.reduce(list(named.values()))
        evidence.second_hand &= ~signals["speaker"]
        if not query.asks_advice:  # between people, "Never give up!" is no rule
            del signals["standing"]
        # People say each other's names, so the word would point at everyone but the one who is meant.
        rarity[list(named)] = 0
        if not rarity.any():
            evidence.matches = evidence.matches | signals["speaker"]

    if (related := words.related(rarity)) is not None:
        signals["related"] = related[corpus.memories :]
        evidence.beside_a_match = evidence.beside_a_match | (signals["related"] > 0)
    if closeness is not None:
        signals["surroundings"] = dialogue.around(closeness)
        signals["reply"] = dialogue.of_its_question(closeness)
    parts = shares(rarity)
    if query.kinds:
        is_a_kind = np.array([term in query.kinds for term in query.terms], bool)
        parts[is_a_kind] *= _KIND_WORTH
        _prefer_instances(evidence, traits, words.holds[is_a_kind, corpus.memories :], closeness)
    if rarity.any():
        terms, rows = words.hits
        spoken = rows >= corpus.memories
        hits = terms[spoken], rows[spoken] - corpus.memories
        own, signals["brings_up"], signals["nearby"] = dialogue.words_in_reach(hits, parts)
        signals["words"] = own * _brevity(lengths)
        signals["reply"] = signals.get("reply", 0) + dialogue.of_its_question(signals["words"]) * np.float32(
            _WORDS_IN_REPLY
        )
        match = _conversation_match(hits, words.worth * (rarity > 0), dialogue.conversation)
        signals["conversation"] = match[dialogue.conversation]
        if (alone := dialogue.is_monologue).any():
            for name in ("brings_up", "nearby", "conversation"):
                signals[name] += alone * _OWN_IN_A_MONOLOGUE * (signals["words"] - signals[name])
            signals["opening"] = signals["opening"] & ~alone
    return evidence


def _add_what_is_asked_for(evidence: Evidence, query: Query, flags: Array, dialogue: Dialogue) -> None:
    """The signals that depend on the kind of question."""
    signals = evidence.signals
    if query.asks_when:
        signals["tells_time"] = flags & TELLS_TIME > 0
    elif query.asks_instances:  # news has a date, and an instance often a name
        signals["tells_time"] = (flags & TELLS_TIME > 0) * np.float32(_DATED_NEWS)
    if query.asks_instances:
        signals["names"] = flags & NAMES > 0
    if query.asks_assistant:
        signals["assistant"] = flags & ASSISTANT > 0
    else:
        evidence.second_hand = flags & ASSISTANT > 0
    if query.asks_promise:
        signals["promise"] = flags & PROMISE > 0
        evidence.called_for = evidence.called_for | signals["promise"]
    if query.asks_advice and not query.asks_assistant:
        signals["standing"] = flags & (RULE | LIKING) > 0
        evidence.called_for = evidence.called_for | signals["standing"]
    else:
        signals["standing"] = (flags & RULE > 0) * np.float32(_RULE_UNASKED)
    if query.asks_last_conversation:
        latest = dialogue.latest_earlier(query.session_id, int(query.at.timestamp() // 60))
        signals["time"] = signals.get("time", 0) + latest * np.float32(
            _LAST_TIME_BESIDE_A_SUBJECT if query.has_subject else 1
        )
        if not query.has_subject:
            evidence.called_for = evidence.called_for | latest


def _prefer_instances(evidence: Evidence, traits: Array, holds_the_kind: Array, closeness: Array | None) -> None:
    """To have taken up kickboxing answers "What are my hobbies?", and "Any new hobbies?" does not."""
    flags = traits["flags"]
    tells_of_self = (flags & (PERSONAL | ASSISTANT) == PERSONAL) & (traits["share"] > MOSTLY_A_QUESTION)
    evidence.signals["no_instance"] = np.any(holds_the_kind, axis=0) & ~tells_of_self & (flags & NAMES == 0)
    if closeness is not None:
        evidence.called_for = evidence.called_for | (tells_of_self & (closeness >= _INSTANCE))


def _speakers_named(query: Query, traits: Array) -> dict[int, Array]:
    """For each of the query's terms that is a speaker's name, by its index: which passages are theirs."""
    speakers = traits["tag"].copy()
    if not speakers.any():
        return {}
    theirs = (speakers == speaker_hash(term) for term in query.terms)
    return {index: spoken for index, spoken in enumerate(theirs) if spoken.any()}


def _brevity(lengths: Array) -> Array:
    """BM25's allowance for length: a word means more in a short text."""
    brevity: Array = 1 / (0.75 + lengths * np.float32(0.25 * len(lengths) / (lengths.sum(dtype=float) or 1)))
    return brevity


def _lengths_in_words(traits: Array) -> Array:
    """In Chinese or Thai each character and each pair is a term, which shows in how few bytes a term takes."""
    lengths: Array = traits["length"].astype(np.float32)
    most_bytes = (traits["size"] + np.float32(1)) * SIZE_UNIT
    dense = ((most_bytes < _SPACED_BYTES * lengths) & (lengths > _FEW_TERMS)).nonzero()[0]
    if len(dense):
        bytes_a_term = most_bytes[dense] / lengths[dense]
        lengths[dense] *= np.interp(bytes_a_term, (_UNSPACED_BYTES, _SPACED_BYTES), (_WORDS_AN_UNSPACED_TERM, 1))
    return lengths


def _conversation_match(hits: tuple[Array, Array], worth: Array, conversation: Array) -> Array:
    """BM25 with each conversation as one document."""
    terms, rows = hits
    lengths = np.bincount(conversation)
    count = len(lengths)
    repeats = np.bincount(terms * count + conversation[rows], minlength=len(worth) * count).reshape(-1, count)
    rarity = inverse_frequency((repeats > 0).sum(axis=1), count) * worth
    return weighted(shares(rarity), repeats / (repeats + 0.6 + lengths * (0.6 * count / len(conversation))))


def _recency(query: Query, traits: Array) -> Array:
    days = np.maximum(query.midnight + DAY - 1 - traits["minute"].astype(np.int64), 0) // DAY
    recency: Array = HALF_LIFE_DAYS / (days.astype(np.float32) + HALF_LIFE_DAYS)
    return recency


def _time(query: Query, traits: Array) -> tuple[Array, Array]:
    """How near each passage is to a period that the query names, and whether it is from one that is asked about."""
    minutes = traits["minute"].astype(np.int64)
    nearness, dated = np.zeros(len(traits), np.float32), np.zeros(len(traits), bool)
    for start, end in query.periods:
        # What happened is told in the days after it, more often than announced before.
        days_off = np.maximum(np.maximum(3 * ((start + DAY - 1 - minutes) // DAY), (minutes - end + DAY) // DAY), 0)
        np.maximum(nearness, np.exp2(np.minimum(days_off, 100).astype(np.float32) / -4), out=nearness)
        if end <= query.midnight or query.looks_back:  # "What shall I do today?" does not ask what was said today
            dated |= days_off == 0
    return nearness, dated
