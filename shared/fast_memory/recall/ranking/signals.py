"""The evidence that a passage is worth recalling. Each signal runs from 0 to about 1; scoring.py weighs them."""

from dataclasses import dataclass

import numpy as np

from fast_memory.recall.ranking.corpus import Array, Corpus
from fast_memory.recall.ranking.query import DAY, Query
from fast_memory.store.index.passages import ASSISTANT, PERSONAL, SENSITIVE, SIZE_UNIT, TELLS_TIME, speaker_hash
from fast_memory.store.index.topics import topics

VAGUE_WORTH = 0.5  # of a vague word, beside another that is as rare
FULL_MATCH_TERMS = 8
HALF_LIFE_DAYS = 30
REACH = 3  # how many messages away a word still counts
# How much it counts there, in tenths: a subject is named once and then talked about, so more after than before.
_AFTER, _BEFORE = (8, 7, 4), (6, 5, 3)
_FULL_LENGTH = 25  # terms
_UNSPACED_BYTES, _SPACED_BYTES = 3, 4.5  # for a term: at most, and at least
_WORDS_AN_UNSPACED_TERM = 0.2
_FEW_TERMS = 6  # a short memory has so many with those of its key, which its size leaves out


@dataclass(slots=True)
class Evidence:
    """For each memory, or for each passage of the messages."""

    signals: dict[str, Array]
    matches: Array  # related to the query by its own words
    dated: Array | bool = False  # from a period that the query asks about
    beside_a_match: Array | bool = False  # in a conversation that has one
    second_hand: Array | bool = False  # the assistant's words, where the query is not after them

    def add_time(self, query: Query, traits: Array) -> None:
        self.signals["recency"] = _recency(query, traits)
        if query.periods:
            self.signals["time"], self.dated = _time(query, traits)
            if not query.has_subject:  # "What did I say yesterday?" asks for all of that day
                self.matches = self.matches | self.dated


def collect_evidence(query: Query, corpus: Corpus, postings: list[bytes]) -> tuple[Evidence | None, Evidence | None]:
    """The evidence on the memories and on the messages; None where there are none."""
    count, split = len(corpus.traits), corpus.memories
    terms, rows = corpus.hits(postings)
    holds = np.zeros((len(query.terms), count), np.uint8)
    holds[terms, rows] = 1
    holders = np.array([np.count_nonzero(passages) for passages in holds])
    vague = np.array([term in query.vague for term in query.terms], bool)
    worth = np.where(vague, VAGUE_WORTH, 1)
    rarity = _rarity(holders, count) * worth
    # Vague words make a match only when there is nothing else to go by: "What do I like?"
    matches = np.zeros(count, bool)
    matches[rows[~vague[terms]] if query.has_subject or query.periods else rows] = True

    memories = messages = None
    if split:
        memories = _memories(query, corpus.traits[:split], holds[:, :split], rarity, matches[:split])
    if split < count:
        if split:
            spoken = rows >= split
            terms, rows = terms[spoken], rows[spoken] - split
        messages = _messages(query, corpus.traits[split:], (terms, rows), rarity, worth, matches[split:])
    return memories, messages


def _memories(query: Query, traits: Array, holds: Array, rarity: Array, matches: Array) -> Evidence:
    signals = {
        "words": _weighted(_shares(rarity), holds) * _brevity(traits),
        "importance": traits["share"] * np.float32(0.01),
    }
    if asked := topics(query.terms):
        signals["topic"] = traits["tag"] & asked > 0
    if not query.has_subject and len(query.terms) > 1:  # small talk, such as "good morning"
        matches = matches & (traits["flags"] & SENSITIVE == 0)
    evidence = Evidence(signals, matches)
    evidence.add_time(query, traits)
    return evidence


def _messages(
    query: Query, traits: Array, hits: tuple[Array, Array], rarity: Array, worth: Array, matches: Array
) -> Evidence:
    opens = np.ones(len(traits), bool)
    np.not_equal(traits["group"][1:], traits["group"][:-1], out=opens[1:])
    conversation = opens.cumsum() - 1
    flags, stated = traits["flags"].copy(), traits["share"].copy()
    signals = {
        "substance": np.minimum(traits["length"], _FULL_LENGTH) * np.float32(1 / _FULL_LENGTH),
        "statement": stated * np.float32(0.01),
        "personal": flags & PERSONAL > 0,
        "opening": opens,
    }
    evidence = Evidence(signals, matches)
    evidence.add_time(query, traits)
    evidence.beside_a_match = np.logical_or.reduceat(matches, opens.nonzero()[0])[conversation]

    if query.asks_when:
        signals["tells_time"] = flags & TELLS_TIME > 0
    if query.asks_assistant:
        signals["assistant"] = flags & ASSISTANT > 0
    else:
        evidence.second_hand = flags & ASSISTANT > 0
    if named := _speakers_named(query, traits):
        signals["speaker"] = np.logical_or.reduce(list(named.values()))
        evidence.second_hand &= ~signals["speaker"]
        # People say each other's names, so the word would point at everyone but the one who is meant.
        rarity[list(named)] = 0
        if not rarity.any():
            evidence.matches = evidence.matches | signals["speaker"]

    if rarity.any():
        own, signals["nearby"] = _words_in_reach(hits, _shares(rarity), conversation)
        signals["words"] = own * _brevity(traits)
        signals["reply"] = np.zeros_like(own)
        signals["reply"][1:] = signals["words"][:-1] * ((stated[:-1] < 100) & ~opens[1:])
        signals["conversation"] = _conversation_match(hits, worth * (rarity > 0), conversation)[conversation]
    return evidence


def _speakers_named(query: Query, traits: Array) -> dict[int, Array]:
    """For each of the query's terms that is a speaker's name, by its index: which passages are theirs."""
    speakers = traits["tag"].copy()
    if not speakers.any():
        return {}
    theirs = (speakers == speaker_hash(term) for term in query.terms)
    return {index: spoken for index, spoken in enumerate(theirs) if spoken.any()}


def _rarity(holders: Array, among: int) -> Array:
    """BM25's inverse document frequency."""
    rarity: Array = np.log((among + 1) / (holders + 0.5))
    return rarity


def _shares(rarity: Array) -> Array:
    """Each term's part of a full match. Nothing matches all of a long query, so its rarest few terms make one."""
    whole = sum(sorted(rarity.tolist())[-FULL_MATCH_TERMS:])
    return (rarity / (whole or 1)).astype(np.float32)


def _weighted(shares: Array, by_term: Array) -> Array:
    # Not `@`: BLAS would wake threads for it, and may round equal columns differently.
    total: Array = np.einsum("t,tp->p", shares, by_term, dtype=np.float32, casting="same_kind")
    return total


def _brevity(traits: Array) -> Array:
    """BM25's allowance for length: a word means more in a short text."""
    lengths = _lengths_in_words(traits)
    brevity: Array = 1 / (0.75 + lengths * np.float32(0.25 * len(lengths) / (lengths.sum(dtype=float) or 1)))
    return brevity


def _lengths_in_words(traits: Array) -> Array:
    """In Chinese or Thai each character and each pair is a term, which shows in how few bytes a term takes."""
    lengths: Array = traits["length"].astype(np.float32)
    most_bytes = (traits["size"] + np.float32(1)) * SIZE_UNIT
    dense = ((most_bytes < _SPACED_BYTES * lengths) & (lengths > _FEW_TERMS)).nonzero()[0]
    bytes_a_term = most_bytes[dense] / lengths[dense]
    lengths[dense] *= np.interp(bytes_a_term, (_UNSPACED_BYTES, _SPACED_BYTES), (_WORDS_AN_UNSPACED_TERM, 1))
    return lengths


def _words_in_reach(hits: tuple[Array, Array], shares: Array, conversation: Array) -> tuple[Array, Array]:
    """How much of the query each passage holds: alone, and with the help of its neighbours."""
    # Conversations are laid out with gaps between them, so that no word reaches from one to the next.
    slots = np.arange(len(conversation)) + REACH * conversation
    terms, rows = hits
    tenths = np.zeros((len(shares), slots[-1] + 1 + REACH), np.uint8)
    tenths[terms, slots[rows]] = 1
    own = _weighted(shares, tenths)[slots]
    reach = tenths.ravel()
    holds = reach.copy()
    reach *= 10
    for step, (after, before) in enumerate(zip(_AFTER, _BEFORE, strict=True), 1):
        np.maximum(reach[step:], holds[:-step] * after, out=reach[step:])
        np.maximum(reach[:-step], holds[step:] * before, out=reach[:-step])
    return own, _weighted(shares / 10, tenths)[slots]


def _conversation_match(hits: tuple[Array, Array], worth: Array, conversation: Array) -> Array:
    """BM25 with each conversation as one document."""
    terms, rows = hits
    lengths = np.bincount(conversation)
    count = len(lengths)
    repeats = np.bincount(terms * count + conversation[rows], minlength=len(worth) * count).reshape(-1, count)
    rarity = _rarity((repeats > 0).sum(axis=1), count) * worth
    return _weighted(_shares(rarity), repeats / (repeats + 0.6 + lengths * (0.6 * count / len(conversation))))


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
