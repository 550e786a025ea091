"""From the words that a plan points at to conditions on names, amounts and dates."""

import re
from calendar import monthrange
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from ..graph.records import Column
from ..names.quantities import QuantityReader
from ..query import algebra as a
from ..values.units import unit_code
from .amounts import Amount, is_size, read_amounts
from .cells import CellMatch
from .lookup import Fit, Lookup
from .periods import PeriodReader, Recurring, Span, as_ends, latest
from .refusal import Refusal
from .words import Question

Words = tuple[int, int]
_PLACES: dict[str, Any] = {"contains": "anywhere", "starts": "start", "ends": "end"}
_LEADING_SIGNS = re.compile(r"(?<![\w.])[-−]?[$€£¥₹]?[-−]?\.?\Z")
_PLAIN = Column("", "number")


class Literal(NamedTuple):
    """What some words were taken for."""

    words: Words
    item: int | None
    fit: Fit = Fit.EXACT
    texts: tuple[str, ...] = ()


@dataclass
class Readers:
    lookup: Lookup
    quantities: QuantityReader
    periods: PeriodReader


@dataclass
class Literals:
    """Raises `Refusal` for words that are no value of the kind needed."""

    readers: Readers
    question: Question
    matches: list[CellMatch]
    today: date
    read: list[Literal] = field(default_factory=list)

    def text_test(
        self, of: a.Expression, operator: str, words: Words, item: int | None
    ) -> a.Condition:
        after = self.question.words[words[1] :]
        signs = takewhile(
            lambda pair: pair[1].text in "+#" and pair[0].end == pair[1].start, pairwise(after)
        )
        words = words[0], words[1] + len(list(signs))
        said = self.question.text(*words)
        said = said.strip("\"'“”‘’`%") or said.strip("\"'“”‘’`") or said
        if operator in _PLACES or item is None:
            self.read.append(Literal(words, item))
            return a.Match(of, said, _PLACES.get(operator, "whole"))
        texts, fit = self.readers.lookup.find(item, self.question, words, self.matches)
        self.read.append(Literal(words, item, fit, texts))
        if fit == Fit.UNKNOWN:  # a live database may hold it outside the sample
            return a.Match(of, said, "whole")
        values = tuple(map(a.Value, texts))
        return a.Compare(of, "=", values[0]) if len(values) == 1 else a.In(of, values)

    def blank_test(self, of: a.Expression, item: int | None) -> a.Condition:
        """A cell that says "None" holds nothing either."""
        words = self.readers.quantities.language.syntax.get("none", [])
        texts = self.readers.lookup.spelling_out(item, words) if item is not None else []
        return a.Or((a.Blank(of), a.In(of, tuple(map(a.Value, texts))))) if texts else a.Blank(of)

    def count(self, words: Words) -> int:
        self.read.append(Literal(words, None))
        found = read_amounts(self.question.text(*words), _PLAIN, self.readers.quantities)
        number = found[0].convert(_PLAIN) if found else None
        if not number or number % 1 or not 0 < number < 10**9:
            raise self._unread(words, "a count")
        return int(number)

    def amount(self, words: Words, column: Column, item: int | None = None) -> a.Value:
        return self._value(*self._amounts(words, column, item), column)

    def bounds(self, ends: list[Words], column: Column, item: int | None) -> list[a.Value]:
        """The lower first. In "between 1 and 2 million", both are millions."""
        (first, low), (last, high) = (self._amounts(words, column, item) for words in ends)
        if low and high and low[0].number <= high[0].number:
            low[0].unit = low[0].unit or high[0].unit
            low[0].scale = high[0].scale if low[0].scale == 1 else low[0].scale
        values = [self._value(first, low, column), self._value(last, high, column)]
        return sorted(values, key=lambda value: value.value)

    def percentage(self, words: Words) -> float | None:
        """As a fraction, if the words are one."""
        text = self._amount_text(self._with_unit(words))
        found = read_amounts(text, _PLAIN, self.readers.quantities)
        if not found or unit_code(found[0].unit) != "%":
            return None
        return float(self.amount(words, Column("", "number", fractions=True)).value)

    def is_clock(self, words: Words) -> bool:
        period = self.readers.periods(self.question.text(*words), self.today)
        return isinstance(period, Recurring) and period.cycle == "hour"

    def _amounts(self, words: Words, column: Column, item: int | None) -> tuple[str, list[Amount]]:
        words = self._with_unit(words)
        text = self._amount_text(words)
        found = read_amounts(text, column, self.readers.quantities)
        is_zero = found == []  # as in "ran at a loss", or "sold out"
        self.read.append(Literal(words, item, *((Fit.SIMILAR, ("0",)) if is_zero else ())))
        if found is None:
            raise self._unread(words, "an amount")
        return text, found

    def _value(self, text: str, amounts: list[Amount], column: Column) -> a.Value:
        total = 0.0
        for amount in amounts:
            if (converted := amount.convert(column)) is None:
                unit = column.unit or "minutes"
                reason = f"'{text}' can't be compared with {column.name}, which is in {unit}."
                raise Refusal("unsupported", reason, (text,))
            total = float(f"{total + converted:.15g}")
        return a.Value(int(total) if total.is_integer() else total)

    def _amount_text(self, words: Words) -> str:
        """With any sign, currency or decimal point that the pointer started after."""
        first = self.question.words[words[0]]
        signs = _LEADING_SIGNS.search(self.question.turns[first.turn], 0, first.start)
        return (signs[0] if signs else "") + self.question.text(*words)

    def _with_unit(self, words: Words) -> Words:
        """A scale or unit that follows a number belongs to it, wherever the pointer stopped."""
        last = words[1]
        for word in self.question.words[last + 1 : last + 3]:
            is_near = word.turn == self.question.words[last].turn
            if not is_near or not is_size(word.text, self.readers.quantities):
                break
            last += 1
        return words[0], last

    def time_test(
        self, of: a.Expression, operator: str, ends: list[Words], item: int | None, *, years: bool
    ) -> a.Condition:
        """`years` says that the expression holds bare years. "between" takes two ends."""
        periods = [self._period(words, item) for words in ends]
        first, last = periods[0], periods[-1]
        if operator == ">=" and isinstance(first, Recurring):
            first = last = latest(first, self.today) or first
        try:
            first, last = as_ends(first, last)
        except ValueError:  # a month of the year 0
            raise self._unread(ends[0], "a date") from None
        if isinstance(first, Span) and isinstance(last, Span):
            if not years:
                return _bounded(of, operator, *_shortest(first.first, last.last))
            if (first.first[4:], last.last[4:]) == ("-01-01", "-12-31"):
                return _bounded(of, operator, int(first.first[:4]), int(last.last[:4]))
        elif isinstance(first, Recurring) and isinstance(last, Recurring) and not years:
            return _recurring(of, operator, first, last)
        raise self._unread(ends[0], "a year" if years else "a date")

    def _period(self, words: Words, item: int | None) -> Span | Recurring:
        self.read.append(Literal(words, item))
        period = self.readers.periods(self.question.text(*words), self.today)
        if period is None:
            raise self._unread(words, "a date")
        return period

    def _unread(self, words: Words, kind: str) -> Refusal:
        text = self.question.text(*words)
        return Refusal("unsupported", f"Can't read '{text}' as {kind}.", (text,))


def _bounded(of: a.Expression, operator: str, low: str | int, high: str | int) -> a.Condition:
    if operator in ("=", "between") and low != high:
        return a.Between(of, a.Value(low), a.Value(high))
    comparator: Any = "=" if operator == "between" else operator
    return a.Compare(of, comparator, a.Value(high if operator in (">", "<=") else low))


def _shortest(first: str, last: str) -> tuple[str, str]:
    """Whole years and months are written as such, since a date stands for its period."""
    if (first[4:], last[4:]) == ("-01-01", "-12-31"):
        return first[:4], last[:4]
    if first[7:] == "-01" and len(last) == 10:
        day = date.fromisoformat(last)
        if day.day == monthrange(day.year, day.month)[1]:
            return first[:7], last[:7]
    return first, last


def _recurring(of: a.Expression, operator: str, first: Recurring, last: Recurring) -> a.Condition:
    part: a.Expression = a.DatePart(first.cycle, of)
    low, high = first.first, last.last
    if first.cycle == "hour":  # a time of day is an instant, and "after 5" includes 5:30
        operator = {">": ">=", "<=": "<"}.get(operator, operator)
        high -= operator == "between"
    if first.day or last.day:
        hundreds = a.Arithmetic("*", part, a.Value(100))
        part = a.Arithmetic("+", hundreds, a.DatePart("day_of_month", of))
        low, high = low * 100 + first.day, high * 100 + (last.day or 31)
    if low > high:  # from November to February
        return a.Or((a.Compare(part, ">=", a.Value(low)), a.Compare(part, "<=", a.Value(high))))
    return _bounded(part, operator, low, high)
