"""Dates as they are written in data, as yyyymmdd with 00 for an unknown part."""

import re
from datetime import date
from functools import cache, lru_cache

from .days import pack

_CLOCK = re.compile(
    r"(?:T|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?: ?([ap])\.?m\.?)?"
    r"(?: ?(?:Z|UTC|GMT|[A-Z]{2,3}T))?(?: ?[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:Z|[+-]\d\d:\d\d)?|(\d{4})[-/](\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_MONTH_YEAR = re.compile(r"(\d\d?)/(\d{4})")
_FILLERS = frozenset({"st", "nd", "rd", "th", "er", "of", "the", "de", "del"})
# Spreadsheets read 30 as 1930 and 29 as 2029.
_CENTURY_PIVOT = 30


def parse_date(text: str, order: str | None = None, lang: str = "en") -> int | None:
    """None for other text, and for a date such as 01/02/2024 when no order is given."""
    moment = parse_moment(text, order, lang)
    return moment[0] if moment else None


def parse_moment(
    text: str, order: str | None = None, lang: str = "en"
) -> tuple[int, float | None] | None:
    """A date, and the seconds on the clock if a time is written. A time zone changes neither."""
    found = _CLOCK.search(text) if ":" in text else None
    day = _parse_day(text[: found.start()] if found else text, order, lang)
    if not day or not found:
        return (day, None) if day else None
    hour, minute, second, half = found.groups()
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    return day, hours * 3600 + int(minute) * 60 + float((second or "0").replace(",", "."))


@lru_cache(1 << 16)  # a million timestamps fall on a few thousand days
def _parse_day(text: str, order: str | None, lang: str) -> int | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return _checked(*(int(part) for part in found.groups() if part))
    if found := _MONTH_YEAR.fullmatch(text):
        return _checked(int(found[2]), int(found[1]))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), full_year(found[4])
        readings = {"dmy": _checked(year, second, first), "mdy": _checked(year, first, second)}
        if found[2] == "." and len(found[1] + found[3] + found[4]) < 6:
            return None  # a version number
        if order or found[2] == ".":  # only day-first countries write dots
            return readings[order or "dmy"]
        possible = set(readings.values()) - {None}
        return possible.pop() if len(possible) == 1 else None
    return _spelt_date(text, lang)


def _spelt_date(text: str, lang: str) -> int | None:
    numbers = re.findall(r"\d+", text)
    words = [w for w in re.findall(r"[^\W\d]+", text.lower()) if w not in _FILLERS]
    if not 1 <= len(numbers) <= 2 or not 1 <= len(words) <= 2:
        return None
    *day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    if len(year) != 4 and not (day and len(year) == 2):
        return None
    months, weekdays = calendar_words(lang)
    if words[-1] not in months or not weekdays.issuperset(words[:-1]):
        return None
    return _checked(full_year(year), months[words[-1]], *map(int, day))


@cache
def calendar_words(lang: str) -> tuple[dict[str, int], set[str]]:
    from babel import dates, localedata

    months, weekdays = {"sept": 9}, set()
    for locale in filter(localedata.exists, ("en", lang)):
        for width in ("wide", "abbreviated"):
            names = dates.get_month_names(width, locale=locale)
            months |= {name.lower().rstrip("."): number for number, name in names.items()}
            days = dates.get_day_names(width, locale=locale)
            weekdays |= {name.lower().rstrip(".") for name in days.values()}
    return months, weekdays


def full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < _CENTURY_PIVOT else 1900)


def _checked(year: int, month: int, day: int = 0) -> int | None:
    try:
        date(year, month, day or 1)
    except ValueError:
        return None
    return pack(year, month, day)
