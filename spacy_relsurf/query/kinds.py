"""The kind of value that an expression has, and which kinds can meet."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from ..graph.records import Column, Dataset, Kind, Table
from .algebra import Aggregate, Arithmetic, DatePart, Expression, Field, Share, Source, Value
from .errors import PlanError
from .tree import first_select

NUMERIC: tuple[Kind, ...] = ("number", "money", "duration", "year", "flag")

_MONTHS = re.compile(r"(\d{4})(?:-(\d\d)|-Q([1-4]))?")
_DAY_LENGTH, _MINUTE_LENGTH = len("2024-03-09"), len("2024-03-09 14:30")


def kind_of(expression: Expression, sources: Sequence[Source], dataset: Dataset) -> Kind:
    """`sources` are those in sight, outermost first. Raises `PlanError` if the kinds don't fit."""
    match expression:
        case Value(value):
            return value_kind(value)
        case Field():
            origin, around = origin_of(expression, sources, dataset)
            return origin.kind if isinstance(origin, Column) else kind_of(origin, around, dataset)
        case DatePart(part, of):
            return part_kind(part, kind_of(of, sources, dataset))
        case Arithmetic(operator, left, right):
            return arithmetic_kind(operator, *(kind_of(e, sources, dataset) for e in (left, right)))
        case Aggregate(function, of):
            return aggregate_kind(function, kind_of(of, sources, dataset) if of else None)
        case Share():
            return "number"
    select = first_select(expression)
    return kind_of(select.columns[0], [*sources, *select.sources], dataset)


def origin_of(
    field: Field, sources: Sequence[Source], dataset: Dataset
) -> tuple[Column | Expression, Sequence[Source]]:
    """A table's column, or a nested query's expression with the sources that it sees."""
    for position in reversed(range(len(sources))):
        if (source := sources[position]).name != field.source:
            continue
        if isinstance(source.table, str):
            return find_column(find_table(dataset, source.table), field.column), sources
        select = first_select(source.table)
        if field.column not in map(str, range(len(select.columns))):
            raise PlanError(f"'{field.source}' has no column '{field.column}'.")
        return select.columns[int(field.column)], [*sources[:position], *select.sources]
    raise PlanError(f"The plan reads '{field.source}', which is not among its sources.")


def find_table(dataset: Dataset, name: str) -> Table:
    try:
        return dataset.table(name)
    except KeyError:
        raise PlanError(f"There is no table '{name}'.") from None


def find_column(table: Table, name: str) -> Column:
    try:
        return table.column(name)
    except KeyError:
        raise PlanError(f"'{table.name}' has no column '{name}'.") from None


def value_kind(value: object) -> Kind:
    return "text" if isinstance(value, str) else "flag" if isinstance(value, bool) else "number"


def part_kind(part: str, of: Kind) -> Kind:
    if of != "date" and (part, of) != ("year", "year"):
        raise PlanError(f"Only a date has a {part.replace('_', ' ')}, and this is {of}.")
    return "year" if part == "year" else "date" if part in ("quarter", "month", "day") else "number"


def arithmetic_kind(operator: str, left: Kind, right: Kind) -> Kind:
    if (left, operator, right) == ("date", "-", "date"):
        return "number"
    if left not in NUMERIC or right not in NUMERIC:
        raise PlanError(f"Can't work out {left} {operator} {right}.")
    measures = [kind for kind in (left, right) if kind in ("money", "duration")]
    if operator == "/":
        return left if measures == [left] else "number"
    return measures[0] if len(measures) == 1 or (measures and operator != "*") else "number"


def aggregate_kind(function: str, of: Kind | None) -> Kind:
    if function == "count":
        return "number"
    if of is None or (function in ("sum", "mean") and of not in NUMERIC):
        raise PlanError(f"Can't take the {function} of {of or 'nothing'}.")
    return "number" if function in ("sum", "mean") and of in ("year", "flag") else of


def period_of(value: object) -> tuple[datetime, datetime] | None:
    """The start of the time that a value stands for, and the start of what follows it."""
    text = f"{value:04.0f}" if isinstance(value, int | float) and value % 1 == 0 else str(value)
    try:
        if found := _MONTHS.fullmatch(text):
            year, month, quarter = (int(number or 0) for number in found.groups())
            first = month if found[2] else 3 * quarter - 2 if quarter else 1
            years, last = divmod(first - 1 + (1 if month else 3 if quarter else 12), 12)
            return datetime(year, first, 1), datetime(year + years, last + 1, 1)
        start = datetime.fromisoformat(text).replace(tzinfo=None)
        seconds = 86400 if len(text) <= _DAY_LENGTH else 60 if len(text) == _MINUTE_LENGTH else 1
        return start, start + timedelta(seconds=seconds)
    except (ValueError, OverflowError):
        return None


def period_bounds(operator: str, start: datetime, end: datetime) -> list[tuple[str, datetime]]:
    """A comparison with a period, as tests against its ends. For "!=", either one will do."""
    if operator in ("=", "!="):
        return [(">=", start), ("<", end)] if operator == "=" else [("<", start), (">=", end)]
    return [(">=" if ">" in operator else "<", start if operator in ("<", ">=") else end)]
