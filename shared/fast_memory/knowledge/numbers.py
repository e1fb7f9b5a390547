"""Numbers as people write them: 5.7, 5,7, 1 200, 1,200.50. One that can be read in two ways is never guessed."""

import math
import re
import unicodedata
from collections.abc import Iterable

_EVERYDAY = re.compile(r"[0-9]{1,15}(?:[.,][0-9]{1,2})?")
_PLAIN = re.compile(r"[-+]?(?:[0-9]{1,15}|[0-9]{0,15}[.,][0-9]{1,20})(?:[eE][-+]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([., '’])[0-9]{3}(?:\1[0-9]{3}){0,3}(?:(?!\1)[.,][0-9]{1,20})?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def is_ambiguous(text: str) -> bool:
    """1,234 is a little over one in Berlin and over a thousand in Boston."""
    return _AMBIGUOUS.fullmatch(text) is not None


def read_number(value: object, decimal_mark: str | None = None) -> int | float | None:
    """The number, or None if it is none. An ambiguous one is read only when `decimal_mark` is known."""
    if not isinstance(value, str):
        return value if type(value) is int or (type(value) is float and math.isfinite(value)) else None
    text = value.strip()
    if not _EVERYDAY.fullmatch(text):
        text = _without_grouping(text, decimal_mark)
        if not _PLAIN.fullmatch(text):
            return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def _without_grouping(text: str, decimal_mark: str | None) -> str:
    """Empty if it cannot be told whether a mark groups digits."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    grouped = _GROUPED.fullmatch(text)
    if grouped and is_ambiguous(text) and decimal_mark in (None, grouped[1]):
        return text if decimal_mark else ""
    return text.replace(grouped[1], "") if grouped else text


def decimal_mark_of(cells: Iterable[str]) -> str | None:
    """The decimal mark that these cells show beyond doubt, if they all agree."""
    marks = {
        mark for cell in cells if _PLAIN.fullmatch(cell) and not is_ambiguous(cell) for mark in ".," if mark in cell
    }
    return marks.pop() if len(marks) == 1 else None
