"""Chooses what fits. The budget is a hard limit, labels included.

Pinned memories and instructions go first, then recent messages that may correct a fact. Facts and episodes are each
sure of a share of what is left, and the rest goes by worth. Near-duplicates wait until all else has had its turn.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fast_memory.limits import MAX_ITEMS, TOKEN_BYTES
from fast_memory.recall.candidates import Candidate, MemoryCandidate, MessageCandidate, facts_among, messages_among
from fast_memory.recall.context import LABEL_LENGTH
from fast_memory.store.index.passages import stated_share
from fast_memory.text.blocks import CLOSE, OPEN
from fast_memory.text.comparing import is_against
from fast_memory.text.excerpts import telling_sentences
from fast_memory.text.terms import terms

# What sets a statement that might correct a fact apart from "thanks a lot": the first person, a name, a number, or
# letters that are not English. Python and Postgres both read this pattern.
SELF_REPORT = (
    r"(^|\W)([Ii]|[Mm]y|[Ww]e|[Oo]ur|[Ii]ch|[Jj]e|[Yy]o|[Mm]i)(\W|$)|[a-z,] [A-Z]|[0-9]|[\u00c0-\u1fff\u3040-\ud7af]"
)

_SYSTEM_SHARE = 0.5
_CORRECTIONS_SHARE = 0.5
_STATEMENTS_SHARE = 0.25
_SURE_SHARE = 0.3
_LIST_SCORE = 0.75  # of the best score. A key with many weaker facts must not crowd out the messages
_UNFILLED_SHARE = 0.25
_DAY_HEADING_BYTES = len("2000-01-01\n")
_SHORTEST_EXCERPT_BYTES = 60
_MOST_EXCERPTS = 6
_LONG_SHARE = 0.25  # of the budget
_EXCERPT_SHARE = 1 / 8
_LONG_BYTES = 300  # however small the budget
_BEST_MATCH_SHARE = 0.85
_PRICE = 0.3  # of the whole budget, in score
_MANY_RIVALS = 4
_RIVAL = 0.75  # of an item's score
_DUPLICATE_OVERLAP = 0.8
_DUPLICATE_REACH = 20  # near-duplicates score alike, so they are met close together


class Choice(NamedTuple):
    items: list[Candidate]  # best first
    has_room: bool  # for more that is distinct, had there been more candidates
    duplicates: int


def choose(candidates: list[Candidate], budget_tokens: int, limit: int | None, query_terms: list[str]) -> Choice:
    """Takes candidates best first."""
    basket = _Basket(budget_tokens * TOKEN_BYTES - len(OPEN + CLOSE), limit or MAX_ITEMS, query_terms)
    system = [fact for fact in facts_among(candidates) if fact.row["source"] == "system"]
    first = [item for item in candidates if item.comes_first]
    basket.fill(fact for fact in system if fact.comes_first)
    if sum(map(basket.cost, first)) > basket.room * _SYSTEM_SHARE:  # a user's pins must not crowd out the owner's word
        basket.fill((fact for fact in system if fact.relevant or not fact.row["sensitive"]), _SYSTEM_SHARE, at_least=1)
    basket.fill(first)

    showable = [item for item in candidates if not item.comes_first and (item.relevant or not item.row["sensitive"])]
    facts = facts_among(showable)
    corrections, statements = _may_correct(facts_among(basket.chosen) + facts, messages_among(candidates))
    basket.fill(corrections, _CORRECTIONS_SHARE, at_least=1)
    basket.fill(statements, _STATEMENTS_SHARE)

    episodes = [item for item in showable if item.supports]
    basket.rivals = [item.score for item in episodes]
    if facts and episodes:
        room, places = basket.room, basket.places
        if limit and len(facts) + len(episodes) > places:  # a `limit` asks for the best, so a place has to be earned
            basket.fill((fact for fact in facts if fact.relevant), _SURE_SHARE)
        else:
            least = _LIST_SCORE * max(facts[0].score, episodes[0].score)
            listed = (fact for fact in facts if fact.supports and fact.score >= least)
            basket.fill(listed, 1 - _SURE_SHARE)  # a list is of little use in part
            basket.fill(facts, 1 if sum(map(basket.cost, facts)) <= room * (1 - _SURE_SHARE) else _SURE_SHARE)
        basket.fill(episodes, min(1, _SURE_SHARE * room / max(1, basket.room)))
    basket.fill(sorted([*facts, *episodes], key=basket.worth, reverse=True))
    has_room = basket.places > 0 and basket.room > budget_tokens * TOKEN_BYTES * _UNFILLED_SHARE
    basket.restore_what_fits()
    basket.fill_with_duplicates()
    pinned_by_owner = {fact.position for fact in system if fact.comes_first}
    items = sorted(basket.chosen, key=lambda i: (i.position not in pinned_by_owner, not i.comes_first, -i.score))
    return Choice(items, has_room, len(basket.duplicates))


def _may_correct(
    facts: list[MemoryCandidate], messages: list[MessageCandidate]
) -> tuple[list[MessageCandidate], list[MessageCandidate]]:
    """The unextracted statements that are newer than a fact: those that plainly bear on the query, and the others.

    The others are kept too, since "I moved to Berlin" shares no word with "Where do I live?" or with the old city.
    """
    recent = [item for item in messages if item.unextracted and stated_share(item.text)]
    if not (recent and facts):
        return [], []
    oldest = min(fact.row["observed_at"] for fact in facts)
    asked_about = {term for fact in facts if fact.relevant for term in terms(fact.text)}
    best = max(fact.score for fact in facts)
    corrections, statements = [], []
    for item in sorted(recent, key=lambda item: -item.position):
        said = terms(item.text)
        if item.row["created_at"] < oldest:
            continue
        if item.relevant or not asked_about.isdisjoint(said):
            item.rescore(max(item.score, best + 0.0001), "undistilled")
            corrections.append(item)
        elif len(said) > 1 and re.search(SELF_REPORT, item.text) and not item.row["sensitive"]:
            statements.append(item)
    return corrections, statements


def _is_distinct(fact: MemoryCandidate) -> bool:
    return bool(fact.row["key"] or fact.row["happened_at"])


class _Basket:
    def __init__(self, room: int, places: int, query_terms: list[str]) -> None:
        self.room = self._whole = max(1, room)
        self.places = places
        self.chosen: list[Candidate] = []
        self._query_terms = query_terms
        self._met: set[int] = set()
        self._days: set[str] = set()
        self._messages = 0
        self._wording: list[tuple[set[str], Candidate]] = []
        self.duplicates: list[Candidate] = []
        self.rivals: list[float] = []  # the scores of what competes for the room
        self._cut: list[tuple[Candidate, str, str]] = []  # with its whole text and content

    def cost(self, item: Candidate) -> int:
        line = len("# \n") + len((item.head + item.text).encode())
        if isinstance(item, MemoryCandidate):
            return line + LABEL_LENGTH
        return line + len(str(self._messages + 1)) + (0 if item.day in self._days else _DAY_HEADING_BYTES)

    def worth(self, item: Candidate) -> float:
        """Its score, less a price for its room. What is long can be cut, so it pays no more."""
        return item.score - _PRICE * min(_LONG_SHARE, len(item.text) / self._whole)

    def fill(self, items: Iterable[Candidate], share: float = 1, at_least: int = 0) -> None:
        """Adds items in order, within a share of the room and the places that are left."""
        keep_room = self.room * (1 - share)
        usable_places = max(at_least, int(self.places * share))
        keep_places = max(0, self.places - usable_places)
        for item in items:
            if self.places <= keep_places:
                return
            if item.position in self._met:
                continue
            room = int(self.room - keep_room)
            cost = self.cost(item)
            if cost > room:
                is_long = cost > self._whole / 2 and (share == 1 or cost > self.room)  # or it may yet fit whole
                if not ((is_long or self._crowds_out(item, cost)) and self._shorten(item, room)):
                    continue
            elif self._crowds_out(item, cost):
                self._shorten(item, room)
            self._met.add(item.position)
            if self._repeats(item):
                self.duplicates.append(item)
            else:
                self._add(item)

    def fill_with_duplicates(self) -> None:
        shown = {item.text for item in self.chosen}
        for item in self.duplicates:
            if (
                self.places
                and self.cost(item) <= self.room
                and (isinstance(item, MemoryCandidate) or item.text not in shown)
            ):
                shown.add(item.text)
                self._add(item)

    def _add(self, item: Candidate) -> None:
        self.room -= self.cost(item)
        self.places -= 1
        self.chosen.append(item)
        if isinstance(item, MessageCandidate):
            self._days.add(item.day)
            self._messages += 1

    def restore_what_fits(self) -> None:
        for item, text, content in self._cut:
            more = len(text.encode()) - len(item.text.encode())
            if more <= self.room and any(item is chosen for chosen in self.chosen):
                self.room -= more
                item.text, item.row["content"], item.excerpt = text, content, False

    def _crowds_out(self, item: Candidate, cost: int) -> bool:
        """A long message may have the room that it needs only if few others match about as well."""
        if cost <= max(_LONG_SHARE * self._whole, _LONG_BYTES) or isinstance(item, MemoryCandidate):
            return False
        if cost <= _BEST_MATCH_SHARE * self._whole and item.score >= max(self.rivals, default=0):
            return False
        return cost * sum(score >= _RIVAL * item.score for score in self.rivals) > self._whole

    def _shorten(self, item: Candidate, room: int) -> bool:
        """Cuts an item down to its telling sentences."""
        if not (item.relevant or item.comes_first) or item.excerpt or len(self._cut) == _MOST_EXCERPTS:
            return False
        cost = self.cost(item)
        marks = "[excerpt] …{}…"
        overhead = cost - len(item.text.encode()) + len(marks.format("").encode())
        share = _EXCERPT_SHARE if self._crowds_out(item, cost) and len(self.rivals) >= _MANY_RIVALS else 1 / 3
        most = min(room - overhead, max(int(self._whole * share), 2 * _SHORTEST_EXCERPT_BYTES))
        if most < _SHORTEST_EXCERPT_BYTES:
            return False
        self._cut.append((item, item.text, item.row["content"]))
        item.row["content"] = telling_sentences(item.text, self._query_terms, most)
        item.text, item.excerpt = marks.format(item.row["content"]), True
        return True

    def _repeats(self, item: Candidate) -> bool:
        words = set(terms(item.text))
        # A key, a pin or a pending correction makes an item matter in its own right, however like another it reads.
        if not (item.comes_first or item.unextracted or (isinstance(item, MemoryCandidate) and _is_distinct(item))):
            fewest, most = _DUPLICATE_OVERLAP * len(words), len(words) / _DUPLICATE_OVERLAP
            for theirs, other in self._wording[-_DUPLICATE_REACH:]:
                if not fewest <= len(theirs) <= most:
                    continue
                shared = len(words & theirs)
                if (
                    shared
                    and shared >= _DUPLICATE_OVERLAP * (len(words) + len(theirs) - shared)
                    and not any(map(str.isdecimal, words ^ theirs))
                    and is_against(item.text) == is_against(other.text)
                ):
                    return True
        self._wording.append((words, item))
        return False
