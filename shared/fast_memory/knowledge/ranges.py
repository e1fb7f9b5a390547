"""Readings against the reference ranges of catalog entries."""

import re
from typing import Literal

from fast_memory.knowledge.index import fold_name
from fast_memory.knowledge.numbers import read_number
from fast_memory.replies import Entry

_WITH_UNIT = re.compile(r"([-+]?[0-9][0-9.,]*+) ?([^0-9eE ].*)")


def range_label(value: object, unit: str | None, entry: Entry) -> Literal["low", "in range", "high"] | None:
    """Where a reading lies in the entry's range, ends included. None unless it is a number in the entry's own unit."""
    data = entry["data"]
    written = _WITH_UNIT.fullmatch(value.strip()) if isinstance(value, str) else None
    if written and _unit(unit) in ("", _unit(written[2])):
        value, unit = written.groups()
    # 1.025 is a decimal, as it is in JSON. Only 1,025 is left in doubt.
    reading = read_number(value, "." if "." in str(value) else None)
    low, high = read_number(data.get("low")), read_number(data.get("high"))
    if reading is None or (low is None and high is None) or _unit(unit) != _unit(data.get("unit")):
        return None
    if low is not None and reading < low:
        return "low"
    return "high" if high is not None and reading > high else "in range"


def _unit(name: object) -> str:
    """mg/dl is mg/dL, and ug/L is µg/L."""
    return fold_name(str(name or "")).replace(" ", "").replace("μ", "u")
