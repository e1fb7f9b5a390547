"""The days that a query names: "yesterday", "last week", "3 weeks ago", "in March", "7 May 2023", "2023-05-07".

Phrases are read in English, into which text/time_phrases.py puts those of other languages. A date without a year
is the latest one that has begun.
"""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from importlib.resources import files

from fast_memory.text.english import MONTHS, SEASONS, WEEKDAYS
from fast_memory.text.time_phrases import translations

Period = tuple[date, date]  # its first and last day

MAX_PERIODS = 4

_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBERS = {word: n for n, word in enumerate(_COUNTS, 1)} | {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_SLACK = {"day": 0, "week": 3, "month": 15, "year": 182}  # "two weeks ago" is not meant to the day
_SEASON_DAYS = 92
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}

_MONTH = "(?P<month>" + "|".join([*MONTHS, *_MONTH_NUMBERS, "sept"]) + r")\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = r"(?P<count>\d{1,3}|" + "|".join(_NUMBERS) + ")(?: of)?"
_UNIT = "(?P<unit>day|week|month|year)s?"
_SEASON = "(?P<season>spring|summer|autumn|fall|winter)"
_LEAD = "(?:in|during|of|last|this|since|from|early|late|mid|between|and)[ -]"  # "may" and "march" are verbs too
_SINCE = re.compile(r"\b(?:desde|seit|depuis|sinds)\b", re.IGNORECASE)  # the translations read these as "in"


def periods(text: str, today: date, zone: str = "UTC") -> list[Period]:
    """The periods that the text names, the most exact kinds of phrase first. The time zone decides the seasons."""
    text = " ".join(text.lower().split())
    readings = [_read(english, today, zone) for english in dict.fromkeys((text, *translations(text)))]
    found = list(dict.fromkeys(period for reading in readings for period in reading))
    if sum(map(bool, readings)) > 1:
        # A language that knows only some words of a phrase reads too much into them: "去年" of "去年の夏".
        found = [period for period in found if not any(_is_within(other, period) for other in found)]
    return found[:MAX_PERIODS]


def names_only_a_start(text: str) -> bool:
    """Whether it asks on from its periods, as "desde octubre" does. An English "since" is in the period already."""
    return _SINCE.search(text) is not None


def _is_within(inner: Period, outer: Period) -> bool:
    return inner != outer and outer[0] <= inner[0] and inner[1] <= outer[1]


def _read(text: str, today: date, zone: str) -> list[Period]:
    if not _HINT.search(text):
        return []
    found: list[Period] = []
    for pattern, read in _PHRASES:
        while len(found) < MAX_PERIODS and (match := pattern.search(text)):
            with suppress(ValueError, OverflowError):  # 31 February names no day
                first, last = read(match.groupdict() | {"zone": zone}, today)
                goes_on = match[0].startswith("since") or text.endswith("since ", 0, match.start())
                found.append((first, max(last, today) if goes_on else last))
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


def _season(parts: dict[str, str], today: date) -> Period:
    """Three whole months. One that spans New Year belongs to the year in which it ends."""
    index = SEASONS.index(parts["season"].replace("fall", "autumn")) + 2 * (parts["zone"] in _southern_zones())
    last_month = (5 + 3 * index) % 12

    def ending_in(year: int) -> Period:
        first = date(year - 1, 12, 1) if last_month == 2 else date(year, last_month - 2, 1)
        return first, _month(year, last_month)[1]

    if parts.get("year"):
        return ending_in(int(parts["year"]))
    if parts.get("of_year"):
        year = today.year - (parts["of_year"] == "last")
        # Last year's winter is the one that began then, unless that is still going on.
        return ending_in(year + 1 if last_month == 2 and ending_in(year + 1)[1] < today else year)
    latest_first = [ending_in(today.year + ahead) for ahead in (1, 0, -1)]
    if parts.get("which") in ("last", "past"):
        return next(season for season in latest_first if season[1] < today)
    begun_by = today + timedelta(_SEASON_DAYS if parts.get("which") == "this" else 0)
    return next(season for season in latest_first if season[0] <= begun_by)


@cache
def _southern_zones() -> frozenset[str]:
    table = (files("tzdata") / "zoneinfo" / "zone.tab").read_text(encoding="utf-8")
    return frozenset(re.findall(r"^\w\w\t-\S+\t(\S+)", table, re.MULTILINE))  # a country, a latitude below 0, a zone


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
    back = (today.weekday() - WEEKDAYS.index(parts["weekday"])) % 7 or 7
    return _days_back(today, back, back)


def _nearby_day(parts: dict[str, str], today: date) -> Period:
    back = 2 if parts["two"] else 1 if parts["one"] else 0
    return _days_back(today, back, back)


_READERS: list[tuple[str, Callable[[dict[str, str], date], Period]]] = [
    (rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:t\d\d)?", _dated),
    (rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}", _dated),
    (rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])", _dated),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _dated),
    (rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?", _dated),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _dated),
    (rf"{_MONTH},? (?:of )?(?P<which>last|this) year", _month_of_year),
    (rf"{_SEASON},? (?:of )?(?:{_YEAR}|(?P<of_year>last|this) year)", _season),
    (rf"(?P<which>last|past|this(?! past)) {_SEASON}", _season),
    (rf"(?:in|during|over|since) (?:the |(?=\w+(?! \w)\b)){_SEASON}", _season),  # not "in Spring Boot"
    (rf"(?P<lead>{_LEAD}){_MONTH}", _dated),
    (rf"{_LEAD}{_YEAR}", _dated),
    (rf"{_COUNT} {_UNIT} (?:ago|back)", _ago),
    (rf"(?:past|the last|last(?= \w+ \w+s\b)) (?:{_COUNT} )?{_UNIT}(?! of\b)", _past),
    (r"(?P<which>last|previous|this|past(?= weekend)) (?P<unit>weekend|week|month|year)(?! of\b)", _calendar_unit),
    (rf"(?:last|on|past) (?P<weekday>{'|'.join(WEEKDAYS)})", _weekday),
    (r"(?P<two>day before yesterday)|(?P<one>yesterday|last night)|today|this (?:morning|afternoon)", _nearby_day),
]
_PHRASES = [(re.compile(rf"\b(?:{pattern})(?!\w)"), read) for pattern, read in _READERS]
# Most queries name no time, and one scan tells.
_HINT = re.compile("|".join([r"\d\d|day|week|month|year|night|morning|afternoon|fall", *SEASONS, *_MONTH_NUMBERS]))
