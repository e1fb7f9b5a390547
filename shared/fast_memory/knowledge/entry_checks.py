"""What an entry must satisfy, whichever file it came from. Each check raises ValueError with the cause."""

from collections.abc import Mapping

from fast_memory.knowledge.numbers import is_ambiguous, read_number
from fast_memory.limits import MAX_NAME_BYTES


def check_key(key: str, earlier: Mapping[str, int], counted_in: str) -> None:
    if not key:
        raise ValueError("the key is empty")
    if key in earlier:
        raise ValueError(f"the key {key!r} is already used by {counted_in} {earlier[key]}")
    if len(key.encode()) > MAX_NAME_BYTES or not key.isprintable():
        raise ValueError(f"the key {key[:40]!r} must be printable text of at most {MAX_NAME_BYTES} bytes")


def read_bound(name: str, value: object, decimal_mark: str | None) -> int | float | None:
    """One end of a reference range, or None for an open end."""
    if value is None or value == "":
        return None
    number = read_number(value, decimal_mark)
    if number is not None:
        return number
    if isinstance(value, str) and is_ambiguous(value):
        whole = value.replace(",", "").replace(".", "")
        raise ValueError(f"{name} is {value!r}, which can be read in two ways; write {whole} or {value}0")
    raise ValueError(f"{name} is {value!r}, which is not a number; leave it empty if the range is open")


def check_range(low: float | None, high: float | None) -> None:
    if low is not None and high is not None and low > high:
        raise ValueError(f"low ({low}) is above high ({high})")
