"""From the words that a plan points at to conditions on names, amounts and dates."""

import re
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from ..graph.records import Column
from ..names.quantities import QuantityReader
from ..query import algebra as a
from ..values.amounts import read_value
from ..values.units import SCALES, currency, is_unit
from .cells import CellMatch
from .lookup import Fit, Lookup
from .periods import PeriodReader, Recurring, Span, in_year, latest
from .refusal import Refusal
from .words import Question

Words = tuple[int, int]
_PLACES: dict[str, Any] = {"contains": "anywhere", "starts": "start", "ends": "end"}
_FIGURE_AND_UNIT = re.compile(r"(?<=\d)(?!(?:st|nd|rd|th|s)\b)(?=[^\W\d_])")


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
        said = self.question.text(*words).strip("\"'“”‘’`%")
        if operator in _PLACES or item is None:
            self.read.append(Literal(words, item))
            return a.Match(of, said, _PLACES.get(operator, "whole"))
        texts, fit = self.readers.lookup.find(item, self.question, words, self.matches)
        self.read.append(Literal(words, item, fit, texts))
        if fit == Fit.UNKNOWN:  # a live database may hold it outside the sample
            return a.Match(of, said, "whole")
        values = tuple(map(a.Value, texts))
        return a.Compare(of, "=", values[0]) if len(values) == 1 else a.In(of, values)

    def count(self, words: Words) -> int:
        self.read.append(Literal(words, None))
        found = self._amount(self.question.text(*words), Column("", "number"))
        if not found or found[0] % 1 or not 0 < found[0] < 10**9:
            raise self._unread(words, "a count")
        return int(found[0])

    def amount(self, words: Words, column: Column, item: int | None = None) -> a.Value:
        words = self._with_unit(words)
        before = self.question.words[words[0] - 1] if words[0] else None
        text = self.question.text(*words)
        if before and before.text in "-−$€£" and before.end == self.question.words[words[0]].start:
            is_range = words[0] > 1 and self.question.words[words[0] - 2].end == before.start
            text = text if is_range else before.text + text
        found = self._amount(text, column)
        if found is None and not re.search(r"\d", text):  # as in "ran at a loss", or "none left"
            self.read.append(Literal(words, item, Fit.SIMILAR, ("0",)))
            return a.Value(0)
        self.read.append(Literal(words, item))
        if found is None:
            raise self._unread(words, "an amount")
        number, unit, is_scaled = found
        converted = column.convert(number, unit, scaled=is_scaled)
        if converted is None:
            reason = f"'{text}' can't be compared with {column.name}, which is in {column.unit}."
            raise Refusal("unsupported", reason, (text,))
        return a.Value(int(converted) if converted.is_integer() else converted)

    def _with_unit(self, words: Words) -> Words:
        """A scale or unit that follows a number belongs to it, wherever the pointer stopped."""
        language, last = self.readers.quantities.language, words[1]
        currencies = self.readers.quantities.currencies
        for word in self.question.words[last + 1 : last + 3]:
            text = word.text.lower()
            is_size = text in SCALES or text in language.scales or text in currencies
            if word.turn != self.question.words[last].turn or not (is_size or _is_unit(text)):
                break
            last += 1
        return words[0], last

    def _amount(self, text: str, column: Column) -> tuple[float, str, bool] | None:
        """The number, its unit, and whether a word such as "million" gave its size."""
        reader, language = self.readers.quantities, self.readers.quantities.language
        tokens = [word.text for word in Question(_FIGURE_AND_UNIT.sub(" ", text)).words]
        spelled = reader.spelling.words(tokens)
        units = [token for token in tokens if _is_unit(token)]
        if units and units[0].lower() in language.scales and not column.unit.islower():
            units = []  # "5m" is metres only for a column of lengths
        is_time = column.kind == "duration" or is_unit(column.unit)
        if units and not (units[0].lower() in language.minutes and is_time):
            tokens = tokens[: tokens.index(units[0])] or tokens
        found = [q for q in reader(tokens, spelled[: len(tokens)]) if q.kind != "date"]
        written = read_value(text, language.decimal_mark)
        if written and written.kind != "date" and (not found or re.search(r"\d[/:e]\d", text)):
            return written.number, "minutes" if written.kind == "duration" else written.unit, False
        if not found:
            ordinals = (int(word[:-2]) for word in spelled if re.fullmatch(r"\d+[a-z]{2}", word))
            counts = (language.counts[word] for word in spelled if word in language.counts)
            return next(((float(n), "", False) for n in (*ordinals, *counts)), None)
        amount = found[0]
        sign = -1 if text[0] in "-−" or tokens[0].lower() in language.minus else 1
        unit = "minutes" if amount.kind == "duration" else currency(amount.currency) or ""
        if units and not (unit == "minutes" or (column.kind == "money" and "pound" in units[0])):
            unit = units[0]
        figures = re.search(r"[\d.]+", spelled[amount.start])
        is_scaled = amount.low >= 1000 and (not figures or float(figures[0]) != amount.low)
        return sign * amount.low, unit, is_scaled or tokens[amount.start].isalpha()

    def time_test(
        self, of: a.Expression, operator: str, ends: list[Words], item: int | None, *, years: bool
    ) -> a.Condition:
        """`years` says that the expression holds bare years. "between" takes two ends."""
        periods = [self._period(words, item) for words in ends]
        dated = [int(period.first[:4]) for period in periods if isinstance(period, Span)]
        for i, period in enumerate(periods):
            if isinstance(period, Recurring) and dated and period.cycle == "month_of_year":
                periods[i] = in_year(period, dated[0])
            elif isinstance(period, Recurring) and operator == ">=":
                periods[i] = latest(period, self.today) or period
        first, last = periods[0], periods[-1]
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


def _is_unit(word: str) -> bool:
    return is_unit(word) and word.lower() != "in"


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
        if date.fromordinal(day.toordinal() + 1).day == 1:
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
