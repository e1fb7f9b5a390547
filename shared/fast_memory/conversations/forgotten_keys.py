"""Stops a message that was waiting for extraction from bringing back what was forgotten meanwhile.

A forget leaves a hash of the key, or of the key and its value, for as long as a message from before it is waiting.
"""

from collections.abc import Iterable
from datetime import datetime

from fast_memory.adapters.statements import SqlFile, Statement
from fast_memory.facts.comparison import tells_the_same
from fast_memory.facts.resolution import FORGOTTEN, Observation, rejected
from fast_memory.facts.slots import Proposed
from fast_memory.records.ids import digest
from fast_memory.records.rows import Memory
from fast_memory.store.tombstones import RESERVED, read_tombstones
from fast_memory.text.comparing import plain

_sql = SqlFile(__file__)
_PREFIX = f"{RESERVED}forgotten:"


def bar_from_pending(user_id: str, fact_keys: Iterable[str], facts: Iterable[Memory], now: datetime) -> Statement:
    return add_bars(user_id, bars_against(fact_keys, facts), now)


def bars_against(fact_keys: Iterable[str], facts: Iterable[Memory]) -> list[str]:
    """Whole keys, and the values of single facts."""
    return list({*(_PREFIX + key for key in fact_keys), *map(_of_value, facts)})


def add_bars(user_id: str, bars: list[str], now: datetime) -> Statement:
    return _sql("bar", user_id=user_id, ids=bars, now=now)


def lift_bars(user_id: str) -> Statement:
    return _sql("lift", user_id=user_id, prefix=_PREFIX)


class ForgottenKeys:
    """Let `reads` travel with the lock."""

    def __init__(self, user_id: str, proposed: Proposed) -> None:
        ids = [name for item in proposed if isinstance(item, Observation) for name in bars_of(item.memory)]
        self._barred = read_tombstones(user_id, ids)
        self.reads = [self._barred] if ids else []

    def allowed(self, proposed: Proposed) -> Proposed:
        facts = [item.memory for item in proposed if isinstance(item, Observation)]
        barred = list(filter(self._is_barred, facts))
        ids = {fact.id for fact in facts for other in barred if fact is other or tells_the_same(fact, other)}
        return [
            rejected(FORGOTTEN, item.memory) if isinstance(item, Observation) and item.memory.id in ids else item
            for item in proposed
        ]

    def _is_barred(self, fact: Memory) -> bool:
        times = filter(None, map(self._barred.result.get, bars_of(fact)))
        return any(fact.observed_at <= forgotten_at for forgotten_at in times)


def bars_of(fact: Memory) -> list[str]:
    return [_of_value(fact), *([_PREFIX + fact.fact_key] if fact.fact_key else ())]


def _of_value(fact: Memory) -> str:
    return _PREFIX + digest(fact.fact_key, plain(fact.content if fact.value is None else fact.value))
