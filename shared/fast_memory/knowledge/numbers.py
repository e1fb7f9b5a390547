"""Numbers as people write them: 5.7, 5,7, 1 200, 1,200.50. One that can be read in two ways is never guessed."""

import math
import re
from collections.abc import Iterable

_PLAIN = re.compile(r"[-+]?(?:[0-9]{1,15}|[0-9]{0,15}[.,][0-9]{1,20})(?:[eE][-+]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([., '’\xa0\u202f])[0-9]{3}(?:\1[0-9]{3}){0,3}(?:(?!\1)[.,][0-9]{1,20})?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def is_ambiguous(text: str) -> bool:
    """1,234 is a little over one in Berlin and over a thousand in Boston."""
    return _AMBIGUOUS.fullmatch(text) is not None


def read_number(value: object, decimal_mark: str | None = None) -> int | float | None:
    """The number, or None if it is none. An ambiguous one is read only when `decimal_mark` is known."""
    if not isinstance(value, str):
        return value if type(value) is int or (type(value) is float and math.isfinite(value)) else None
    text = value.strip().replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        if not is_ambiguous(text) or (decimal_mark and grouped[1] != decimal_mark):
            text = text.replace(grouped[1], "")
        elif not decimal_mark:
            return None
    if not _PLAIN.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def decimal_mark_of(cells: Iterable[str]) -> str | None:
    """The decimal mark that these cells show beyond doubt, if they all agree."""
    marks = {
        mark for cell in cells if _PLAIN.fullmatch(cell) and not is_ambiguous(cell) for mark in ".," if mark in cell
    }
    return marks.pop() if len(marks) == 1 else None
