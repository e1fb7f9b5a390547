"""Ranks a user's passages for a query: a first pass over all of them, then a closer look at a shortlist.

A score is a weighted sum of signals. The first pass knows meaning only from sign bits; `refine` replaces that
estimate with the cosine of the shortlist's vectors and changes nothing else.
"""

from dataclasses import dataclass

import numpy as np

from fast_memory.recall.ranking import links
from fast_memory.recall.ranking.corpus import Array, Corpus, owners
from fast_memory.recall.ranking.dialogue import partners
from fast_memory.recall.ranking.meaning import RELATED, SIGN_BIT_ERROR, Meaning, likeness_to_the_best
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.ranking.shortlist import Demand, best_first, contenders
from fast_memory.recall.ranking.signals import Evidence, memory_evidence, message_evidence
from fast_memory.recall.ranking.words import Words
from fast_memory.recall.relatives import LEADERS
from fast_memory.store.index.passages import FIRST, KEYLESS, SENSITIVE

MEMORY_WEIGHTS = {
    "meaning": 0.55,
    "words": 0.4,
    "related": 0.2,
    "time": 0.15,
    "importance": 0.1,
    "recency": 0.04,
    "standing": 0.03,
}
MESSAGE_WEIGHTS = {
    "meaning": 0.32,
    "standing": 0.36,
    "time": 0.25,
    "nearby": 0.23,
    "related": 0.2,
    "promise": 0.2,
    "speaker": 0.16,
    "conversation": 0.125,
    "reply": 0.11,
    "surroundings": 0.1,
    "assistant": 0.14,
    "tells_time": 0.08,
    "brings_up": 0.07,
    "substance": 0.07,
    "opening": 0.06,
    "words": 0.055,  # little, as `nearby` counts a message's own words too
    "names": 0.05,
    "personal": 0.04,
    "statement": 0.02,
    "recency": 0.01,
    "no_instance": -0.25,
}
# The items of a list are spread over many conversations, and the messages around one tend to repeat it.
_FOR_A_LIST = {
    "nearby": 0.17,
    "conversation": 0.09,
    "reply": 0.06,
    "opening": 0.015,
    "statement": 0.04,
    "personal": 0.06,
}
LINK_WEIGHT = 0.7  # of the best score
# These say what kind of message tends to be worth recalling. They shrink with the best match, so as not to drown it.
MANNER = ("standing", "assistant", "names", "tells_time", "substance", "statement", "opening", "personal", "recency")
STRONG_MATCH = 0.6
_SURE_LINK = 0.5
_LINK_CEILING = 1.2  # times the best score
_PARTNER_SHARE = 0.85  # of a match's score, for the other half of its exchange
_LIKENESS = 0.3  # to the best matches, beside closeness to the query
ASSISTANT_DISCOUNT = 0.5  # the user's own words come first, unless the query asks for the assistant's
WORDS_FOR_MEANING = 0.35  # where there is no vector, words take this much of meaning's weight
SUPPORTING_SHARE = 0.45  # of the best match's score, which a message must reach to be shown with no match of its own


@dataclass(slots=True)
class Scored:
    owner: int  # the item's first position
    is_memory: bool
    score: float
    relevant: bool  # it matches the query itself
    is_loose: bool  # but only by a form of a word that may be another word
    supports: bool  # a message that is worth showing, be it only for its place or its date
    signals: dict[str, float] | None


@dataclass(slots=True)
class Shortlist:
    passages: list[int]  # positions; a message is there once, with its best passage
    memories: list[int]  # the first positions of the same items
    messages: list[int]
    leading_memories: list[int]  # the best of those that may match
    keyed_leaders: list[int]
    is_complete: bool  # nothing that could be shown was left off


class Ranking:
    def __init__(self, query: Query, corpus: Corpus, words: Words, meaning: Meaning | None) -> None:
        self._traits, self._split, self._meaning = corpus.traits, corpus.memories, meaning
        count = len(self._traits)
        self._closeness = self._meaning.estimates() if self._meaning else np.zeros(count, np.float32)

        # score = (base + meaning_weight * closeness) * kept + added
        self._base, self._meaning_weight, self._added = np.zeros((3, count), np.float32)
        self._kept = np.ones(count, np.float32)
        self._matches, self._called_for, self._hopeful = np.zeros((3, count), bool)
        self._corpus, self._words = corpus, words
        self._anchors: dict[int, float] = {}
        self._lifts: dict[str, Array] = {}
        self._asks_instances = query.asks_instances
        self._memory_parts, self._message_parts = {}, {}
        if self._split:
            memories = memory_evidence(query, corpus, self._words)
            self._memory_parts = self._weigh(memories, MEMORY_WEIGHTS, slice(self._split))
        if self._split < count:
            closeness = self._closeness[self._split :] if self._meaning else None
            messages = message_evidence(query, corpus, self._words, closeness)
            best = max(self._closeness[self._split :].max(), np.max(messages.signals.get("nearby", 0)), 0.1)
            weights = MESSAGE_WEIGHTS | (_FOR_A_LIST if query.asks_instances else {})
            shrunk = {name: weights[name] * min(1, best / STRONG_MATCH) for name in MANNER}
            self._message_parts = self._weigh(messages, weights | shrunk, slice(self._split, None))
            self._complete_exchanges(query)

        self._pinned = (self._traits["flags"][: self._split] & FIRST).nonzero()[0]
        self.pinned_count = len(self._pinned)
        self._chosen = self._pinned

    def anchors(self) -> tuple[list[int], list[int]]:
        """The positions of the memories and of the messages that a second step may start from."""
        self._anchors = links.anchors(self._corpus, self._words)
        positions = {row: int(self._traits["position"][row]) for row in self._anchors}
        memories = [position for row, position in positions.items() if row < self._split]
        return memories, [position for position in positions.values() if position not in memories]

    def follow(self, leads: dict[int, list[str]], postings: dict[str, bytes]) -> None:
        """Lifts what shares rare terms with an anchor. `leads` has the anchors' terms, by position."""
        indexes = {term: index for index, term in enumerate(postings)}
        positions = self._traits["position"]
        link_terms = {row: [indexes[term] for term in leads.get(positions[row], ())] for row in self._anchors}
        strengths = links.link_strengths(self._corpus, self._words, self._anchors, link_terms, [*postings.values()])
        scores = self._estimated_scores()
        self._lift("link", strengths * LINK_WEIGHT * (_LINK_CEILING * scores.max() - scores), strengths >= _SURE_LINK)

    def _complete_exchanges(self, query: Query) -> None:
        """The best matches bring the answer to what they ask, or the question that they answer."""
        scores, split = self._estimated_scores(), self._split
        matching = self._matches[split:] | (self._closeness[split:] >= RELATED)
        gains = np.zeros_like(scores)
        for row, partner in partners(self._traits[split:], scores[split:] * matching, query.asks_assistant):
            gain = _PARTNER_SHARE * scores[split + row] - scores[split + partner]
            gains[split + partner] = max(gain, gains[split + partner])
        if gains.any():
            self._lift("exchange", gains, gains > 0)

    def _lift(self, reason: str, gains: Array, called_for: Array) -> None:
        self._lifts[reason] = gains
        self._added += gains
        self._called_for |= called_for
        self._hopeful |= called_for

    def _estimated_scores(self) -> Array:
        scores: Array = (self._base + self._meaning_weight * self._closeness) * self._kept + self._added
        return scores

    def shortlist(self, demand: Demand) -> Shortlist:
        """Every pinned memory, and enough of the best memories and messages for either kind to meet the demand."""
        scores = self._estimated_scores()
        possible = self._hopeful | (self._closeness >= RELATED - SIGN_BIT_ERROR)
        # Any memory may be shown, but a sensitive one only if it proves relevant.
        flags = self._traits["flags"][: self._split]
        memories = ((possible[: self._split] | (flags & SENSITIVE == 0)) & (flags & FIRST == 0)).nonzero()[0]
        messages = possible[self._split :].nonzero()[0] + self._split

        chosen, is_complete = [self._pinned], True
        for rows in (memories, messages):
            if len(rows):
                doubt = SIGN_BIT_ERROR * self._meaning_weight[rows[0]] if self._meaning else 0
                best, is_all = contenders(self._traits, rows, scores, doubt, demand)
                chosen.append(best)
                is_complete &= is_all
        self._chosen = np.concatenate(chosen)
        traits = self._traits.take(self._chosen)
        items, split = owners(traits).tolist(), np.count_nonzero(self._chosen < self._split)
        hopeful = self._chosen[:split][possible[self._chosen[:split]]]
        leaders = self._traits.take(hopeful[np.argsort(-scores[hopeful], kind="stable")[:LEADERS]])
        leading, keyed = leaders["position"].tolist(), leaders["position"][leaders["flags"] & KEYLESS == 0].tolist()
        return Shortlist(traits["position"].tolist(), items[:split], items[split:], leading, keyed, is_complete)

    def refine(self, vectors: list[bytes], explain: bool) -> list[Scored]:
        """The shortlist, best first. `vectors` are its passages' int8 vectors in order, empty where there is none."""
        rows = self._chosen
        closeness = exact = self._closeness[rows]
        is_message = rows >= self._split
        if self._meaning and (found := [index for index, vector in enumerate(vectors) if vector]):
            matrix = self._meaning.directions(b"".join(vectors))
            exact[found] = self._meaning.exact(rows[found], matrix)
            closeness = exact.copy()
            if "speaker" in self._message_parts:
                closeness[found] += self._meaning.apart_from_what_they_share(matrix)
            if self._asks_instances:
                so_far = (self._base[rows] + self._meaning_weight[rows] * closeness)[found]
                closeness[found] += _LIKENESS * likeness_to_the_best(matrix, so_far) * is_message[found]
        meaning = self._meaning_weight[rows] * np.maximum(closeness, 0)
        scores = ((self._base[rows] + meaning) * self._kept[rows] + self._added[rows]).astype(float).round(4)

        is_close = exact >= RELATED
        relevant = self._matches[rows] | is_close
        is_loose = self._words.matches[rows] & ~(self._words.firm_matches[rows] | is_close)
        supports = (relevant | self._called_for[rows]) & is_message
        linked_facts = ~is_message & (self._added[rows] > 0) & self._called_for[rows]
        if best := scores[supports].max(initial=0):
            supports |= (scores >= SUPPORTING_SHARE * best) & is_message

        traits = self._traits.take(rows)
        order = best_first(traits, scores)
        columns = (owners(traits), ~is_message, scores, relevant, is_loose, supports | linked_facts)
        signals = list(map(self._explain, rows[order], meaning[order])) if explain else [None] * len(rows)
        return list(map(Scored, *(column[order].tolist() for column in columns), signals))

    def _weigh(self, evidence: Evidence, weights: dict[str, float], rows: slice) -> dict[str, Array]:
        parts = {name: signal * np.float32(weights[name]) for name, signal in evidence.signals.items()}
        if "words" in parts:
            stand_in = evidence.signals["words"] * np.float32(WORDS_FOR_MEANING * weights["meaning"])
            parts["words"] += stand_in * ~self._meaning.known[rows] if self._meaning else stand_in
        base = self._base[rows]
        for part in parts.values():
            base += part
        self._meaning_weight[rows] = weights["meaning"]
        self._kept[rows] -= evidence.second_hand * np.float32(ASSISTANT_DISCOUNT)
        self._matches[rows], self._called_for[rows] = evidence.matches, evidence.called_for
        self._hopeful[rows] = evidence.matches | evidence.called_for | evidence.beside_a_match
        return parts

    def _explain(self, row: int, meaning: float) -> dict[str, float]:
        weighed, index = (self._memory_parts, row) if row < self._split else (self._message_parts, row - self._split)
        parts = {"meaning": float(meaning)} | {name: float(part[index]) for name, part in weighed.items()}
        if self._kept[row] < 1:
            parts["assistant"] = -ASSISTANT_DISCOUNT * sum(parts.values())
        parts |= {name: float(gains[row]) for name, gains in self._lifts.items()}
        return {name: rounded for name, part in parts.items() if (rounded := round(part, 4))}
