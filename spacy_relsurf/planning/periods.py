"""The stretch of time that some words stand for: "2021", "q3", "last month", "on mondays"."""

import re
from calendar import monthrange
from datetime import date, datetime, timedelta
from typing import NamedTuple

from ..names.quantities import QuantityReader
from ..query.algebra import Cycle
from ..values.dates import parse_moment
from .words import Question

_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12, "decade": 120}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_STEPS = {"last": -1, "this": 0, "next": 1}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_CLOCK = re.compile(r"(\d\d?)(?::00)? ?([ap])\.?m\.?|(\d\d?):00")


class Span(NamedTuple):
    """From the first day or moment to the last, as ISO text."""

    first: str
    last: str


class Recurring(NamedTuple):
    """Part of every year, week or day. `day` narrows a month."""

    cycle: Cycle
    first: int
    last: int
    day: int = 0


class PeriodReader:
    def __init__(self, quantities: QuantityReader, date_order: str | None = None) -> None:
        self.quantities, self.date_order = quantities, date_order
        language = quantities.language
        self.meanings = {word: key for key, words in language.time.items() for word in words}
        self.weekdays = {
            word: n for n, words in enumerate(language.weekdays, 1) for word in words.split()
        }

    def __call__(self, text: str, today: date) -> Span | Recurring | None:
        try:
            return self._read(text, today)
        except (ValueError, OverflowError):  # no such day, or before the year 1
            return None

    def _read(self, text: str, today: date) -> Span | Recurring | None:
        if moment := parse_moment(text, self.date_order, self.quantities.spelling.lang):
            span = _of_digits(moment[0], moment[0])
            clock = datetime.fromisoformat(span.first) + timedelta(seconds=moment[1] or 0)
            return span if moment[1] is None else Span(*[clock.isoformat(" ", "seconds")] * 2)
        if clock_time := _CLOCK.fullmatch(text.lower()):
            hour = int(clock_time[3] or int(clock_time[1]) % 12 + 12 * (clock_time[2] == "p"))
            return Recurring("hour", hour, hour)
        tokens = [word.text for word in Question(text).words]
        spelled = self.quantities.spelling.words(tokens)
        meant = [self.meanings.get(token.lower(), "") for token in tokens]
        dates = [q for q in self.quantities(tokens, spelled) if q.kind == "date"]
        year = next((int(q.low) // 10000 for q in dates if q.low == q.low), 0)
        figures = [int(n) for word in spelled for n in re.findall(r"^q?(\d\d?\d?)(?!\d)", word)]
        step = next((_STEPS[word] for word in meant if word in _STEPS), None)
        if step is not None and "year" in meant:
            year = today.year + step
        months = [self.quantities.months[w] for w in spelled if w in self.quantities.months]
        if any(re.fullmatch(r"q[1-4]", word) for word in spelled):
            return _part_of_year(3, figures[0], year)
        unit = next((word for word in meant if word in _MONTHS_IN or word in _DAYS_IN), "")
        is_ordinal = any(re.fullmatch(r"[1-4][a-z]{2}", word) for word in spelled)
        if unit in ("quarter", "half") and (is_ordinal or (year and step is not None and dates)):
            size = _MONTHS_IN[unit]
            return _part_of_year(size, figures[0] if is_ordinal else 12 // size, year)
        if dates and dates[0].low == dates[0].low:
            return _of_digits(int(dates[0].low), int(dates[0].high))
        if months:
            if step is not None and not year:
                is_past, is_ahead = months[0] < today.month, months[0] > today.month
                year = today.year + step * (not (is_past if step < 0 else is_ahead))
            day = figures[0] if figures else 0
            if not year:
                return Recurring("month_of_year", months[0], months[0], day)
            return _of_digits(*[year * 10000 + months[0] * 100 + day] * 2)
        for token in tokens:
            if weekday := self.weekdays.get(token.lower()):
                if not step:
                    return Recurring("weekday", weekday, weekday)
                days = (step * (weekday - today.isoweekday()) - 1) % 7 + 1
                return _calendar("day", step * days, today)
        return _relative(meant, unit, step, figures[0] if figures else 0, today)


def latest(recurring: Recurring, today: date) -> Span | None:
    """The last time that it came round, as in "since March"."""
    if recurring.cycle == "weekday":
        return _calendar("day", -((today.isoweekday() - recurring.first) % 7), today)
    if recurring.cycle != "month_of_year":
        return None
    is_ahead = (recurring.first, recurring.day) > (today.month, today.day)
    return in_year(recurring, today.year - is_ahead)


def in_year(recurring: Recurring, year: int) -> Span:
    first, last = (year * 10000 + 100 * month + recurring.day for month in recurring[1:3])
    return _of_digits(first, last)


def _relative(
    meant: list[str], unit: str, step: int | None, count: int, today: date
) -> Span | Recurring | None:
    for word in meant:
        if word in _DAYS:
            return _calendar("day", _DAYS[word], today)
        if word in ("weekend", "weekday") and step is None:
            return Recurring("weekday", *((6, 7) if word == "weekend" else (1, 5)))
        if word == "noon":
            return Recurring("hour", 12, 12)
    if "to date" in meant:
        return Span(_calendar(unit or "year", 0, today).first, str(today))
    if unit and "ago" in meant:
        return _calendar(unit, -(count or 1), today)
    if unit and ("past" in meant or (count and step)):
        step, count = step or -1, count or 1
        if unit in _DAYS_IN:
            end = today + timedelta(step * count * _DAYS_IN[unit])
        else:
            end = _months_on(today, step * count * _MONTHS_IN[unit])
        return Span(*map(str, sorted((end, today))))
    return _calendar(unit, step, today) if unit and step is not None else None


def _calendar(unit: str, step: int, today: date) -> Span:
    """The day, week, month or the like that lies `step` of them from today's."""
    if unit in _DAYS_IN:
        days = _DAYS_IN[unit]
        first = today + timedelta(step * days - today.weekday() * (days > 1))
        return Span(str(first), str(first + timedelta(days - 1)))
    size = _MONTHS_IN[unit]
    first = _months_on(
        today.replace(day=1), step * size - (today.year * 12 + today.month - 1) % size
    )
    return Span(str(first), str(_months_on(first, size) - timedelta(1)))


def _months_on(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _part_of_year(months: int, number: int, year: int) -> Span | Recurring | None:
    recurring = Recurring("month_of_year", (number - 1) * months + 1, number * months)
    return None if recurring.last > 12 else in_year(recurring, year) if year else recurring


def _of_digits(low: int, high: int) -> Span:
    """From yyyymmdd, where 00 and 99 are any month or day."""
    (year, month, day), (end_year, end_month, end_day) = (
        (n // 10000, n // 100 % 100, n % 100) for n in (low, high)
    )
    end_month = min(end_month or 12, 12)
    last = date(end_year, end_month, min(end_day or 31, monthrange(end_year, end_month)[1]))
    first = date(year, month or 1, min(day or 1, monthrange(year, month or 1)[1]))
    return Span(str(first), str(last))
