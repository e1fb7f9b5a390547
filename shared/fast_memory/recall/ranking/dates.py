"""The days that a query names: "yesterday", "last week", "3 weeks ago", "in March", "7 May 2023", "2023-05-07".

Phrases are read in English. A date without a year is the latest one that has begun.
"""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

Period = tuple[date, date]  # its first and last day

MAX_PERIODS = 4

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBERS = {word: n for n, word in enumerate(_COUNTS, 1)} | {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_SLACK = {"day": 0, "week": 3, "month": 15, "year": 182}  # "two weeks ago" is not meant to the day
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}

_MONTH = "(?P<month>" + "|".join([*_MONTHS, *_MONTH_NUMBERS, "sept"]) + r")\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = r"(?P<count>\d{1,3}|" + "|".join(_NUMBERS) + ")(?: of)?"
_UNIT = "(?P<unit>day|week|month|year)s?"
_LEAD = "(?:in|during|of|last|this|since|from|early|late|mid|between|and)[ -]"  # "may" and "march" are verbs too


def periods(text: str, today: date) -> list[Period]:
    """The periods that the text names, the most exact kinds of phrase first."""
    text = " ".join(text.lower().split())
    if not _HINT.search(text):
        return []
    found: list[Period] = []
    for pattern, read in _PHRASES:
        while len(found) < MAX_PERIODS and (match := pattern.search(text)):
            with suppress(ValueError, OverflowError):  # 31 February names no day
                found.append(read(match.groupdict(), today))
            text = f"{text[: match.start()]}|{text[match.end() :]}"
    return found


def _month(year: int, month: int) -> Period:
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def _year(year: int) -> Period:
    return date(year, 1, 1), date(year, 12, 31)


def _days_back(today: date, first: int, last: int) -> Period:
    return today - timedelta(first), today - timedelta(max(last, 0))


def _dated(parts: dict[str, str], today: date) -> Period:
    if "month" not in parts:
        return _year(int(parts["year"]))
    month = int(_MONTH_NUMBERS.get(parts["month"][:3], parts["month"]))
    day = int(parts.get("day", 1))
    year = int(parts.get("year") or today.year - ((month, day) > (today.month, today.day)))
    if parts.get("lead") == "last " and month == today.month:
        year -= 1
    return (date(year, month, day),) * 2 if "day" in parts else _month(year, month)


def _month_of_year(parts: dict[str, str], today: date) -> Period:
    return _month(today.year - (parts["which"] == "last"), _MONTH_NUMBERS[parts["month"][:3]])


def _days(parts: dict[str, str]) -> int:
    return int(_NUMBERS.get(parts["count"], parts["count"] or 1)) * _DAYS_IN[parts["unit"]]


def _ago(parts: dict[str, str], today: date) -> Period:
    slack = _DAYS_IN[parts["unit"]] if parts["count"] in ("couple", "few", "several") else _SLACK[parts["unit"]]
    return _days_back(today, _days(parts) + slack, _days(parts) - slack)


def _past(parts: dict[str, str], today: date) -> Period:
    return _days_back(today, _days(parts), 0)


def _calendar_unit(parts: dict[str, str], today: date) -> Period:
    back = parts["which"] != "this"
    if parts["unit"] == "year":
        return _year(today.year - back)
    if parts["unit"] == "month":
        day = today.replace(day=1) - timedelta(back)
        return _month(day.year, day.month)
    monday = today.weekday() + 7 * back
    return _days_back(today, monday - (5 if parts["unit"] == "weekend" and back else 0), monday - 6)


def _weekday(parts: dict[str, str], today: date) -> Period:
    back = (today.weekday() - _WEEKDAYS.index(parts["weekday"])) % 7 or 7
    return _days_back(today, back, back)


def _nearby_day(parts: dict[str, str], today: date) -> Period:
    back = 2 if parts["two"] else 1 if parts["one"] else 0
    return _days_back(today, back, back)


_READERS: list[tuple[str, Callable[[dict[str, str], date], Period]]] = [
    (rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:t\d\d)?", _dated),
    (rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])", _dated),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _dated),
    (rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?", _dated),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _dated),
    (rf"{_MONTH},? (?:of )?(?P<which>last|this) year", _month_of_year),
    (rf"(?P<lead>{_LEAD}){_MONTH}", _dated),
    (rf"{_LEAD}{_YEAR}", _dated),
    (rf"{_COUNT} {_UNIT} (?:ago|back)", _ago),
    (rf"(?:past|the last|last(?= \w+ \w+s\b)) (?:{_COUNT} )?{_UNIT}(?! of\b)", _past),
    (r"(?P<which>last|previous|this|past(?= weekend)) (?P<unit>weekend|week|month|year)(?! of\b)", _calendar_unit),
    (rf"(?:last|on|past) (?P<weekday>{'|'.join(_WEEKDAYS)})", _weekday),
    (r"(?P<two>day before yesterday)|(?P<one>yesterday|last night)|today|this (?:morning|afternoon)", _nearby_day),
]
_PHRASES = [(re.compile(rf"\b(?:{pattern})(?!\w)"), read) for pattern, read in _READERS]
# Most queries name no time, and one scan tells.
_HINT = re.compile("|".join([r"\d\d|day|week|month|year|night|morning|afternoon", *_MONTH_NUMBERS]))
