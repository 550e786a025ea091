"""Names for the columns of a result."""

from collections.abc import Sequence

from ..graph.records import ROW, Column, Dataset
from .algebra import (
    Aggregate,
    Arithmetic,
    DatePart,
    Expression,
    Field,
    Plan,
    Query,
    Share,
    Source,
    Value,
)
from .kinds import origin_of
from .tree import first_select

_FUNCTIONS = {"count": "count of", "sum": "total", "mean": "average", "min": "min", "max": "max"}


def headings(plan: Plan, dataset: Dataset) -> list[str]:
    """All different, so that they can head a data frame or key a record."""
    if not isinstance(plan, Query):
        return ["answer"]
    select = first_select(plan)
    tables = {s.name: s.table for s in select.sources if isinstance(s.table, str)}
    short = [_heading(column, select.sources, dataset) for column in select.columns]
    names: list[str] = []
    for column, name in zip(select.columns, short, strict=True):
        if short.count(name) > 1 and isinstance(column, Field) and column.source in tables:
            name = f"{tables[column.source]} {name}"
        names.append(unused_name(name, names))
    return names


def unused_name(name: str, taken: Sequence[str] | set[str]) -> str:
    """The name, with a number after it if it is taken in any case."""
    folded, found, number = {other.casefold() for other in taken}, name, 1
    while found.casefold() in folded:
        found = f"{name} {(number := number + 1)}"
    return found


def _heading(expression: Expression, sources: Sequence[Source], dataset: Dataset) -> str:
    def inner(part: Expression) -> str:
        text = _heading(part, sources, dataset)
        return f"({text})" if isinstance(part, Arithmetic) else text

    match expression:
        case Value(value):
            return str(value)
        case Field():
            origin, around = origin_of(expression, sources, dataset)
            if isinstance(origin, Column):
                return "position" if origin.name == ROW else origin.name
            return _heading(origin, around, dataset)
        case DatePart(part, of):
            return f"{inner(of)} {part.partition('_')[0]}"
        case Arithmetic(operator, left, right):
            return f"{inner(left)} {operator} {inner(right)}"
        case Aggregate("count", None | Field(column="_row")):
            return "count"
        case Aggregate(function, of) if of:
            return f"{_FUNCTIONS[function]} {inner(of)}"
        case Share(of):
            return "percent" if of.function == "count" else f"percent of {inner(of)}"
    assert isinstance(expression, Query)
    select = first_select(expression)
    return _heading(select.columns[0], [*sources, *select.sources], dataset)
