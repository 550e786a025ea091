"""The sources and conditions that select the members of a pattern's node."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ...graph.records import Kind, Table
from ...graph.tables.cells import flag_values
from ...query import algebra as a
from ...query.errors import PlanError
from ...query.headings import unused_name
from ...query.tree import all_of
from ...values.days import ANY, iso_text, unpack
from .patterns import AnyOf, Comparison, Condition, Link, Node, Range, Step
from .places import Places, plain

_ENDS_OF_YEAR = ((0, 0), (1, 1), (12, 31), (ANY, ANY))

_MOST_SOURCES = 500  # more than the engine would take


class Row(NamedTuple):
    """A node that is a record of a source."""

    source: str
    table: Table


class Cell(NamedTuple):
    """A node that is written in a cell: a value, a name, or `target` of some record."""

    field: a.Field
    kind: Kind
    type: str
    target: str = ""


class Members(NamedTuple):
    select: a.Select  # with no columns yet
    at: Row | Cell


class Selector:
    """For one plan, so that each of its sources has a name of its own."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self._names: list[str] = []

    def members(self, node: Node) -> Members:
        """Each member once, whatever the node's ranking says of their order."""
        if home := self.places.homes.get(node.type):
            source = self.source(home)
            row = Row(source.name, home)
            return Members(a.Select((source,), (), self.meets(node, row)), row)
        select, cell = self.mentions(node)
        source = self.source(replace(select, columns=(cell.field,), distinct=True), node.type)
        return Members(a.Select((source,), ()), cell._replace(field=a.Field(source.name, "0")))

    def mentions(self, node: Node) -> tuple[a.Select, Cell]:
        """The cells that hold the members of a type with no table."""
        links = (c for c in node.conditions if isinstance(c, Link) and c.inverse and not c.negated)
        if link := next(links, None):
            source, cell, subject = self._ends(link.step)
            rest = replace(node, conditions=tuple(c for c in node.conditions if c is not link))
            tests = self.meets(link.node, subject), self.meets(node if node.is_cut else rest, cell)
        else:
            every = range(len(self.places.schema.relations))
            steps = (Step(r, True) for r in every if self.places.ends(r)[1] == node.type)
            (source, cell, _), *others = ends = [self._ends(step) for step in steps]
            if others:
                columns = (a.Select((s,), (self.identity(near),)) for s, near, _ in ends)
                source = self.source(union(list(columns)), node.type)
                cell = cell._replace(field=a.Field(source.name, "0"))  # type: ignore[call-arg]
            tests = None, self.meets(node, cell)
        assert isinstance(cell, Cell)
        return a.Select((source,), (), all_of(*tests, filled(cell.field))), cell

    def ranked(self, node: Node) -> Members:
        """The members in their ranking's order, and cut where it says."""
        assert node.ranking
        by, descending, top = node.ranking.by, node.ranking.descending, node.ranking.top
        select, at = self.members(replace(node, ranking=None))
        keeps_all = top is None or (isinstance(by, Link) and not descending)
        joined, far = self.follow(at, by.step if isinstance(by, Link) else Step(by), keeps_all)
        score: a.Expression = self.identity(far)
        if isinstance(by, Link):
            test = self.meets(by.node, far)
            score = a.Aggregate("count", score, distinct=True, where=test if keeps_all else None)
            select = select if keeps_all else replace(select, where=all_of(select.where, test))
        elif joined:
            score = a.Aggregate("max" if descending else "min", score)
        select = replace(
            select,
            sources=select.sources + joined,
            group_by=(self.identity(at),) if isinstance(score, a.Aggregate) else (),
            order_by=(a.Order(score, descending),),
            limit=top,
        )
        return Members(select, at)

    def follow(
        self, at: Row | Cell, step: Step, outer: bool = False
    ) -> tuple[tuple[a.Source, ...], Row | Cell]:
        """What must be joined to take a step, and where it leads."""
        if own := self._own_cell(at, step):
            return (), own
        source, near, far = self._ends(step)
        assert isinstance(near, Cell)
        on = a.Compare(near.field, "=", self._as_in(at, near))
        return (replace(source, on=on, outer=outer),), far

    def meets(self, node: Node, at: Row | Cell) -> a.Condition | None:
        if isinstance(at, Cell) and at.target and (node.conditions or node.is_cut):
            select, row = self.ranked(node) if node.is_cut else self.members(node)
            return a.In(at.field, replace(select, columns=(self._as_in(row, at),)))
        if node.is_cut:
            select, member = self.ranked(node)
            return a.In(self.identity(at), replace(select, columns=(self.identity(member),)))
        return all_of(
            self._is_among(node.named, at) if node.named else None,
            a.Not(self._is_among(node.excluded, at)) if node.excluded else None,
            _within(node.within, at) if node.within and isinstance(at, Cell) else None,
            *(self._holds(condition, at) for condition in node.conditions),
        )

    def identity(self, at: Row | Cell) -> a.Field:
        if isinstance(at, Cell):
            return at.field
        return a.Field(at.source, self.places.identifier(at.table))

    def source(self, table: Table | a.Query, wish: str = "") -> a.Source:
        if len(self._names) == _MOST_SOURCES:
            raise PlanError("That could be in too many columns. Say which is meant.")
        self._names.append(name := unused_name(getattr(table, "name", wish), self._names))
        if isinstance(table, Table):
            return a.Source(table.name, "" if name == table.name else name)
        return a.Source(table, name)

    def _holds(self, condition: Condition, at: Row | Cell) -> a.Condition:
        if isinstance(condition, AnyOf):
            return a.Or(tuple(self._holds(link, at) for link in condition.links))
        if isinstance(condition, Comparison):
            step, operator = Step(condition.relation), condition.operator
            select, other = self.members(condition.other)
            joined, value = self.follow(other, step)
            extreme = a.Aggregate("max" if ">" in operator else "min", self.identity(value))
            bound = replace(select, sources=select.sources + joined, columns=(extreme,))
            return self._leads(at, step, lambda to: a.Compare(self.identity(to), operator, bound))
        node = condition.node

        def test(far: Row | Cell) -> a.Condition | None:
            is_sure = node.named or node.within or isinstance(far, Row)
            return all_of(self.meets(node, far), None if is_sure else filled(self.identity(far)))

        found = self._leads(at, condition.step, test)
        if not condition.negated:
            return found
        return found.condition if isinstance(found, a.Not) else a.Not(found)

    def _leads(
        self, at: Row | Cell, step: Step, test: Callable[[Row | Cell], a.Condition | None]
    ) -> a.Condition:
        """Whether the step leads to something that passes the test."""
        if own := self._own_cell(at, step):
            return test(own) or filled(own.field)
        source, near, far = self._ends(step)
        assert isinstance(near, Cell)
        return a.In(self._as_in(at, near), a.Select((source,), (near.field,), test(far)))

    def _is_among(self, nodes: tuple[int, ...], at: Row | Cell) -> a.Condition:
        field, graph = self.identity(at), self.places.graph
        if isinstance(at, Row):
            values = [v for node in nodes for v in self.places.values(node, at.table, field.column)]
        elif at.target:
            home = self.places.homes[at.type]
            values = [v for node in nodes for v in self.places.values(node, home, at.target)]
        elif at.kind == "flag":
            flags = flag_values([graph.names[node] for node in nodes])
            values = [a.Value(bool(flag)) for flag in flags]
        else:
            values = [
                a.Value(graph.names[node]) if math.isnan(amount) else _value(amount, at)
                for node, amount in zip(nodes, graph.values[list(nodes)].tolist(), strict=True)
            ]
        return a.Compare(field, "=", values[0]) if len(values) == 1 else a.In(field, tuple(values))

    def _own_cell(self, at: Row | Cell, step: Step) -> Cell | None:
        place = self.places.place(step.relation)
        if step.inverse or place.owner or isinstance(at, Cell):
            return None
        field = a.Field(at.source, place.column.name)
        return Cell(field, place.column.kind, self.places.ends(step.relation)[1], place.target)

    def _ends(self, step: Step) -> tuple[a.Source, Row | Cell, Row | Cell]:
        """A new source of the relation's facts, and the near and far end of the step in it."""
        table, column, owner, target = self.places.place(step.relation)
        source, types = self.source(table), self.places.ends(step.relation)
        object_ = Cell(a.Field(source.name, column.name), column.kind, types[1], target)
        subject: Row | Cell = Row(source.name, table)
        if owner:
            field, kind = a.Field(source.name, owner.columns[0]), table.columns[0].kind
            subject = Cell(field, kind, types[0], owner.target_columns[0])
        return (source, object_, subject) if step.inverse else (source, subject, object_)

    def _as_in(self, at: Row | Cell, cell: Cell) -> a.Field:
        """What the cell would hold if it held this node."""
        return at.field if isinstance(at, Cell) else a.Field(at.source, cell.target)


def filled(field: a.Field) -> a.Condition:
    return a.Not(a.Blank(field))


def union(queries: list[a.Query]) -> a.Query:
    if len(queries) == 1:
        return queries[0]
    middle = len(queries) // 2
    return a.Combine("union", union(queries[:middle]), union(queries[middle:]))


def _within(bounds: Range, cell: Cell) -> a.Condition | None:
    tests = []
    for sign, bound, is_open in (
        (">", bounds.low, bounds.low_open),
        ("<", bounds.high, bounds.high_open),
    ):
        if bound is not None:
            # A bare year doesn't lie within a range that takes in only a part of it.
            is_part = cell.kind == "year" and unpack(bound)[1:] not in _ENDS_OF_YEAR
            operator = sign if is_open or is_part else f"{sign}="
            tests.append(a.Compare(cell.field, operator, _value(bound, cell)))  # type: ignore[arg-type]
    if bounds.low == bounds.high and [test.operator for test in tests] == [">=", "<="]:
        return replace(tests[0], operator="=")
    return all_of(*tests)


def _value(amount: float, cell: Cell) -> a.Value:
    """From the graph's units, in which a date is yyyymmdd with 00 or 99 for an open part."""
    if cell.kind not in ("date", "year"):
        return a.Value(plain(amount))
    year, *rest = unpack(int(amount))
    if cell.kind == "year":
        return a.Value(year)
    return a.Value(iso_text([year, *(part for part in rest if part not in (0, ANY))]))
