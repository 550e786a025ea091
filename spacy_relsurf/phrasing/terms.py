"""A plan's expressions and values in words."""

import re
from abc import ABC, abstractmethod
from typing import Self, get_args

from ..graph.records import ROW
from ..query import algebra as a
from ..query.tree import first_select
from .english import is_verbal, plural, spaced
from .figures import amount, in_cycle, period
from .frames import Frame

_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_FUNCTIONS = {"sum": "total", "mean": "average"}
_PARTS = {"day_of_month": "day of the month", "weekday": "weekday"}


class Terms(ABC):
    """Expressions, conditions and queries hold one another, so each layer extends the last."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    @abstractmethod
    def nested(self, query: a.Query) -> str:
        """A query within this one."""

    @abstractmethod
    def narrowing(self, condition: a.Condition) -> str:
        """A condition, as it follows a plural noun."""

    def inner(self, query: a.Query, subject: str = "") -> Self:
        return type(self)(Frame(first_select(query), self.frame.naming, self.frame, subject))

    def term(self, expression: a.Expression) -> str:
        frame = self.frame
        match expression:
            case a.Value():
                return self.value(expression, expression)
            case a.Field(source, column):
                if frame.table_of(source):
                    return frame.words(expression)
                query: a.Query = frame.holder(source).sources[source].table  # type: ignore[assignment]
                within = type(self)(
                    Frame(first_select(query), frame.naming, frame.holder(source).outer)
                )
                return within.term(within.frame.select.columns[int(column)])
            case a.DatePart(part, of):
                name = _PARTS.get(part) or part.partition("_")[0]
                return name if self.is_only_date(of) else f"{name} of {self.term(of)}"
            case a.Arithmetic(operator, left, right):
                if day := _day_of_year(expression):
                    return self.term(day)
                sides = (
                    f"({self.term(s)})" if isinstance(s, a.Arithmetic) else self.term(s)
                    for s in (left, right)
                )
                return f" {_OPERATORS[operator]} ".join(sides)
            case a.Aggregate(where=where):
                return spaced(self._total(expression), self._among(expression, where))
            case a.Share(of, where):
                whole = self.counted(of) or self._total(of)
                narrowed = self._among(of, where)
                return spaced(
                    "percentage of" if where else "share of",
                    "all" * (not where),
                    whole,
                    self._among(of, of.where),
                    narrowed,
                )
        return self.nested(expression)

    def counted(self, expression: a.Expression) -> str:
        """The things that a count counts. Empty for any other expression."""
        if not isinstance(expression, a.Aggregate) or expression.function != "count":
            return ""
        frame, of = self.frame, expression.of
        if of is None:
            return plural(frame.noun(frame.subject))
        if isinstance(of, a.Field) and frame.identity(of):
            return plural(frame.noun(of.source))
        is_link = isinstance(of, a.Field) and frame.target(of)
        words = frame.words(of, as_record=True) if is_link else self.term(of)  # type: ignore[arg-type]
        things = f"“{words}” values" if is_verbal(words) else plural(words)
        return spaced("different" * expression.distinct, things)

    def extreme(self, expression: a.Expression, *, high: bool) -> str:
        kind = self.frame.measure(expression).kind
        if kind in ("date", "year"):
            return "latest" if high else "earliest"
        if kind == "duration":
            return "longest" if high else "shortest"
        if kind == "text":
            return "alphabetically last" if high else "alphabetically first"
        return "highest" if high else "lowest"

    def value(self, value: a.Value, beside: a.Expression) -> str:
        """A value, in the terms of the expression that it meets."""
        said, frame = value.value, self.frame
        if isinstance(said, bool):
            return "yes" if said else "no"
        column = frame.measure(beside)
        if not isinstance(said, str) and (cycle := cycle_of(beside)):
            return in_cycle(cycle, said)
        if column.kind in ("date", "year"):
            return period(said)
        if isinstance(said, str):
            return said if said.strip() == said != "" else f"“{said}”"
        if frame.is_code(beside):
            return f"{said + (column.name == ROW):.15g}"
        return amount(said, column)

    def is_only_date(self, expression: a.Expression) -> bool:
        """Whether "in 2023" can mean no other column."""
        if not (table := self.frame.table) or not self.frame.is_own(expression):
            return False
        dates = [column for column in table.columns if column.kind in ("date", "year")]
        return dates == [self.frame.measure(expression)]

    def _total(self, total: a.Aggregate) -> str:
        if things := self.counted(total):
            return f"number of {things}"
        assert total.of
        word = _FUNCTIONS.get(total.function) or self.extreme(
            total.of, high=total.function == "max"
        )
        words = self.term(total.of)
        is_plain = isinstance(total.of, a.Field) and not re.match(rf"{word}\b", words)
        if total.distinct and total.function in _FUNCTIONS:
            return f"{word} of the different values of {words}"
        return f"{word} {words}" if is_plain else f"{'sum' if word == 'total' else word} of {words}"

    def _among(self, total: a.Aggregate, where: a.Condition | None) -> str:
        if where is None:
            return ""
        records = (
            "" if self.counted(total) else f"from {plural(self.frame.noun(self.frame.subject))}"
        )
        return spaced(records, self.narrowing(where))


def cycle_of(expression: a.Expression) -> str:
    if _day_of_year(expression):
        return "day_of_year"
    is_cycle = isinstance(expression, a.DatePart) and expression.part in get_args(a.Cycle)
    return expression.part if is_cycle else ""  # type: ignore[union-attr]


def dated(expression: a.Expression) -> a.Expression:
    """The date that an expression takes a part of, or else the expression."""
    return (
        expression.of
        if isinstance(expression, a.DatePart)
        else _day_of_year(expression) or expression
    )


def _day_of_year(expression: a.Expression) -> a.Expression | None:
    """The date, if the expression is its month * 100 + its day."""
    match expression:
        case a.Arithmetic(
            "+",
            a.Arithmetic("*", a.DatePart("month_of_year", date), a.Value(100)),
            a.DatePart("day_of_month", same),
        ) if date == same:
            return date
    return None
