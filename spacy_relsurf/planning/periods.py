"""The stretch of time that some words stand for: "2021", "q3", "last month", "on mondays"."""

import re
from calendar import monthrange
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from ..names.quantities import QuantityReader
from ..query.algebra import Cycle
from ..values.dates import full_year, parse_moment
from ..values.days import first_day, last_day, pack
from .words import Question

_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12, "decade": 120}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_STEPS = {"last": -1, "this": 0, "next": 1}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_CLOCK = re.compile(r"(\d\d?)(?::00)? ?([ap])\.?m\.?|(\d\d?):00")
_UNTIL = re.compile(r" (?:to|through|thru|until|till) | ?[-–] ?", re.IGNORECASE)
_DAYS_OF_MONTH = re.compile(r"[^\W\d]\.? \d\d?[-–]\d\d?$")  # "march 1-15" is not in 2015
_SHORT_YEAR = re.compile(r"['’](\d\d)\b")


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


Period = Span | Recurring
_Term = tuple[str, Any]  # the kind of a word, such as "month" or "count", and its value


class PeriodReader:
    def __init__(self, quantities: QuantityReader, date_order: str | None = None) -> None:
        self.quantities, self.date_order = quantities, date_order
        language = quantities.language
        self.meanings = {word: key for key, words in language.time.items() for word in words}
        self.weekdays = {
            word: n for n, words in enumerate(language.weekdays, 1) for word in words.split()
        }

    def __call__(self, text: str, today: date) -> Period | None:
        try:
            return self._read(text, today)
        except (ValueError, OverflowError):  # no such day, or before the year 1
            return None

    def _read(self, text: str, today: date) -> Period | None:
        moment = parse_moment(text, self.date_order, self.quantities.spelling.lang)
        if moment and not _DAYS_OF_MONTH.search(text):
            span = _of_digits(moment[0], moment[0])
            if moment[1] is None:
                return span
            clock = datetime.fromisoformat(span.first) + timedelta(seconds=moment[1])
            return Span(*[clock.isoformat(" ", "seconds" if clock.second else "minutes")] * 2)
        if clock_time := _CLOCK.fullmatch(text.lower()):
            hour = int(clock_time[3] or int(clock_time[1]) % 12 + 12 * (clock_time[2] == "p"))
            return Recurring("hour", hour, hour) if hour < 24 else None
        text = _SHORT_YEAR.sub(lambda found: f" {full_year(found[1])}", text)
        return self._range(text, today) or _period(self._terms(text), today)

    def _range(self, text: str, today: date) -> Period | None:
        """Such as "2021-2023" or "jan to mar"."""
        if len(halves := _UNTIL.split(text)) != 2:
            return None
        if ("to date", None) in self._terms(halves[1]) and ("step", -1) in self._terms(halves[0]):
            return None  # "last year to date" ends a year ago
        first, last = (self(half, today) for half in halves)
        if not first or not last or (isinstance(first, Recurring) and _is_year(last)):
            return None
        first, last = as_ends(first, last)
        if isinstance(first, Span) and isinstance(last, Span):
            return Span(first.first, last.last)
        if isinstance(first, Recurring) and isinstance(last, Recurring):
            is_alike = first.cycle == last.cycle != "hour" and not (first.day or last.day)
            return Recurring(first.cycle, first.first, last.last) if is_alike else None
        return None

    def _terms(self, text: str) -> list[_Term]:
        """The words that bear on time. Any other is passed over."""
        tokens = [word.text for word in Question(text).words]
        spelled = self.quantities.spelling.words(tokens)
        meant = [self.meanings.get(token.lower(), "") for token in tokens]
        dates = {q.start: q for q in self.quantities(tokens, spelled) if q.kind == "date"}
        terms: list[_Term] = []
        end = 0
        for i, (token, word, meaning) in enumerate(zip(tokens, spelled, meant, strict=True)):
            found = dates.get(i)
            is_count = i and meant[i - 1] in ("last", "past", "next")  # the last 1000 days
            if i < end:
                continue
            if found and found.low == found.low and not is_count:
                terms.append(("date", _of_digits(int(found.low), int(found.high))))
                end = found.end
            elif meaning in _STEPS:
                terms.append(("step", _STEPS[meaning]))
            elif meaning in _MONTHS_IN or meaning in _DAYS_IN:
                terms.append(("unit", meaning))
            elif meaning:
                terms.append((meaning, None))
            elif word in self.quantities.months:
                terms.append(("month", self.quantities.months[word]))
            elif token.lower() in self.weekdays:
                terms.append(("day", self.weekdays[token.lower()]))
            elif re.fullmatch(r"[qh][1-4]", word):
                terms += [("nth", int(word[1])), ("unit", "quarter" if word[0] == "q" else "half")]
            elif figure := re.fullmatch(r"(\d{1,9})(st|nd|rd|th)?", word):
                kind = "nth" if figure[2] else "count" if token.isalnum() else "unclear"
                terms.append((kind, int(figure[1])))
            elif word[:1].isdecimal():
                terms.append(("unclear", None))
        return terms


def _period(terms: list[_Term], today: date) -> Period | None:
    """None unless each term has its place, since a word left out would change the period."""
    match terms:
        case [("date", span)] | [("unit", _), ("date", span)] | [("date", span), ("unit", _)]:
            return span
        case [("day", _), ("date", span)] if span.first == span.last:
            return span
        case [("date", span), ("to date", _)]:
            return Span(span.first, str(today))
        case [("to date", _), ("date", span)] | [("date", span), ("step", 0)]:
            return span
        case [("day", day)]:
            return Recurring("weekday", day, day)
        case [("step", 0), ("day", day)]:
            return _calendar("day", day - today.isoweekday(), today)
        case [("step", step), ("day", day)]:
            return _calendar("day", step * ((step * (day - today.isoweekday()) - 1) % 7 + 1), today)
        case [("step", step), ("month", month)]:
            is_reached = month < today.month if step < 0 else month > today.month
            return _within_year([("month", month)], today.year + step * (not is_reached))
        case [*rest, ("date", span)] | [("date", span), *rest] if _is_year(span):
            return _within_year(rest, int(span.first[:4]))
        case [_, *_, ("step", step), ("unit", "year")] if terms[0][0] != "to date":
            return _within_year(terms[:-2], today.year + step)
        case [("step", step), ("unit", "year"), _, *_] if terms[2][0] != "to date":
            return _within_year(terms[2:], today.year + step)
        case [("nth", _), ("unit", _), ("count", short)] if short < 100:
            return _within_year(terms[:2], full_year(str(short)))
    return _within_year(terms, 0) or _relative(terms, today)


def _within_year(terms: list[_Term], year: int) -> Period | None:
    """Of any year, if that is 0."""
    day = 0
    match terms:
        case [("month", first)] | [("unit", "month"), ("month", first)]:
            last = first
        case [("month", first), ("count" | "nth", day)] | [
            ("count" | "nth", day),
            ("month", first),
        ]:
            last = date(year or 2000, first, day).month  # which checks the day
        case [("nth", number), ("unit", "quarter" | "half" | "month" as unit)]:
            first, last = (number - 1) * _MONTHS_IN[unit] + 1, number * _MONTHS_IN[unit]
        case [("nth", 1), ("count", last), ("unit", "month")]:
            first = 1
        case [("step", -1), ("unit", "quarter" | "half" | "month" as unit)] if year:
            first, last = 13 - _MONTHS_IN[unit], 12
        case [("step", -1), ("count", count), ("unit", "month")] if year:
            first, last = 13 - count, 12
        case _:
            return None
    months = Recurring("month_of_year", first, last, day)
    return None if not 1 <= first <= last <= 12 else in_year(months, year) if year else months


def as_ends(first: Period, last: Period) -> tuple[Period, Period]:
    """The ends of a range, in order. A month with no year takes one from the other end."""
    if isinstance(first, Span) and isinstance(last, Span):
        return (last, first) if last.last < first.first else (first, last)
    if isinstance(first, Recurring) and isinstance(last, Span) and first.cycle == "month_of_year":
        year = int(last.last[:4])
        return in_year(first, year - (in_year(first, year).first > last.last)), last
    if isinstance(first, Span) and isinstance(last, Recurring) and last.cycle == "month_of_year":
        year = int(first.first[:4])
        return first, in_year(last, year + (in_year(last, year).last < first.first))
    return first, last


def latest(recurring: Recurring, today: date) -> Span | None:
    """The last time that it came round, as in "since March"."""
    if recurring.cycle == "weekday":
        return _calendar("day", -((today.isoweekday() - recurring.first) % 7), today)
    if recurring.cycle != "month_of_year":
        return None
    is_ahead = (recurring.first, recurring.day) > (today.month, today.day)
    return in_year(recurring, today.year - is_ahead)


def in_year(recurring: Recurring, year: int) -> Span:
    first, last = (pack(year, month, recurring.day) for month in recurring[1:3])
    return _of_digits(first, last)


def _relative(terms: list[_Term], today: date) -> Period | None:
    match terms:
        case [(word, _)] if word in _DAYS:
            return _calendar("day", _DAYS[word], today)
        case [("weekend" | "weekday" as word, _)]:
            return Recurring("weekday", *((6, 7) if word == "weekend" else (1, 5)))
        case [("noon", _)] | [("count", 12), ("noon", _)]:
            return Recurring("hour", 12, 12)
        case [("step", step), ("unit", unit)]:
            return _calendar(unit, step, today)
        case [("unit", unit), ("ago", _)]:
            return _calendar(unit, -1, today)
        case [("count", count), ("unit", unit), ("ago", _)]:
            return _calendar(unit, -count, today)
        case [("step", step), ("count", count), ("unit", unit)] if count:
            return _from_today(unit, (step or -1) * count, today)
        case [("past", _), ("count", count), ("unit", unit)] if count:
            return _from_today(unit, -count, today)
        case [("past", _), ("unit", unit)] | [("past", _), ("unit", "half" as unit), ("unit", _)]:
            return _from_today(unit, -1, today)
        case [("step", 0), ("past", _), *_]:
            return _relative(terms[1:], today)
    match [term for term in terms if term not in (("to date", None), ("step", 0))]:
        case [] | [("unit", _)] as rest if ("to date", None) in terms:
            return Span(_calendar(rest[0][1] if rest else "year", 0, today).first, str(today))
    return None


def _from_today(unit: str, count: int, today: date) -> Span:
    if unit in _DAYS_IN:
        end = today + timedelta(count * _DAYS_IN[unit])
    else:
        end = _months_on(today, count * _MONTHS_IN[unit])
    end -= timedelta(1 if count > 0 else -1)  # today is one of the days
    return Span(*map(str, sorted((end, today))))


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


def _is_year(period: Period) -> bool:
    if not isinstance(period, Span):
        return False
    return period == (f"{period.first[:4]}-01-01", f"{period.first[:4]}-12-31")


def _of_digits(low: int, high: int) -> Span:
    return Span(str(first_day(low)), str(last_day(high)))
