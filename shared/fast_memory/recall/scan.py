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
    scan = _sql("scan", **scope.parameters, lasting_past=lasting_past, model=model, most=most)
    return scan.reading(_by_length_of_signs)


def _by_length_of_signs(cells: Rows) -> list[Passages]:
    alike: dict[float, tuple[list[bytes], list[bytes]]] = {}
    for traits, signs in zip(cells[::2], cells[1::2], strict=True):
        all_traits, all_signs = alike.setdefault(len(signs) / len(traits), ([], []))
        all_traits.append(traits)
        all_signs.append(signs)
    return [Passages(b"".join(traits), b"".join(signs)) for traits, signs in alike.values()]
