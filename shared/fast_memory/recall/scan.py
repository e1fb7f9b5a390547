"""The first look at an owner's passages: the traits of each, and the signs of its vector."""

from datetime import datetime
from typing import NamedTuple

from fast_memory.adapters.statements import Read, Rows, SqlFile
from fast_memory.records.scope import Scope

_sql = SqlFile(__file__)


class Passages(NamedTuple):
    """Passages whose vectors are equally long, end to end and in no order. Those without one have no signs."""

    traits: bytes
    signs: bytes


def read_passages(scope: Scope, model: str | None, now: datetime, most: int) -> Read[list[Passages]]:
    """None of them if the owner has used more than `most` positions. Without a `model`, none has signs."""
    lasting_past = "-infinity" if scope.history else min(scope.as_of or now, now)  # past versions are expired passages
    return _sql("scan", **scope.parameters, lasting_past=lasting_past, model=model, most=most).reading(_in_pairs)


def _in_pairs(cells: Rows) -> list[Passages]:
    return list(map(Passages, cells[::2], cells[1::2]))
