"""How many of the best passages to fetch. Each costs time, and one too few costs quality."""

from dataclasses import dataclass

import numpy as np

from fast_memory.limits import TOKEN_BYTES
from fast_memory.recall.ranking.corpus import Array, Corpus
from fast_memory.recall.ranking.words import Words
from fast_memory.store.index.passages import CONVERSATION, FIRST, SENSITIVE, SIZE_UNIT

_MARGIN = 1.2  # for near-duplicates, and for items that turn out not to fit
_IN_DOUBT = 8  # how many more are fetched because their vectors may lift them
_MEMORIES_IN_DOUBT = 32  # in all: memories rank mostly by meaning, which sign bits only estimate
_LABEL_BYTES = 14  # beside an item's size, which is rounded down


@dataclass(frozen=True, slots=True)
class Demand:
    budget_tokens: int
    limit: int
    spare: int = 0  # items that the caller expects to pass over


def may_all_fit(corpus: Corpus, demand: Demand) -> bool:
    """Only the texts can tell for certain."""
    count, room = len(corpus.traits), TOKEN_BYTES * demand.budget_tokens
    return count <= demand.limit and int(corpus.traits["size"].sum()) * SIZE_UNIT + count * _LABEL_BYTES <= room


def none_needs_a_match(corpus: Corpus, words: Words) -> bool:
    """A message or a sensitive memory is shown only if it matches, which it may do by its words already."""
    split = corpus.memories
    is_private = corpus.traits["flags"][:split] & (SENSITIVE | FIRST) == SENSITIVE
    return bool(words.firm_matches[:split][is_private].all() and words.firm_matches[split:].all())


def contenders(traits: Array, rows: Array, scores: Array, doubt: float, demand: Demand) -> tuple[Array, bool]:
    """Of these rows, all of one kind, those that may be shown if scores can rise by `doubt`; and if that is all."""
    budget_bytes, offered = TOKEN_BYTES * demand.budget_tokens, len(rows)
    are_messages = traits["group"][rows[0]] >= CONVERSATION
    places = int(_MARGIN * min(demand.limit, budget_bytes // _LABEL_BYTES)) + 2

    most = places + demand.spare + _MEMORIES_IN_DOUBT
    scores = scores[rows]
    if are_messages and (parts := traits["part"][rows]).any():
        rows, scores = _best_of_each_message(rows, scores, traits["position"][rows] - parts)
        offered = len(rows)
    if offered > most:
        leading = scores >= np.partition(scores, -most)[-most]
        rows, scores = rows[leading], scores[leading]
    traits = traits.take(rows)
    order = best_first(traits, scores)[:most]

    # A long item may be skipped or cut short, so it must not end the list.
    sizes = np.minimum(traits["size"][order].astype(int) * SIZE_UNIT + _LABEL_BYTES, budget_bytes // 4)
    count = min(int(sizes.cumsum().searchsorted(_MARGIN * budget_bytes)) + 1, places) + demand.spare
    if doubt and count < len(order):
        in_reach = int(np.count_nonzero(scores >= scores[order[count - 1]] - doubt))
        count = min(in_reach, max(count + _IN_DOUBT, 0 if are_messages else _MEMORIES_IN_DOUBT))
    return rows[order[:count]], count >= offered


def best_first(traits: Array, scores: Array) -> Array:
    """On a tie the later comes first."""
    return np.lexsort((traits["position"], traits["minute"], scores))[::-1]


def _best_of_each_message(rows: Array, scores: Array, messages: Array) -> tuple[Array, Array]:
    """One message's passages stand side by side. On a tie its first is kept."""
    starts = np.diff(messages.astype(np.int64), prepend=-1) != 0
    best = np.maximum.reduceat(scores, starts.nonzero()[0])[starts.cumsum() - 1]
    kept = (scores == best).nonzero()[0]
    kept = kept[np.diff(messages[kept].astype(np.int64), prepend=-1) != 0]
    return rows[kept], scores[kept]
