"""Walking and rebuilding plans."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar, get_args

from .algebra import (
    Aggregate,
    And,
    Combine,
    Condition,
    Expression,
    Field,
    Order,
    Query,
    Select,
    Share,
    Source,
)

Part = TypeVar("Part")
# Deeper plans are refused, so that working through one never exhausts the stack.
MOST_LEVELS = 50
_PARTS = frozenset([*get_args(Expression), *get_args(Condition), Source, Order])


def children(part: object) -> list[Any]:
    found = []
    for member in vars(part).values():
        if type(member) in _PARTS:
            found.append(member)
        elif type(member) is tuple:
            found += [child for child in member if type(child) in _PARTS]
    return found


def walk(part: object, *, into_queries: bool = True) -> Iterator[Any]:
    """A plan, or a part of one, and every part below it. Depth costs no recursion.

    Without `into_queries`, a query is given but not what is inside it.
    """
    pending = [part]
    while pending:
        yield (found := pending.pop())
        if type(found) is not Field and (into_queries or not isinstance(found, Query)):
            pending += reversed(children(found))


def depth(part: object) -> int:
    level, count = [part], 0
    while level:
        level, count = [child for each in level for child in children(each)], count + 1
    return count


def columns_read(plan: object) -> set[tuple[str, str]]:
    """The table and the name of each column of the data that a plan reads."""
    parts = list(walk(plan))
    tables = {p.name: p.table for p in parts if isinstance(p, Source) and isinstance(p.table, str)}
    return {
        (tables[p.source], p.column) for p in parts if isinstance(p, Field) and p.source in tables
    }


def transform(part: Part, change: Callable[[Any], Any]) -> Part:
    """A copy in which `change` has replaced each part, innermost first."""
    if isinstance(part, tuple):
        return tuple(transform(member, change) for member in part)  # type: ignore[return-value]
    if type(part) not in _PARTS:
        return part
    members = {name: transform(member, change) for name, member in vars(part).items()}
    return change(replace(part, **members))  # type: ignore[type-var]


def conjuncts(condition: Condition | None) -> list[Condition]:
    """The conditions that must all hold."""
    if isinstance(condition, And):
        return [term for member in condition.conditions for term in conjuncts(member)]
    return [condition] if condition else []


def all_of(*conditions: Condition | None) -> Condition | None:
    terms = [term for condition in conditions for term in conjuncts(condition)]
    return And(tuple(terms)) if len(terms) > 1 else next(iter(terms), None)


def first_select(query: Query) -> Select:
    """The `Select` that gives a query's columns their names."""
    while isinstance(query, Combine):
        query = query.left
    return query


def output_parts(select: Select) -> Iterator[Any]:
    """The parts that are worked out after grouping, down to nested queries."""
    roots: list[Expression | Condition | None] = [*select.columns, select.having]
    for root in filter(None, [*roots, *(order.by for order in select.order_by)]):
        yield from walk(root, into_queries=False)


def is_grouped(select: Select) -> bool:
    """Whether each row of the result stands for a group of rows, or for all of them."""
    if select.group_by or select.having:
        return True
    return any(isinstance(part, Aggregate | Share) for part in output_parts(select))


def free_sources(part: object) -> set[str]:
    """The names of the sources that a part reads and doesn't itself bring."""
    if isinstance(part, Field):
        return {part.source}
    names: set[str] = set().union(*map(free_sources, children(part)))
    if not isinstance(part, Select):
        return names
    # A source that is a query can't see the sources beside it.
    nested = (free_sources(s.table) for s in part.sources if not isinstance(s.table, str))
    return (names - {source.name for source in part.sources}).union(*nested)
